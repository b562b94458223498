"""Making, listing and revoking a report's links, in the console and by the API."""

import uuid

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from analytics.models import SharedLink
from analytics.report import shared_links
from analytics.results.study.answers import IMPORTED, LIVE
from juryroom.core.wording import say
from studies.work.access import study_or_404
from tenancy.api.base import Input, MemberView
from tenancy.models import Member, Role
from tenancy.operations.actions import Actions, Done

actions = Actions()


class SharingInput(Input):
    name = serializers.CharField(max_length=100, default="", allow_blank=True, help_text="Whom it is for.")
    # A serializer's fields leave its class, so this does not hide Field.source.
    source = serializers.ChoiceField([LIVE, IMPORTED], default="", allow_blank=True)  # type: ignore[assignment]


class SharedLinkSerializer(serializers.ModelSerializer):
    class Meta:
        model = SharedLink
        fields = ["id", "name", "source", "author", "created_at", "opened_on"]


@actions.add("studies/<uuid:study_id>/shared-links/add/", SharingInput)
def share_report(member: Member, study_id: uuid.UUID, name: str, source: str) -> Done:
    """Answers with the link's `id`, and its `url`, which is given only now."""
    link, url = shared_links.share(study_or_404(study_id), name, source, actor=str(member))
    return Done(say("Copy the link now. It is not shown again."), {"id": link.pk, "url": url}, to_copy=url)


@actions.add("studies/<uuid:study_id>/shared-links/<uuid:link_id>/revoke/")
def unshare_report(member: Member, study_id: uuid.UUID, link_id: uuid.UUID) -> Done:
    shared_links.revoke(get_object_or_404(shared_links.links_to(study_or_404(study_id)), pk=link_id), actor=str(member))
    return Done(say("The link is revoked, and shows nothing from now on."))


class SharedLinks(MemberView):
    role_to_read = Role.MANAGER
    serializer_class = SharedLinkSerializer
    ordering = ("created_at",)

    @extend_schema(responses=SharedLinkSerializer(many=True))
    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        """The links that show this study's report, without their addresses."""
        return self.page_of(shared_links.links_to(study_or_404(study_id)))
