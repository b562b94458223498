"""An organization's export and erasure, in the console and by the API."""

from django.http import HttpResponseBase
from django.shortcuts import redirect
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from juryroom.core.errors import Problem, Refusal
from juryroom.core.files.downloads import file_download
from juryroom.core.wording import say
from studies.exchange import organization
from tenancy.api.base import Input
from tenancy.api.owners import OwnersView
from tenancy.models import Member, Role
from tenancy.operations.actions import Actions, Done
from tenancy.pages.access import MemberRequest, member_page, refusals_as_messages

actions = Actions()


class ErasureInput(Input):
    confirm = serializers.CharField(help_text="The organization's slug.")
    despite_unpaid = serializers.BooleanField(default=False)


@actions.add("organization/erase/", ErasureInput, Role.OWNER)
def erase_organization(member: Member, confirm: str, despite_unpaid: bool) -> Done:
    """Deletes all of its data, for good. This token stops working at once."""
    if confirm != member.organization.slug:
        raise Refusal(
            Problem(say("Give the organization's slug, {slug}.", slug=member.organization.slug), field="confirm")
        )
    organization.erase(member.organization, despite_unpaid=despite_unpaid, actor=str(member))
    return Done(say("{confirm} is shut, and its data is being erased.", confirm=confirm), page="/")


@member_page(Role.OWNER)
def export_page(request: MemberRequest) -> HttpResponseBase:
    with refusals_as_messages(request):
        return _download(request.member)
    return redirect("organization", request.organization.slug)


class Export(OwnersView):
    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request) -> HttpResponseBase:
        """Every table, as JSON Lines in a zip. It is refused while a running study is sealed."""
        return _download(self.member)


def _download(member: Member) -> HttpResponseBase:
    file = organization.export(member.organization, actor=str(member))
    return file_download(f"{member.organization.slug}-export.zip", file, "application/zip")
