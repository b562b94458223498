"""Making, listing and revoking a report's links, in the console and by the API."""

import uuid

from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.generics import get_object_or_404
from typing_extensions import TypedDict

from analytics.models import SharedLink
from analytics.report import shared_links
from analytics.report.examples import Choice
from analytics.results.study.answers import IMPORTED, LIVE
from studies.models import Study
from studies.operations.base import study_actions
from tenancy.models import Member, Role
from tenancy.operations.answers import Done, Page
from tenancy.operations.inputs import Input

actions = study_actions()


class SharingInput(Input):
    name = serializers.CharField(max_length=100, default="", allow_blank=True, help_text="Whom it is for.")
    # A serializer's fields leave its class, so this does not hide Field.source.
    source = serializers.ChoiceField([LIVE, IMPORTED], default="", allow_blank=True)  # type: ignore[assignment]
    examples = serializers.ListField(
        child=serializers.CharField(), default=list, max_length=20, help_text="The ids of those that it shows."
    )


class SharedLinkSerializer(serializers.ModelSerializer):
    examples = serializers.SerializerMethodField()

    class Meta:
        model = SharedLink
        fields = ["id", "name", "source", "author", "created_at", "opened_on", "examples"]

    def get_examples(self, link: SharedLink) -> list[str]:
        return [Choice.model_validate(choice).id for choice in link.examples]


class NewSharedLink(TypedDict):
    id: uuid.UUID
    url: str


@actions.get("shared-links/", "shared-links", role=Role.MANAGER)
def list_shared_links(member: Member, study: Study) -> Page[SharedLinkSerializer]:
    """The links that show this study's report, without their addresses."""
    return Page(study.shared_links.all(), "created_at")


@actions.add("shared-links/add/", SharingInput)
def share_report(member: Member, study: Study, name: str, source: str, examples: list[str]) -> Done[NewSharedLink]:
    """Answers with the link's `id`, and its `url`, which is given only now."""
    link, url = shared_links.share(study, name, source, examples, actor=str(member))
    return Done(_("Copy the link now. It is not shown again."), {"id": link.pk, "url": url}, to_copy=url)


@actions.add("shared-links/<uuid:link_id>/revoke/")
def unshare_report(member: Member, study: Study, link_id: uuid.UUID) -> Done:
    shared_links.revoke(get_object_or_404(study.shared_links.all(), pk=link_id), actor=str(member))
    return Done(_("The link is revoked, and shows nothing from now on."))
