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
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tenancy.api.base import Input, JobStartedSerializer, MemberView, job_started, problems_in
from tenancy.models import Job, Role
from tenancy.pages.access import MemberRequest, member_page, refusals_as_messages
from tenancy.refusals import Refusal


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
        self, route: str, shape: type[Input] | None = None, role: Role = Role.MANAGER
    ) -> Callable[[Action], Action]:
        """The action is called with the member, and with the route's arguments and the body's fields by name."""

        def register(action: Action) -> Action:
            name = action.__name__.replace("_", "-")
            self.routes += [
                path(f"o/<slug:slug>/{route}", member_page(role)(require_POST(_button(action, shape))), name=name),
                path(f"api/v1/{route}", _call(action, shape, role).as_view(), name=f"api-{name}"),
            ]
            return action

        return register


def _button(action: Action, shape: type[Input] | None) -> Callable[..., HttpResponse]:
    def view(request: MemberRequest, **ids: Any) -> HttpResponse:
        posted, slug = request.POST.copy(), request.organization.slug
        posted.pop("csrfmiddlewaretoken", None)
        with refusals_as_messages(request):
            body = shape(data=posted) if shape else Input(data={})
            if not body.is_valid():
                raise Refusal(*problems_in(body.errors))
            done = action(request.member, **ids, **body.validated_data)
            if isinstance(done, Done):
                messages.success(request, done.message)
                if done.to_copy:
                    messages.success(request, done.to_copy, extra_tags="copyable")
                if done.page:
                    return redirect(done.page if done.page.startswith("/") else reverse(done.page, args=[slug]))
        back = request.headers.get("Referer", "")
        is_ours = url_has_allowed_host_and_scheme(back, {request.get_host()})
        return redirect(back if is_ours else reverse("studies", args=[slug]))

    return view


def _call(action: Action, shape: type[Input] | None, role: Role) -> type[MemberView]:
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

    return Call
