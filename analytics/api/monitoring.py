"""The inbox, a rater's history and a study's gold, by the API."""

import uuid
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from analytics.models import Alert
from analytics.monitoring.gold_table import GoldItem, gold_table
from analytics.monitoring.history import History, history_of
from analytics.monitoring.inbox import inbox_of
from analytics.monitoring.standing import Range, standings_of
from raters.pool import people
from studies.api.people import StudyFilter, study_in
from studies.api.serializers import Record
from studies.models import Rationale
from studies.work import sealing
from studies.work.access import study_or_404
from studies.work.submission import REPORT
from tenancy.api.base import MemberView
from tenancy.models import Role


class RangeSerializer(Record):
    class Meta:
        dataclass = Range


class AlertDecisionSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    kind = serializers.CharField()
    author = serializers.CharField()
    retrained_at = serializers.DateTimeField(allow_null=True)
    lifted_at = serializers.DateTimeField(allow_null=True)


class AlertListSerializer(serializers.ListSerializer):
    def to_representation(self, data: Any) -> list[Any]:
        alerts = list(data)
        standings = standings_of(alerts)
        for alert in alerts:
            alert.standing = standings[alert.pk]
        return super().to_representation(alerts)


class AlertSerializer(serializers.ModelSerializer):
    study = serializers.UUIDField(source="study_id")
    rater = serializers.CharField(allow_null=True)
    decision = serializers.UUIDField(source="sanction_id", allow_null=True, help_text="The latest of them.")
    decisions = AlertDecisionSerializer(source="standing.decisions", many=True)
    range = RangeSerializer(source="standing.range", allow_null=True, help_text="What `exclude-range/` would take.")
    batch_judgments = serializers.IntegerField(
        source="standing.batch_judgments", help_text="How many `exclude-batch/` would take."
    )
    count = serializers.IntegerField(
        source="faults", allow_null=True, help_text="The hasty answers, misses or disagreements that it rests on."
    )
    judgment = serializers.IntegerField(source="judgment_id", allow_null=True)
    report = serializers.SerializerMethodField(help_text="What the rater wrote in reporting an item.")

    class Meta:
        model = Alert
        exclude = ["organization", "sanction", "since", "through", "recipes", "faults", "observed"]
        list_serializer_class = AlertListSerializer

    def get_report(self, alert: Alert) -> str | None:
        note = alert.judgment_id and Rationale.objects.filter(judgment=alert.judgment_id, criterion=REPORT).first()
        return note.text if note else None


class AlertFilter(StudyFilter):
    state = serializers.ChoiceField(Alert.State.values, default=Alert.State.OPEN)


class InboxSerializer(serializers.Serializer):
    payouts = serializers.IntegerField(help_text="In doubt.")
    appeals = serializers.IntegerField()
    alerts = serializers.IntegerField()
    sign_ups = serializers.IntegerField()
    erasures = serializers.IntegerField(help_text="That wait for a payment.")


class HistorySerializer(Record):
    class Meta:
        dataclass = History


class GoldItemSerializer(Record):
    class Meta:
        dataclass = GoldItem


class Inbox(MemberView):
    role_to_read = Role.MANAGER

    @extend_schema(parameters=[StudyFilter], responses=InboxSerializer)
    def get(self, request: Request) -> Response:
        """How much waits, in one study or in all."""
        return Response(inbox_of(study_in(request)).counts())


class Alerts(MemberView):
    role_to_read = Role.MANAGER
    serializer_class = AlertSerializer
    ordering = ("created_at",)

    @extend_schema(parameters=[AlertFilter], responses=AlertSerializer(many=True))
    def get(self, request: Request) -> Response:
        (wanted := AlertFilter(data=request.query_params)).is_valid(raise_exception=True)
        alerts = Alert.objects.filter(state=wanted.validated_data["state"]).select_related("rater", "study")
        return self.page_of(alerts.filter(study=study) if (study := study_in(request)) else alerts)


class OneRater(MemberView):
    serializer_class = HistorySerializer

    def get(self, request: Request, rater: str) -> Response:
        """Their qualifications, and in each study their quality, hours and statement."""
        return Response(self.get_serializer(history_of(people.rater_or_404(rater), reveal=self.member.can_manage)).data)


class GoldItems(MemberView):
    @extend_schema(responses=GoldItemSerializer(many=True))
    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        """How each gold item has fared, the suspect ones first."""
        sealing.require_done_rating(study := study_or_404(study_id), str(self.member))
        return Response({"next": None, "results": GoldItemSerializer(gold_table(study), many=True).data})
