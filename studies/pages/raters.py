"""A study's raters in the console: the page, and inviting them."""

import uuid
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from django.views.decorators.http import require_POST

from juryroom.core.messages import listed
from raters.models import Rater
from raters.pool import mail
from raters.pool.invitations import MAX_AT_ONCE, Invitee, invitation_url
from studies.enrollment import sign_up, staffing
from studies.enrollment.inviting import invitations_to, invite
from studies.enrollment.lists import read_invitees
from studies.enrollment.roster import demographics_of
from studies.enrollment.staffing import PRIORITIES, priority_name
from studies.formats.text import ENCODINGS
from studies.models import Study
from studies.operations.pool import teams_with_sizes
from studies.operations.recruiting import InvitationsInput
from studies.pages.roster import PER_PAGE, RosterFilters, roster_table
from studies.work import eligibility, places
from studies.work.access import study_or_404
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page, refusals_as_messages
from tenancy.pages.number_fields import WholeNumberField


class InviteForm(forms.Form):
    names = forms.CharField(
        label=gettext_lazy("Names or e-mail addresses, one per line"),
        required=False,
        widget=forms.Textarea(attrs={"rows": 4, "dir": "auto", "autofocus": True}),
        help_text=gettext_lazy(
            "Only managers see them. Juryroom knows a person again by their address in later studies."
        ),
    )
    file = forms.FileField(
        label=gettext_lazy("A list in a file"),
        required=False,
        help_text=gettext_lazy("It needs a column “email” or “name”, and may have “group”, “languages” and “paypal”."),
    )
    encoding = forms.ChoiceField(
        label=gettext_lazy("Encoding"), choices=[("", gettext_lazy("Detect it")), *ENCODINGS.items()], required=False
    )
    count = WholeNumberField(
        label=gettext_lazy("Or this many unnamed links"),
        required=False,
        help_text=gettext_lazy("Leave both empty to get as many as the study needs."),
        **InvitationsInput.limits_of("count"),
    )
    population = forms.ChoiceField(label=gettext_lazy("Who are they?"), choices=Rater.KINDS_OF_PEOPLE, required=False)
    group = forms.CharField(
        label=gettext_lazy("Group"),
        required=False,
        help_text=gettext_lazy("Optional. The results are also shown for each group."),
        **InvitationsInput.limits_of("group"),
    )


@member_page(Role.VIEWER)
def raters(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study = study_or_404(study_id)
    return _render_raters(request, study, InviteForm(initial={"population": study.protocol.population.raters}))


@member_page(Role.MANAGER)
def make_links(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study, form = study_or_404(study_id), InviteForm(request.POST, request.FILES)
    if request.method != "POST":
        return redirect("raters", request.organization.slug, study.pk)
    if form.is_valid():
        with refusals_as_messages(request):
            fields = form.cleaned_data
            enough = min(max(study.plan.raters_needed(study.protocol), study.protocol.design.min_raters), MAX_AT_ONCE)
            count = fields["count"] or (None if fields["names"] or fields["file"] else enough)
            people = read_invitees([fields["names"]], fields["file"], count=count, encoding=fields["encoding"])
            return invite_and_show(request, study, people, fields["population"], fields["group"])
    return _render_raters(request, study, form)


def invite_and_show(
    request: MemberRequest, study: Study, people: list[Invitee], population: str = "", group: str = ""
) -> HttpResponse:
    page = invitations_to(study).count() // PER_PAGE + 1
    invited = invite(study, people, population, group, actor=str(request.member))
    if invited.mailed:
        messages.success(
            request,
            ngettext(
                "Sending {count:,} invitation by e-mail.", "Sending {count:,} invitations by e-mail.", invited.mailed
            ).format(count=invited.mailed),
        )
    for note in invited.notes:
        messages.warning(request, note)
    return redirect(reverse("raters", args=[request.organization.slug, study.pk], query={"page": page}))


@member_page(Role.MANAGER)
@require_POST
def rate_it_yourself(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    """Leads a member to their own link. A member is always the same rater, so that nobody counts as two."""
    study, address = study_or_404(study_id), str(request.member)
    with refusals_as_messages(request):
        [invitation] = invite(
            study, [Invitee(email=address.lower())], Rater.Population.INTERNAL, send=False, actor=address
        ).invitations
        if url := invitation_url(invitation):
            return redirect(urlsplit(url).path)
        messages.warning(
            request,
            _("Your link is revoked, or cannot be shown. Choose “Replace the link” beside {rater} below.").format(
                rater=invitation.rater
            ),
        )
    return redirect("raters", request.organization.slug, study.pk)


def _render_raters(request: MemberRequest, study: Study, form: InviteForm) -> HttpResponse:
    filters, recruit = RosterFilters(request, study), study.protocol.recruit
    table, taken = roster_table(request, study, filters), places.taken(study, timezone.now())
    context = {
        "study": study,
        "tab": "raters",
        "filters": filters,
        "table": table,
        "links_to_send": any(invitation.stage == "invited" for invitation in table.shown_records),
        "can_invite": request.member.can_manage and not study.is_closed,
        "form": form,
        "needed": study.plan.raters_needed(study.protocol) or study.protocol.design.judgments_per_unit,
        "links_are_local": settings.SITE_IS_LOCAL,
        "can_mail": mail.can_send(),
        "requires": listed(list(dict.fromkeys(eligibility.requirements(recruit).values()))),
        "public_url": request.member.can_manage and sign_up.page_url(study),
        "places": [(group, taken[group], recruit.quotas.get(group)) for group in recruit.groups]
        + [(_("In all"), taken.total(), recruit.places)],
        "demographics": list(zip(recruit.demographics, demographics_of(study).values(), strict=True)),
    }
    return render(request, "studies/raters.html", context | _staffing_context(study))


def _staffing_context(study: Study) -> dict[str, Any]:
    terms = staffing.terms_of(study)
    due = terms.due and terms.due.isoformat(" ", "seconds").removesuffix("+00:00").removesuffix(" 23:59:59")
    return {
        "staffing": terms,
        "teams": teams_with_sizes().order_by("key"),
        "priorities": [(value, priority_name(value)) for value in sorted({terms.priority, *PRIORITIES}, reverse=True)],
        "priority": priority_name(terms.priority),
        "due": due or "",
    }
