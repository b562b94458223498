"""The decorator of every rater's page: it finds the link, and enters its organization's scope."""

import copy
import logging
from collections.abc import Callable
from functools import wraps
from urllib.parse import urlsplit

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponseBase, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from raters.models import Invitation
from raters.pool.invitations import THROUGH, find_invitation, is_link_of_erased_rater, key_through
from studies.models import Participant
from studies.work import participants
from studies.work.journey import Step
from tenancy.models.scoping import within
from tenancy.pages.access import View

logger = logging.getLogger(__name__)
NEXT_PAGE_HEADER = "Juryroom-Next-Page"


def rater_page(view: Callable[[HttpRequest, Invitation, Participant | None], HttpResponseBase]) -> View:
    def respond(request: HttpRequest, secret: str) -> HttpResponseBase:
        participant = participants.behind_link(secret)
        if (invitation := participant.invitation if participant else find_invitation(secret)) is None:
            reason = "erased" if is_link_of_erased_rater(secret) else "unknown_link"
            return render(request, "rater/notice.html", {"step": Step("stopped", reason)}, status=404)
        with within(invitation.organization_id):
            if participant is None and THROUGH in secret:
                participant = participants.find_participant(invitation)
            return view(request, invitation, participant)

    @wraps(view)
    def guarded(request: HttpRequest, secret: str) -> HttpResponseBase:
        try:
            response = respond(request, secret)
            following = _request_for_next_page(request, response)
            return respond(following, secret) if following else response
        except (OperationalError, InterfaceError) as error:
            logger.error("The database failed a rater’s request: %s", " ".join(str(error).split()))
            # The page carries whatever was posted, so that one click sends it again.
            context = {"step": Step("wait", "busy"), "posted": list(request.POST.items()), "link": link_of(request)}
            return render(request, "rater/notice.html", context, status=503)

    # No cookie is involved: only someone who has the link can send these forms. So no session can expire either.
    return csrf_exempt(never_cache(require_http_methods(["GET", "POST"])(guarded)))


def link_of(request: HttpRequest) -> str:
    """Returns the address of the study that a rater's page belongs to."""
    return "/".join(request.path.split("/")[:3]) + "/"


def link_to(request: HttpRequest, invitation: Invitation) -> str:
    """Returns the address by which the holder of this page's link reaches another of their studies."""
    return reverse("rate", args=[key_through(request.path.split("/")[2], invitation)])


def _request_for_next_page(request: HttpRequest, response: HttpResponseBase) -> HttpRequest | None:
    """The page's script asks for the page that a redirect would lead to, which saves it a round trip."""
    if response.status_code != 303 or NEXT_PAGE_HEADER not in request.headers:
        return None
    target = urlsplit(response["Location"])
    if target.path != request.path:
        return None
    following = copy.copy(request)
    following.method, following.GET, following.POST = "GET", QueryDict(target.query), QueryDict()
    return following
