"""The shapes of the API's bodies, which also describe them in the OpenAPI schema."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework_dataclasses.serializers import DataclassSerializer

from raters.models import Rater
from raters.pool.invitations import MAX_AT_ONCE
from studies.content.tells import Tell
from studies.design.plan import Plan
from studies.enrollment.progress import Progress
from studies.enrollment.roster import RaterStanding
from studies.exchange.judgment_records import JudgmentRecord
from studies.models import Rating, Study
from studies.protocol.schema import Protocol
from studies.work.cost import LikelyCost
from studies.work.exam_odds import Odds
from tenancy.api.base import Input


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
            *("created_at", "opened_at", "closed_at"),
        ]

    def get_protocol_hash(self, study: Study) -> str | None:
        return study.protocol_hash or None


class Record(DataclassSerializer):
    """Amounts keep the digits of their currency."""

    serializer_field_mapping = {**DataclassSerializer.serializer_field_mapping, Any: serializers.JSONField}

    def build_standard_field(self, field_name: str, type_info: Any) -> Any:
        field_class, options = super().build_standard_field(field_name, type_info)
        if field_class is serializers.DecimalField:
            options["decimal_places"] = None
        return field_class, options

    @property
    def serializer_dataclass_field(self) -> type["Record"]:
        return Record


class JudgmentSerializer(Record):
    class Meta:
        dataclass = JudgmentRecord


class ProgressSerializer(Record):
    class Meta:
        dataclass = Progress


class RaterSerializer(Record):
    class Meta:
        dataclass = RaterStanding


class PlanSerializer(Record):
    class Meta:
        dataclass = Plan


class CostSerializer(Record):
    class Meta:
        dataclass = LikelyCost


class OddsSerializer(Record):
    class Meta:
        dataclass = Odds


class TellSerializer(Record):
    class Meta:
        dataclass = Tell


class ReadinessSerializer(serializers.Serializer):
    cases = serializers.IntegerField()
    systems = serializers.ListField(child=serializers.CharField())
    gold = serializers.IntegerField()
    plan = PlanSerializer()
    raters_needed = serializers.IntegerField()
    cost = CostSerializer(allow_null=True)
    exam_odds = OddsSerializer(many=True)
    masked_outputs = serializers.IntegerField(help_text="Outputs that name their maker, those of gold included.")
    outputs_with_hidden_text = serializers.IntegerField(help_text="Outputs with reasoning or control tokens hidden.")
    tells = TellSerializer(many=True, help_text="What most of one system's outputs have, and the others' lack.")
    blockers = serializers.ListField(child=serializers.CharField())
    warnings = serializers.ListField(child=serializers.CharField())
    shorter_exam = serializers.IntegerField(allow_null=True)


class PreviewSerializer(serializers.Serializer):
    prompt = serializers.JSONField()
    materials = serializers.JSONField()
    outputs = serializers.ListField(child=serializers.JSONField())


class RatingSerializer(serializers.ModelSerializer):
    source = serializers.CharField(default="imported", read_only=True)  # type: ignore[assignment]

    class Meta:
        model = Rating
        exclude = ["organization", "study", "ballot", "repeat", "upload"]


class LedgerEntrySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    study = serializers.UUIDField(source="study_id")
    rater = serializers.CharField()
    kind = serializers.CharField()
    amount = serializers.CharField(help_text="A decimal, in major units.")
    currency = serializers.CharField()
    judgment = serializers.IntegerField(source="judgment_id", allow_null=True)
    note = serializers.CharField()
    created_at = serializers.DateTimeField()


class UploadInput(Input):
    file = serializers.ListField(child=serializers.FileField(allow_empty_file=True), help_text="One or several.")
    encoding = serializers.CharField(default="", allow_blank=True, help_text="Such as cp1252, if it is not Unicode.")
    map = serializers.ListField(child=serializers.CharField(), required=False, help_text="Each as FIELD=COLUMN.")
    system = serializers.CharField(default="", allow_blank=True, help_text="For outputs that do not name theirs.")


class StoredSerializer(serializers.Serializer):
    added = serializers.IntegerField(help_text="Cases, gold items or ratings.")
    already_present = serializers.IntegerField()
    outputs_added = serializers.IntegerField(required=False)
    outputs_already_present = serializers.IntegerField(required=False)
    systems = serializers.ListField(child=serializers.CharField(), required=False)
    recognized_as = serializers.ListField(child=serializers.CharField(), help_text="Other tools' formats.")
    notes = serializers.ListField(child=serializers.CharField(), help_text="What was left out, or assumed.")
    columns = serializers.DictField(child=serializers.CharField(), help_text="The column read for each field.")
    unread = serializers.ListField(child=serializers.CharField(), help_text="Columns of ratings that were left out.")
    encoding = serializers.CharField(allow_blank=True)
    encoding_note = serializers.CharField(allow_blank=True, help_text="A sentence, if the file was not Unicode.")


class OpenInput(Input):
    shorter_exam = serializers.BooleanField(default=False, help_text="Shorten the exam to the gold that there is.")


class InvitationsInput(Input):
    count = serializers.IntegerField(default=None, min_value=1, max_value=MAX_AT_ONCE)
    names = serializers.ListField(
        child=serializers.CharField(),
        default=list,
        max_length=MAX_AT_ONCE,
        help_text="Names, addresses, or `Name <address>`.",
    )
    raters = serializers.ListField(
        child=serializers.CharField(), default=list, max_length=MAX_AT_ONCE, help_text="Pseudonyms from the pool."
    )
    file = serializers.FileField(default=None, help_text="A list with the column `email` or `name`.")
    encoding = serializers.CharField(default="", allow_blank=True, help_text="Of the file, such as cp1252.")
    population = serializers.ChoiceField(Rater.Population.values, default="", help_text="Else the protocol's.")
    group = serializers.CharField(default="", allow_blank=True, max_length=100)
    send = serializers.BooleanField(default=True, help_text="False keeps the links from being mailed.")


class InvitationsSerializer(serializers.Serializer):
    urls = serializers.ListField(child=serializers.URLField())
    raters = serializers.ListField(child=serializers.CharField(), help_text="The pseudonym behind each link.")
    mailed = serializers.IntegerField()
    notes = serializers.ListField(child=serializers.CharField())
