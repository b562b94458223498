"""Reading a study's disputes, adjudications and exclusions."""

from itertools import islice

from rest_framework import serializers
from typing_extensions import TypedDict

from studies.models import Exclusion, Study
from studies.operations.base import study_actions
from studies.operations.serializers import AdjudicatedSerializer
from studies.review import adjudication, disputes
from studies.work import sealing
from tenancy.models import Member
from tenancy.operations.answers import Page

DISPUTES_AT_ONCE = 50
actions = study_actions()


class DisputeQueue(TypedDict):
    """`next` is always null. Settling these brings up the next."""

    waiting: int
    results: list[disputes.Dispute]
    next: None


class AdjudicationSerializer(AdjudicatedSerializer):
    systems = serializers.ListField(child=serializers.CharField(), help_text="Names, in the order shown.")

    class Meta(AdjudicatedSerializer.Meta):
        fields = [*AdjudicatedSerializer.Meta.fields, "systems", "labels"]


class ExclusionSerializer(serializers.ModelSerializer):
    judgment = serializers.IntegerField(source="judgment_id")
    decision = serializers.UUIDField(source="sanction_id")
    lifted_at = serializers.DateTimeField(source="sanction.lifted_at", allow_null=True)

    class Meta:
        model = Exclusion
        exclude = ["organization", "study", "sanction"]


@actions.get("disputes/", "disputes")
def list_disputes(member: Member, study: Study) -> DisputeQueue:
    """The first 50 units that wait to be adjudicated, with no system and no rater named."""
    queue = adjudication.queue_for_member(study, str(member))
    units = [disputes.blind_view(study, *entry) for entry in islice(queue, DISPUTES_AT_ONCE)]
    return DisputeQueue(waiting=len(units) + sum(1 for _ in queue), results=units, next=None)


@actions.get("adjudications/", "adjudications")
def list_adjudications(member: Member, study: Study) -> Page[AdjudicationSerializer]:
    sealing.require_unsealed(study, str(member))
    return Page(study.adjudications.all())


@actions.get("exclusions/", "exclusions")
def list_exclusions(member: Member, study: Study) -> Page[ExclusionSerializer]:
    return Page(study.exclusions.select_related("sanction"))
