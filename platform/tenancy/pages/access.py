"""The one door into the console: it finds the member, checks the role and enters the organization's scope."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import wraps

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache

from juryroom.core.errors import Problem, Refusal
from tenancy.models import ROLE_NOUNS, Member, Organization, Role, User
from tenancy.models.scoping import within
from tenancy.organizations.members import memberships_of

View = Callable[..., HttpResponseBase]
# What the console calls the fields that people write in, by their names in the API.
FIELD_LABELS = {
    "text": gettext_lazy("Your text"),
    "reason": gettext_lazy("Your reason"),
    "note": gettext_lazy("Your note"),
    "tag": gettext_lazy("Tag"),
}


class SignedInRequest(HttpRequest):
    user: User


class MemberRequest(SignedInRequest):
    member: Member
    organization: Organization


def member_page(role: Role) -> Callable[[View], View]:
    """Makes a view a console page of the organization. A stranger gets 404, and a member below `role` gets 403."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: MemberRequest, slug: str, **arguments: object) -> HttpResponseBase:
            request.member = get_object_or_404(memberships_of(request.user), organization__slug=slug)
            request.organization = request.member.organization
            if not request.member.holds(role):
                raise PermissionDenied(
                    _("This needs the {needed} role, and yours is {own}.").format(
                        needed=ROLE_NOUNS[role], own=ROLE_NOUNS[request.member.role]
                    )
                )
            with within(request.organization.pk):
                return view(request, **arguments)

        return login_required(never_cache(guarded))

    return decorate


@contextmanager
def refusals_as_messages(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        for problem in refusal.problems:
            show_problem(request, problem)


def show_problem(request: HttpRequest, problem: Problem) -> None:
    if problem.field in FIELD_LABELS:
        problem = replace(problem, field=str(FIELD_LABELS[problem.field]))
    messages.error(request, format_html("{}", str(problem.sentence)))
