"""A change that is both a button in the console and a POST in the API. Declaring it once keeps the two alike."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from juryroom.core.errors import Refusal
from tenancy.api.base import Input, JobStartedSerializer, MemberView, job_started, problems_in
from tenancy.guards.edits import Editable, Stale
from tenancy.models import Job, Role
from tenancy.pages.access import MemberRequest, member_page, refusals_as_messages
from tenancy.pages.edit_forms import BACK, PLUMBING, editing, stale_page
from tenancy.pages.number_fields import with_numbers_read


@dataclass(frozen=True)
class Done:
    message: str
    data: dict[str, Any] = field(default_factory=dict)  # For the API.
    page: str = ""  # The console's next route or path, if not the page with the button.
    to_copy: str = ""  # The console shows it with a button.


class DoneSerializer(serializers.Serializer):
    detail = serializers.CharField()


class ReasonInput(Input):
    reason = serializers.CharField()


Action = Callable[..., Done | Job]


class Actions:
    def __init__(self) -> None:
        self.routes: list[URLPattern] = []

    def add(
        self, route: str, shape: type[Input] | None = None, role: Role = Role.MANAGER, *, edits: Editable | None = None
    ) -> Callable[[Action], Action]:
        """The action is called with the member, and with the route's arguments and the body's fields by name.

        One that overwrites saved values names them in `edits`, and its form has the `edit_version` tag.
        """

        def register(action: Action) -> Action:
            name = action.__name__.replace("_", "-")
            self.routes += [
                path(
                    f"o/<slug:slug>/{route}", member_page(role)(require_POST(_button(action, shape, edits))), name=name
                ),
                path(f"api/v1/{route}", _call(action, shape, role, edits).as_view(), name=f"api-{name}"),
            ]
            return action

        return register


def _button(action: Action, shape: type[Input] | None, edits: Editable | None) -> Callable[..., HttpResponse]:
    def view(request: MemberRequest, **ids: Any) -> HttpResponse:
        posted, slug = request.POST.copy(), request.organization.slug
        for name in PLUMBING:
            posted.pop(name, None)
        back = request.POST.get(BACK) or request.headers.get("Referer", "")
        if not url_has_allowed_host_and_scheme(back, {request.get_host()}):
            back = reverse("studies", args=[slug])
        with refusals_as_messages(request):
            try:
                with editing(request, edits, **ids):
                    body = shape(data=with_numbers_read(posted, shape)) if shape else Input(data={})
                    if not body.is_valid():
                        raise Refusal(*problems_in(body.errors))
                    done = action(request.member, **ids, **body.validated_data)
            except Stale as refusal:
                return stale_page(request, refusal, back, **ids)
            if isinstance(done, Done):
                messages.success(request, done.message)
                if done.to_copy:
                    messages.success(request, done.to_copy, extra_tags="copyable")
                if done.page:
                    return redirect(done.page if done.page.startswith("/") else reverse(done.page, args=[slug]))
        return redirect(back)

    return view


def _call(action: Action, shape: type[Input] | None, role: Role, edits: Editable | None) -> type[MemberView]:
    answer = JobStartedSerializer if action.__annotations__["return"] is Job else DoneSerializer

    class Call(MemberView):
        role_to_write = role

        @extend_schema(
            operation_id=action.__name__,
            description=action.__doc__ or "",
            request=shape,
            responses={200 if answer is DoneSerializer else 202: answer},
        )
        def post(self, request: Request, **ids: Any) -> Response:
            done = action(self.member, **ids, **(self.body(shape) if shape else {}))
            return job_started(done) if isinstance(done, Job) else Response({"detail": done.message, **done.data})

    if edits is None:
        return Call
    saved_values: Editable = edits

    class Edit(Call):
        role_to_read = role
        editable: Editable = saved_values

        @extend_schema(operation_id=f"{action.__name__}_retrieve", responses=OpenApiTypes.OBJECT)
        def get(self, request: Request, **ids: Any) -> Response:
            """The values that a POST here would overwrite. Their version is in the ETag header."""
            return Response(self.editable.values_of(self.editable.load(self.member, **ids)))

    return Edit
