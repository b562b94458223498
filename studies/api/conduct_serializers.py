from rest_framework import serializers

from studies.api.serializers import Record
from studies.lifecycle import pilots
from studies.models import Adjudication, Amendment, Exclusion, LabelUse
from studies.models.work import unit_name
from studies.review.disputes import Dispute
from studies.work.rubrics import Revision
from tenancy.api.base import Input, JobStartedSerializer
from tenancy.operations.actions import ReasonInput


class PilotInput(Input):
    cases = serializers.IntegerField(default=pilots.CASES)


class FindingsSerializer(Record):
    class Meta:
        dataclass = pilots.Findings


class RevisionSerializer(Record):
    class Meta:
        dataclass = Revision


class AmendmentInput(ReasonInput):
    protocol = serializers.DictField(help_text="The keys that change.")
    set_aside = serializers.BooleanField(default=False, help_text="Reword, though judgments then leave the results.")


class AmendmentSerializer(serializers.ModelSerializer):
    class Meta:
        model = Amendment
        exclude = ["organization", "study", "document"]


class CloneInput(Input):
    title = serializers.CharField(default="", allow_blank=True)
    systems = serializers.ListField(child=serializers.CharField(), required=False, help_text="Whose outputs to keep.")


class CloningSerializer(JobStartedSerializer):
    id = serializers.UUIDField()


class DisputeSerializer(Record):
    class Meta:
        dataclass = Dispute


class QueueSerializer(serializers.Serializer):
    waiting = serializers.IntegerField()
    results = DisputeSerializer(many=True)
    next = serializers.URLField(default=None, allow_null=True, help_text="Null. Settling these brings up the next.")


class AdjudicationInput(ReasonInput):
    unit = serializers.CharField()
    labels = serializers.DictField(help_text="By criterion, about the outputs in the queue's order.")
    cause = serializers.ChoiceField(Adjudication.Cause.choices)
    evidence = serializers.CharField()


class AdjudicatedSerializer(serializers.ModelSerializer):
    unit = serializers.SerializerMethodField()

    class Meta:
        model = Adjudication
        fields = ["id", "unit", "author", "rule", "cause", "evidence", "reason", "created_at"]

    def get_unit(self, row: Adjudication) -> str:
        return unit_name(row.unit_id)


class AdjudicationSerializer(AdjudicatedSerializer):
    class Meta(AdjudicatedSerializer.Meta):
        fields = [*AdjudicatedSerializer.Meta.fields, "systems", "labels"]


class ExclusionInput(ReasonInput):
    rater = serializers.CharField(default="", help_text="A pseudonym.")
    judgments = serializers.ListField(child=serializers.IntegerField(min_value=0, max_value=2**62), required=False)
    rule = serializers.CharField(default="", allow_blank=True, help_text="A key under `rules.exclude`.")


class ExclusionSerializer(serializers.ModelSerializer):
    judgment = serializers.IntegerField(source="judgment_id")
    decision = serializers.UUIDField(source="sanction_id")
    lifted_at = serializers.DateTimeField(source="sanction.lifted_at", allow_null=True)

    class Meta:
        model = Exclusion
        exclude = ["organization", "study", "sanction"]


class ExcludedSerializer(serializers.Serializer):
    excluded = serializers.IntegerField()
    replaced = serializers.IntegerField()


class SourceInput(Input):
    study = serializers.UUIDField()


class UseInput(Input):
    purpose = serializers.ChoiceField(LabelUse.Purpose.choices)
    artifact = serializers.CharField(help_text="The model, prompt or judge that the labels will shape.")
    criterion = serializers.CharField(default="", help_text="By default, the primary one.")


class UseSerializer(serializers.ModelSerializer):
    class Meta:
        model = LabelUse
        exclude = ["organization", "study"]
