"""What surrounds every request: probes, metrics, the request log, the limit on size, outages, and repeats."""

import logging
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from requests import RequestException

from juryroom import metrics, probes
from juryroom.core.errors import Conflict, Refusal, TooLarge, TooMany
from juryroom.core.messages import Message, in_english
from studies.formats.limits import MAX_FILE_BYTES
from tenancy.guards.receipts import attempt_of
from tenancy.records.undoing import was_undone

logger, requests_log = logging.getLogger(__name__), logging.getLogger("juryroom.requests")

# Room for the form around a file.
MOST_BYTES = MAX_FILE_BYTES + 2**20
DATABASE_UNAVAILABLE = gettext_lazy(
    "The database is away, busy or full. Nothing is left half done. Try again in a moment."
)


class Outermost:
    """Probes come by any host name and without HTTPS, so they are answered before those are checked."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if probe := probes.BY_PATH.get(request.path):
            return probe(request)
        began = time.perf_counter()
        response = _refuse_by_size(request) or self.get_response(request)
        seconds, match = time.perf_counter() - began, request.resolver_match
        # The route's name, as a path may be a credential.
        route = (match.view_name if match else None) or "none"
        metrics.count_request(route, request.method or "", response.status_code, seconds)
        if requests_log.isEnabledFor(logging.INFO):
            facts = {"route": route, "method": request.method, "status": response.status_code}
            requests_log.info("request", extra={"facts": facts | {"ms": round(1000 * seconds, 1)}})
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, TooMany):
            return _refusal_response(request, error, "429.html", {"Retry-After": str(error.wait)})
        if isinstance(error, RequestException) and request.path.startswith("/accounts/oidc/"):
            logger.error("The sign-in provider failed: %s", type(error).__name__)
            error = Refusal(_("Your sign-in provider does not answer. Try again in a moment."))
            error.status = 502
        if isinstance(error, Refusal) and request.path.startswith("/accounts/"):
            return _refusal_response(request, error, "refused.html", {})
        if isinstance(error, OperationalError | InterfaceError):
            return _outage_response(request, error)
        return None


class OncePerForm:
    """Makes every form that has a CSRF token safe to send twice.

    Django masks that token anew for each page that it renders, so the token tells a repeat from a fresh start. This
    stands outside the middleware for sessions and messages, so that their cookies are part of the response it keeps.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        with attempt_of(request) as attempt:
            response = self.get_response(request)
        try:
            attempt.finish(response)
        except (OperationalError, InterfaceError):
            # The response is still true, and the unfinished receipt says whether anything was changed.
            logger.error("The database failed to finish a request's receipt.")
        return response

    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], arguments: object, named: dict[str, Any]
    ) -> HttpResponse | None:
        # Raters' pages and the API are exempt, and recognize repeats in their own views.
        if request.method != "POST" or getattr(view, "csrf_exempt", False):
            return None
        token = request.POST.get("csrfmiddlewaretoken") or request.headers.get("X-CSRFToken", "")
        # A shorter one is the cookie's own value, which is the same on every page.
        if len(token) != CSRF_TOKEN_LENGTH:
            return None
        cookies = [request.COOKIES.get(name, "") for name in (settings.SESSION_COOKIE_NAME, settings.CSRF_COOKIE_NAME)]
        try:
            is_undone = partial(was_undone, slug=named["slug"], actor=str(request.user)) if "slug" in named else None
            return attempt_of(request).begin(request, *cookies, token, was_undone=is_undone)
        except Conflict as refusal:
            return _refusal_response(request, refusal, "sent_before.html", {})
        except (OperationalError, InterfaceError) as error:
            return _outage_response(request, error)


def _outage_response(request: HttpRequest, error: Exception) -> HttpResponse:
    logger.error("The database failed a request: %s", " ".join(str(error).split()))
    outage = Refusal(str(DATABASE_UNAVAILABLE))
    outage.status = 503
    return _refusal_response(request, outage, "503.html", {"Retry-After": "5"})


def _refuse_by_size(request: HttpRequest) -> HttpResponse | None:
    """Refuses a body that is too large, or of unknown length, before any of it is read."""
    length = request.META.get("CONTENT_LENGTH") or ""
    if length.isdecimal() and int(length) > MOST_BYTES:
        most = MAX_FILE_BYTES // 2**20
        refusal: Refusal = TooLarge(
            Message("A file may be at most {most} MB. Split it, and upload the parts in turn.", most=most)
        )
    elif not length and "chunked" in request.META.get("HTTP_TRANSFER_ENCODING", "").lower():
        refusal = Refusal(Message("Send the body with a Content-Length."))
        refusal.status = 411
    else:
        return None
    # The language middleware has not run yet.
    with translation.override(translation.get_language_from_request(request)):
        return _refusal_response(request, refusal, "413.html", {})


def _refusal_response(request: HttpRequest, refusal: Refusal, template: str, headers: dict[str, str]) -> HttpResponse:
    """Returns the refusal as JSON for the API, or else as a page. It needs no database."""
    if request.path.startswith("/api/"):
        return JsonResponse(
            {"detail": in_english(refusal.sentence), "errors": refusal.as_json()},
            status=refusal.status,
            headers=headers,
        )
    return HttpResponse(render_to_string(template, {"message": refusal}), status=refusal.status, headers=headers)
