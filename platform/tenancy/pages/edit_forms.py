"""The console's side of `tenancy.guards.edits`: reading a form's version, and answering a form that is not saved."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from juryroom.core.errors import Refusal
from tenancy.guards.edits import Editable, Stale, require_unchanged
from tenancy.guards.receipts import attempt_of
from tenancy.pages.access import FIELD_LABELS, MemberRequest, show_problem

VERSION, REPLACE, BACK = "_version", "_replace", "_back"
# The fields of a form that are not what its user typed.
PLUMBING = ("csrfmiddlewaretoken", VERSION, REPLACE, BACK)


def posted_version(request: HttpRequest) -> str:
    """Returns the version that the form showed or, after a refusal as stale, the one that its user chose to replace."""
    return request.POST.get(REPLACE) or request.POST.get(VERSION, "")


@contextmanager
def editing(request: MemberRequest, editable: Editable | None, **ids: object) -> Iterator[None]:
    """Raises `Stale` if the form's values were changed from anywhere but this same page."""
    if editable is None or not posted_version(request):
        yield
        return
    attempt = attempt_of(request)
    versions = [posted_version(request), *attempt.versions_saved_by_page()]
    with require_unchanged(editable, versions, request.member, **ids):
        yield
    attempt.note_saved_version(editable.saved_version(request.member, **ids))


def require_current(request: MemberRequest, editable: Editable, **ids: object) -> None:
    """Raises `Stale` as `editing` would, for a step that saves nothing yet."""
    versions = [posted_version(request), *attempt_of(request).versions_saved_by_page()]
    if posted_version(request) and editable.saved_version(request.member, **ids) not in versions:
        raise Stale(editable)


def stale_page(request: MemberRequest, refusal: Stale, back: str, **ids: object) -> HttpResponse:
    """Renders a page that holds what was typed, for a form whose own page cannot show it again."""
    messages.error(request, str(refusal))
    editable = refusal.editable
    typed = [
        (name, editable.labels.get(name), value)
        for name, values in request.POST.lists()
        if name not in PLUMBING
        for value in values
    ]
    context = {"editable": editable, "saved": editable.load(request.member, **ids), "typed": typed, "back": back}
    return render(request, "tenancy/stale.html", context, status=409)


def refused_text_page(request: MemberRequest, refusal: Refusal, back: str) -> HttpResponse | None:
    """If something that its user wrote was refused, renders a page on which they can mend it."""
    refused = {problem.field for problem in refusal.problems} & {"text", "reason", "note"}
    if not any(request.POST.get(name, "").strip() for name in refused if name):
        return None
    for problem in refusal.problems:
        show_problem(request, problem)
    typed = [
        (name, FIELD_LABELS[name] if name in refused else None, value)
        for name, values in request.POST.lists()
        if name not in ("csrfmiddlewaretoken", BACK)
        for value in values
    ]
    return render(request, "tenancy/refused_text.html", {"typed": typed, "back": back}, status=400)
