"""The decorator of every rater's page: it finds the link, and enters its organization's scope."""

import logging
from collections.abc import Callable
from functools import wraps

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from raters.models import Invitation
from raters.pool.invitations import find_invitation, is_link_of_erased_rater
from studies.models import Participant
from studies.work import participants
from studies.work.journey import Step
from tenancy.models.scoping import within
from tenancy.pages.access import View

logger = logging.getLogger(__name__)


def rater_page(view: Callable[[HttpRequest, Invitation, Participant | None], HttpResponseBase]) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, secret: str) -> HttpResponseBase:
        try:
            participant = participants.behind_link(secret)
            if (invitation := participant.invitation if participant else find_invitation(secret)) is None:
                reason = "erased" if is_link_of_erased_rater(secret) else "unknown_link"
                return render(request, "rater/notice.html", {"step": Step("stopped", reason)}, status=404)
            with within(invitation.organization_id):
                return view(request, invitation, participant)
        except (OperationalError, InterfaceError) as error:
            logger.error("The database failed a rater’s request: %s", " ".join(str(error).split()))
            # The page carries whatever was posted, so that one click sends it again.
            context = {"step": Step("wait", "busy"), "posted": list(request.POST.items())}
            return render(request, "rater/notice.html", context, status=503)

    # No cookie is involved: only someone who has the link can send these forms. So no session can expire either.
    return csrf_exempt(never_cache(require_http_methods(["GET", "POST"])(guarded)))
