"""The console's view of an operation: it runs it, shows its message or its refusal, and leads to the next page."""

from collections.abc import Mapping
from typing import Any

from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from juryroom.core.errors import Refusal
from tenancy.guards.edits import Stale
from tenancy.operations.actions import Button, Operation
from tenancy.operations.answers import Answer, Destination, Done
from tenancy.pages.access import MemberRequest, View, member_page, refusals_as_messages
from tenancy.pages.edit_forms import BACK, PLUMBING, editing, refused_text_page, stale_page


def button_view(operation: Operation, button: Button) -> View:
    def view(request: MemberRequest, **ids: Any) -> HttpResponseBase:
        if button.back:
            prefix_ids = [value for name, value in ids.items() if f":{name}>" in operation.actions.prefix]
            back = _path_to(request, (button.back, *prefix_ids))
        else:
            back = _previous_page(request)
        with refusals_as_messages(request):
            try:
                with editing(request, operation.edits, **ids):
                    answer = operation.run(request.member, ids, lambda: _form_input(request, operation), request)
            except Stale as refusal:
                return stale_page(request, refusal, back, **ids)
            except Refusal as refusal:
                if page := refused_text_page(request, refusal, back):
                    return page
                raise
            if isinstance(answer, HttpResponseBase):
                return answer
            if isinstance(answer, Answer | Done):
                if answer.message:
                    messages.success(request, str(answer.message))
                if isinstance(answer, Done) and answer.to_copy:
                    messages.success(request, answer.to_copy, extra_tags="copyable")
                return redirect(_path_to(request, answer.page or back))
        return redirect(back)

    return member_page(operation.role)(view if operation.method == "GET" else require_POST(view))


def _form_input(request: MemberRequest, operation: Operation) -> Mapping[str, Any]:
    posted = (request.GET if operation.method == "GET" else request.POST).copy()
    for name in PLUMBING:
        posted.pop(name, None)
    return operation.shape.from_form(posted) if operation.shape else {}


def _previous_page(request: MemberRequest) -> str:
    url = request.POST.get(BACK) or request.headers.get("Referer", "")
    return url if url_has_allowed_host_and_scheme(url, {request.get_host()}) else _path_to(request, ("studies",))


def _path_to(request: MemberRequest, destination: Destination) -> str:
    if isinstance(destination, str):
        return destination
    name, *arguments = destination
    return reverse(str(name), args=[request.organization.slug, *arguments])
