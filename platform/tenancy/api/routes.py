"""Turns declared operations into URL patterns, and what an operation returns into the API's response."""

from collections import defaultdict
from collections.abc import Callable
from functools import wraps
from typing import Any, get_args

from django.http import HttpResponseBase
from django.urls import URLPattern, path
from pydantic_core import to_jsonable_python
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from tenancy.api.base import Cursor, MemberView
from tenancy.api.renderers import EnglishEncoder
from tenancy.models import Job
from tenancy.operations.actions import Actions, Operation
from tenancy.operations.answers import Accepted, Answer, Done, JobStarted, Page, job_url
from tenancy.pages.buttons import button_view


def routes_of(*groups: Actions) -> list[URLPattern]:
    """Returns a route in the console for each button, and one in the API for all the operations that share it."""
    patterns, by_route = [], defaultdict(list)
    for actions in groups:
        for operation in actions.operations:
            by_route[actions.prefix + operation.route].append(operation)
            if button := operation.button:
                route = f"o/<slug:slug>/{actions.prefix}{button.route or operation.route}"
                patterns.append(path(route, button_view(operation, button), name=button.name))
    for route, operations in by_route.items():
        patterns.append(path(f"api/v1/{route}", _api_view(operations), name=f"api-{operations[0].name}"))
    return patterns


def _api_view(operations: list[Operation]) -> Callable[..., HttpResponseBase]:
    attributes: dict[str, object] = {"operations": {operation.method: operation for operation in operations}}
    for operation in operations:
        attributes[operation.method.lower()] = _handler(operation)
        attributes.update(operation.view_options)
        if operation.edits:
            attributes["editable"] = operation.edits
    view: type[MemberView] = type(operations[0].function.__name__, (MemberView,), attributes)
    return view.as_view()


def _handler(operation: Operation) -> Callable[..., HttpResponseBase]:
    @wraps(operation.function)  # The schema takes its docstring, and any `extend_schema`.
    def handle(view: MemberView, request: Request, **ids: Any) -> HttpResponseBase:
        def read_input() -> object:
            return request.query_params if operation.method == "GET" else request.data

        answer = operation.run(view.member, ids, read_input, request)
        if isinstance(answer, Page):
            return _page_response(answer, get_args(operation.answer_type)[0], request)
        return answer if isinstance(answer, HttpResponseBase) else _response(answer)

    return handle


def _page_response(page: Page[Any], item_type: type, request: Request) -> Response:
    cursor = Cursor()
    cursor.ordering = page.order_by
    items = list(page.prepare(cursor.paginate_queryset(page.rows, request) or []))
    results = item_type(items, many=True) if issubclass(item_type, BaseSerializer) else items
    return Response({"next": cursor.get_next_link(), "results": _as_json(results)})


def _response(answer: object) -> Response:
    if isinstance(answer, Done):
        return Response({"detail": str(answer.message), **_as_json(answer.body or {})})
    if isinstance(answer, list):
        return Response({"next": None, "results": [_as_json(item) for item in answer]})
    if hasattr(answer, "as_json_text"):  # Results can be large, so the renderer lets them write themselves.
        return Response(answer)
    if isinstance(answer, Job):
        answer = Accepted(JobStarted(job=job_url(answer)))
    body, status = (answer.body, answer.status) if isinstance(answer, Answer) else (answer, 200)
    return Response(status=204) if body is None else Response(_as_json(body), status=status)


def _as_json(body: Any) -> Any:
    if isinstance(body, BaseSerializer):
        return body.data
    if hasattr(body, "as_json"):  # The results have their own rule for which keys are left out.
        return body.as_json()
    return to_jsonable_python(body, fallback=EnglishEncoder().default)
