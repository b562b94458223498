"""An organization's export and erasure, in the console and by the API."""

from typing import Annotated

from django.http import HttpResponseBase
from django.utils.translation import gettext as _
from rest_framework import serializers

from juryroom.core.errors import Problem, Refusal
from juryroom.core.files.downloads import file_download
from studies.exchange import organization
from tenancy.models import Member, Role
from tenancy.operations.actions import Actions, Button
from tenancy.operations.answers import Done
from tenancy.operations.inputs import Input

actions = Actions()


class ErasureInput(Input):
    confirm = serializers.CharField(help_text="The organization's slug.")
    despite_unpaid = serializers.BooleanField(default=False)


@actions.add("organization/erase/", ErasureInput, Role.OWNER)
def erase_organization(member: Member, confirm: str, despite_unpaid: bool) -> Done:
    """Deletes all of its data, for good. This token stops working at once."""
    if confirm != member.organization.slug:
        raise Refusal(
            Problem(_("Give the organization's slug, {slug}.").format(slug=member.organization.slug), field="confirm")
        )
    organization.erase(member.organization, despite_unpaid=despite_unpaid, actor=str(member))
    return Done(_("{confirm} is shut, and its data is being erased.").format(confirm=confirm), page="/")


@actions.get(
    "organization/export/", "export-organization", role=Role.OWNER, button=Button("export-organization", "organization")
)
def export_organization(member: Member) -> Annotated[HttpResponseBase, "application/zip"]:
    """Every table, as JSON Lines in a zip. It is refused while a running study is sealed."""
    file = organization.export(member.organization, actor=str(member))
    return file_download(f"{member.organization.slug}-export.zip", file, "application/zip")
