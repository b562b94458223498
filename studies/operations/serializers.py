"""The rows that both a change and a read answer with."""

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from studies.formats.unit_names import unit_name
from studies.models import Adjudication, Amendment, Study
from studies.protocol.schema import Protocol


@extend_schema_field(Protocol)  # type: ignore[arg-type]
class ProtocolField(serializers.JSONField):
    pass


class StudySerializer(serializers.ModelSerializer):
    protocol = ProtocolField(source="document")
    protocol_hash = serializers.SerializerMethodField()
    pilot_of = serializers.UUIDField(source="pilot_of_id", allow_null=True)

    class Meta:
        model = Study
        fields = [
            *("id", "title", "state", "protocol", "protocol_hash", "sealed", "pilot_of", "pilot_round", "series"),
            *("created_at", "opened_at", "closed_at", "archived_at"),
        ]

    def get_protocol_hash(self, study: Study) -> str | None:
        return study.protocol_hash or None


class ChangeSerializer(serializers.Serializer):
    key = serializers.CharField()
    before = serializers.JSONField(allow_null=True)
    after = serializers.JSONField(allow_null=True)


class AmendmentSerializer(serializers.ModelSerializer):
    changes = ChangeSerializer(many=True)
    correction = serializers.BooleanField()
    judgments_asked = serializers.IntegerField()

    class Meta:
        model = Amendment
        exclude = ["organization", "study", "document"]


class AdjudicatedSerializer(serializers.ModelSerializer):
    unit = serializers.SerializerMethodField()

    class Meta:
        model = Adjudication
        fields = ["id", "unit", "author", "rule", "cause", "evidence", "reason", "created_at"]

    def get_unit(self, row: Adjudication) -> str:
        return unit_name(row.unit_id)
