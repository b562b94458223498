"""What a lead can do about an alert, in the console and by the API."""

import uuid
from typing import Any

from django.db import transaction
from django.db.models import BigIntegerField
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.generics import get_object_or_404
from typing_extensions import TypedDict

from analytics.models import Alert
from analytics.monitoring import watch
from analytics.monitoring.standing import standings_of
from juryroom.core.errors import Conflict, Problem, Refusal
from juryroom.core.messages import Text, declare, plural
from juryroom.core.typed_text import required_text
from studies.enrollment.names import scrub_for_record
from studies.models import Exclusion, Participant, Study
from studies.review import retiring, standing
from studies.work import participants, sealing
from studies.work.access import study_or_404
from tenancy.models import Member
from tenancy.operations.actions import Actions
from tenancy.operations.answers import Done
from tenancy.operations.inputs import Input, ReasonInput
from tenancy.records import audit

actions = Actions(study_id=study_or_404)
PAUSED = declare("alert.paused", "Paused.")
WITHDRAWN = declare("alert.withdrawn", "Withdrawn.")
EXCLUDED = declare("alert.excluded", "{judgments} excluded.")


class NoteInput(Input):
    note = serializers.CharField(default="", allow_blank=True, max_length=2000)


class RangeInput(ReasonInput):
    """Give the ends that the alert's `range` showed, to exclude just that even if the rater has gone on since."""

    first = serializers.IntegerField(default=None, min_value=0, max_value=BigIntegerField.MAX_BIGINT)
    last = serializers.IntegerField(default=None, min_value=0, max_value=BigIntegerField.MAX_BIGINT)


class WorkExcluded(TypedDict):
    excluded: int


class GoldRetired(TypedDict):
    passed: int
    alarms_undone: int


@actions.add("alerts/<uuid:alert_id>/close/", NoteInput)
@transaction.atomic
def close_alert(member: Member, alert_id: uuid.UUID, note: str) -> Done:
    """Takes it out of the inbox. Whatever its rule did stands."""
    alert = _lock_open_alert(alert_id)
    return _close(alert, member, note and scrub_for_record(alert.study, note, "note"), _("The alert is closed."))


@actions.add("alerts/<uuid:alert_id>/pause/", ReasonInput)
@transaction.atomic
def pause_on_alert(member: Member, alert_id: uuid.UUID, reason: str) -> Done:
    """Pauses the alert's rater, who reads the reason."""
    if not (alert := _lock_alert(alert_id)).may_pause:
        raise Conflict(_("Disagreeing with others, or reporting an item, is never a reason to pause someone."))
    alert.add_decision(standing.pause(_participant(alert), reason, actor=str(member)))
    return _close(alert, member, PAUSED, _("{rater} is paused.").format(rater=alert.rater))


@actions.add("alerts/<uuid:alert_id>/exclude-batch/", ReasonInput)
@transaction.atomic
def exclude_batch(member: Member, alert_id: uuid.UUID, reason: str) -> Done[WorkExcluded]:
    """Excludes the batch in which the alarm rang. Its pay stays."""
    if (alert := _lock_alert(alert_id)).batch is None:
        raise Conflict(_("This alert is not about one batch. Exclude judgments on the study’s Cases tab."))
    excluded = watch.exclude_batch(participants.lock(_participant(alert)), alert.batch, **_grounds(reason, member))
    return _close_after_excluding(alert, member, excluded)


@actions.add("alerts/<uuid:alert_id>/exclude-range/", RangeInput)
@transaction.atomic
def exclude_range(
    member: Member, alert_id: uuid.UUID, reason: str, first: int | None, last: int | None
) -> Done[WorkExcluded]:
    """Excludes the work in the alert's `range`, which runs from the estimated change point. Its pay stays."""
    alert = _lock_alert(alert_id)
    if (estimate := standings_of([alert])[alert.pk].range) is None:
        raise Conflict(_("This alert does not show when the work changed. Exclude judgments on the study’s Cases tab."))
    first, last = estimate.first if first is None else first, estimate.last if last is None else last
    if first > last:
        raise Refusal(Problem(_("The range ends before it begins."), field="last"))
    participant = participants.lock(_participant(alert))
    excluded = watch.exclude_range(participant, alert, first, last, **_grounds(reason, member))
    return _close_after_excluding(alert, member, excluded)


@actions.add("alerts/<uuid:alert_id>/withdraw-item/")
@transaction.atomic
def withdraw_item(member: Member, alert_id: uuid.UUID) -> Done:
    """Shows a reported item to no further rater."""
    if (report := (alert := _lock_open_alert(alert_id)).judgment) is None:
        raise Conflict(_("This alert is not about a reported item."))
    if report.unit_id:
        retiring.withdraw_unit(alert.study, report.unit_id, actor=str(member))
    elif report.gold and not hasattr(report.gold, "retirement"):
        watch.retire_gold(alert.study, report.gold, watch.REPORTED_GOLD, timezone.now(), actor=str(member))
    return _close(alert, member, WITHDRAWN, _("No further rater is shown that item."))


@actions.add("studies/<uuid:study_id>/gold/<slug:item>/retire/", ReasonInput)
def retire_gold(member: Member, study: Study, item: str, reason: str) -> Done[GoldRetired]:
    """Takes a gold item out of use, and rescores those whom it hurt."""
    sealing.require_done_rating(study, str(member))
    passed, undone = watch.retire_gold(
        study, retiring.gold_or_404(study, item), reason, timezone.now(), actor=str(member)
    )
    message = _("{item} is retired. That lets {raters} pass the exam, and undoes {alarms}.").format(
        item=item,
        raters=plural("{count} rater", "{count} raters", passed),
        alarms=plural("{count} alarm", "{count} alarms", undone),
    )
    return Done(message, {"passed": passed, "alarms_undone": undone})


def _lock_alert(alert_id: uuid.UUID) -> Alert:
    """Returns an open or closed alert under its rater's lock. A closed alert's work can still be excluded."""
    alert = get_object_or_404(Alert, pk=alert_id)
    if alert.batch or alert.may_pause:
        participants.lock(_participant(alert))
        alert = Alert.objects.get(pk=alert_id)
    if alert.state == Alert.State.WITHDRAWN:
        raise Conflict(_("This alert is withdrawn already."))
    return alert


def _lock_open_alert(alert_id: uuid.UUID) -> Alert:
    if (alert := _lock_alert(alert_id)).state == Alert.State.CLOSED:
        raise Conflict(_("This alert is closed already."))
    return alert


def _grounds(reason: str, member: Member) -> dict[str, Any]:
    return {"rule": "", "declared": False, "reason": required_text(reason, "reason"), "actor": str(member)}


def _close_after_excluding(alert: Alert, member: Member, excluded: list[Exclusion]) -> Done[WorkExcluded]:
    if excluded:
        alert.add_decision(excluded[0].sanction)
    message = EXCLUDED.format(judgments=plural("{count} judgment", "{count} judgments", len(excluded)))
    _close(alert, member, message, message)
    return Done(message if excluded else _("No judgment was left to exclude."), {"excluded": len(excluded)})


def _participant(alert: Alert) -> Participant:
    return Participant.objects.get(study=alert.study, rater=alert.rater_id or uuid.UUID(int=0))


def _close(alert: Alert, member: Member, note: Text, message: Text) -> Done:
    if alert.state == Alert.State.OPEN:
        alert.close(Alert.State.CLOSED, note, str(member))
        audit.record(alert.organization_id, "alert.close", alert.pk, actor=str(member))
    return Done(message)
