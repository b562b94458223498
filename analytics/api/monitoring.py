"""The inbox, a rater's history, and a study's gold and likely finish, by the API."""

from django.utils import timezone
from drf_spectacular.utils import extend_schema_field
from pydantic import RootModel
from rest_framework import serializers

from analytics.models import Alert
from analytics.monitoring.charts import Chart
from analytics.monitoring.finish import Finish, likely_finish
from analytics.monitoring.gold_table import GoldItem, gold_table
from analytics.monitoring.history import History, history_of
from analytics.monitoring.inbox import inbox_of
from analytics.monitoring.standing import standings_of
from analytics.stored.summaries import summary_of
from raters.pool import people
from studies.enrollment.progress import progress_of
from studies.models import Rationale, Study
from studies.operations.base import StudyQuery
from studies.work import sealing
from studies.work.access import study_or_404
from studies.work.submission import REPORT
from tenancy.models import Member, Role
from tenancy.operations.actions import Actions
from tenancy.operations.answers import Page

actions = Actions(study_id=study_or_404)


class RangeSerializer(serializers.Serializer):
    first = serializers.IntegerField()
    last = serializers.IntegerField()
    judgments = serializers.IntegerField()
    batches = serializers.ListField(child=serializers.IntegerField())


class AlertDecisionSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    kind = serializers.CharField()
    author = serializers.CharField()
    retrained_at = serializers.DateTimeField(allow_null=True)
    lifted_at = serializers.DateTimeField(allow_null=True)


class AlertChart(RootModel[Chart]):
    """The evidence."""


@extend_schema_field(AlertChart)  # type: ignore[arg-type]
class ChartField(serializers.JSONField):
    pass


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
    message = serializers.CharField()
    chart = ChartField()
    cases = serializers.ListField(child=serializers.CharField(), help_text="Those behind a drop in quality.")
    note = serializers.CharField(required=False, allow_blank=True)

    class Meta:
        model = Alert
        exclude = ["organization", "sanction", "since", "through", "faults", "observed"]

    def get_report(self, alert: Alert) -> str | None:
        note = alert.judgment_id and Rationale.objects.filter(judgment=alert.judgment_id, criterion=REPORT).first()
        return note.text if note else None


class AlertQuery(StudyQuery):
    state = serializers.ChoiceField(Alert.State.values, default=Alert.State.OPEN)


class InboxSerializer(serializers.Serializer):
    payouts = serializers.IntegerField(help_text="In doubt.")
    appeals = serializers.IntegerField()
    questions = serializers.IntegerField(help_text="From raters.")
    alerts = serializers.IntegerField()
    sign_ups = serializers.IntegerField()
    erasures = serializers.IntegerField(help_text="That wait for a payment.")


@actions.get("inbox/", "inbox", StudyQuery, Role.MANAGER)
def read_inbox(member: Member, study: Study | None) -> InboxSerializer:
    """How much waits, in one study or in all."""
    return InboxSerializer(inbox_of(study).counts())


@actions.get("alerts/", "alerts", AlertQuery, Role.MANAGER)
def list_alerts(member: Member, study: Study | None, state: str) -> Page[AlertSerializer]:
    alerts = Alert.objects.filter(state=state).select_related("rater", "study")
    return Page(alerts.filter(study=study) if study else alerts, "created_at", _with_standings)


def _with_standings(alerts: list[Alert]) -> list[Alert]:
    standings = standings_of(alerts)
    for alert in alerts:
        alert.standing = standings[alert.pk]  # type: ignore[attr-defined]
    return alerts


@actions.get("raters/<slug:rater>/", "rater")
def read_rater(member: Member, rater: str) -> History:
    """Their qualifications, and in each study their quality, hours and statement."""
    return history_of(people.rater_or_404(rater), reveal=member.can_manage)


@actions.get("studies/<uuid:study_id>/gold/items/", "gold-items")
def list_gold_items(member: Member, study: Study) -> list[GoldItem]:
    """How each gold item has fared, the suspect ones first."""
    sealing.require_done_rating(study, str(member))
    return gold_table(study)


@actions.get("studies/<uuid:study_id>/finish/", "finish")
def read_likely_finish(member: Member, study: Study) -> Finish:
    """When the study is likely to finish, or did. `at` is null if no time can be named, and `why` then says why."""
    return likely_finish(study, summary_of(study, progress_of(study), disputes=0), timezone.now())
