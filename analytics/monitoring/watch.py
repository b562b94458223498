"""Applying the declared rules to a rater's newest answers, and undoing them where retired gold was the cause."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Max, QuerySet

from analytics.models import Alert
from analytics.monitoring import alarms, charts
from analytics.monitoring.alarms import Alarm
from analytics.study.gold_items import drift_rule
from raters import breaks
from studies import exclusions, participants, retiring
from studies.models import Exclusion, Gold, Judgment, Participant, Purpose, Study
from studies.people import standing
from studies.protocol import Protocol
from tenancy.wording import say

Kind = Alert.Kind
RECENT = 200
REPORTED_GOLD = say("A rater reported it as upsetting.")


@transaction.atomic
def watch(participant: Participant) -> None:
    """Safe to run twice: each alarm records how far it has read."""
    if not (participant := participants.lock(participant)).unwatched:
        return
    Participant.objects.filter(pk=participant.pk).update(unwatched=False)
    _pass_on_reports(participant)
    for kind, look in ((Kind.GOLD_DRIFT, _drift), (Kind.TOO_FAST, _haste)):
        while not participant.exclusion_id and (found := look(participant, _unread(participant, kind))):
            _act(participant, kind, *found)


def exclude_batch(participant: Participant, batch: int, **grounds: Any) -> list[Exclusion]:
    """If they are still in it, it ends there, and their task is given back. The caller holds the rater's lock."""
    if participant.rater.batch == batch:
        breaks.end_batch(participant.rater)
        participants.put_down(participant)
        participant.excluded_batch = batch
        participant.save()
    return exclusions.exclude_answers(participant, _answers(participant).filter(batch=batch), **grounds)


@transaction.atomic
def retire_gold(study: Study, item: Gold, reason: str, now: datetime, *, actor: str) -> tuple[int, int]:
    """Returns how many raters now pass the exam, and how many alarms are undone."""
    passed, undone = retiring.retire_gold(study, item, reason, now, actor=actor), 0
    hurt = Judgment.objects.filter(study=study, gold=item, hit=False, purpose=Purpose.HIDDEN_GOLD).values("rater")
    rung = Alert.objects.filter(study=study, kind=Kind.GOLD_DRIFT, rater__in=hurt).exclude(state=Alert.State.WITHDRAWN)
    for alert in rung.select_related("sanction").order_by("through"):
        participant = Participant.objects.select_related("study").get(study=study, rater=alert.rater_id)
        if _drift(participant, _answers(participant).filter(pk__gt=alert.since, pk__lte=alert.through)):
            continue
        if alert.sanction and not alert.sanction.lifted_at:
            standing.lift(
                alert.sanction, say("One of the checks was faulty. Without it, your work was fine."), now, actor=actor
            )
        alert.close(Alert.State.WITHDRAWN, say("It rested on {item}, which was retired.", item=item), actor)
        undone += 1
    Participant.objects.filter(study=study, rater__in=hurt).update(unwatched=True)
    return passed, undone


def _answers(participant: Participant) -> QuerySet[Judgment]:
    return Judgment.objects.filter(study_id=participant.study_id, rater_id=participant.rater_id).order_by("pk")


def _alerts(participant: Participant, kind: str) -> QuerySet[Alert]:
    return Alert.objects.filter(study_id=participant.study_id, rater_id=participant.rater_id, kind=kind)


def _read_until(participant: Participant, kind: str) -> int:
    """No answer counts toward two alarms, so a rater starts afresh after each."""
    rung = _alerts(participant, kind).exclude(state=Alert.State.WITHDRAWN)
    return rung.aggregate(last=Max("through", default=0))["last"]


def _unread(participant: Participant, kind: str) -> QuerySet[Judgment]:
    return _answers(participant).filter(pk__gt=_read_until(participant, kind))


def _drift(participant: Participant, answers: QuerySet[Judgment]) -> tuple[Alarm, Judgment] | None:
    cusum = drift_rule(participant.study.protocol, participant.study.plan)
    scored = answers.filter(purpose=Purpose.HIDDEN_GOLD, hit__isnull=False, gold__retirement=None)
    checks = list(scored.only("hit", "batch"))
    alarm = cusum and alarms.drift_alarm([bool(one.hit) for one in checks], cusum)
    return (alarm, checks[alarm.at]) if alarm else None


def _haste(participant: Participant, answers: QuerySet[Judgment]) -> tuple[Alarm, Judgment] | None:
    rule = participant.study.protocol.rules.too_fast
    if rule.action == "flag" and _alerts(participant, Kind.TOO_FAST).exists():
        return None
    tasks = answers.filter(batch__isnull=False, state="answered").only("too_fast", "seconds", "batch")
    recent = list(tasks.reverse()[:RECENT])[::-1]
    alarm = alarms.haste_alarm([one.too_fast for one in recent], [one.seconds for one in recent], rule.seconds)
    return (alarm, recent[alarm.at]) if alarm else None


def _action_of(protocol: Protocol, kind: str) -> str:
    return protocol.rules.gold_drift if kind == Kind.GOLD_DRIFT else protocol.rules.too_fast.action


def _act(participant: Participant, kind: str, alarm: Alarm, last: Judgment) -> None:
    study, actor = participant.study, f"rules.{kind}"
    action, through, sanction = _action_of(study.protocol, kind), last.pk, None
    if action == "pause" and standing.can_be_paused(participant):
        participant.pause = sanction = standing.pause(participant, alarm.for_the_rater, actor=actor)
        through = _answers(participant).aggregate(last=Max("pk"))["last"]
    elif action == "exclude_batch":
        assert last.batch
        declared = action == _action_of(Protocol.model_validate(study.preregistration["protocol"]), kind)
        grounds = {"rule": kind, "declared": declared, "reason": alarm.for_the_rater, "actor": actor}
        if excluded := exclude_batch(participant, last.batch, **grounds):
            sanction = excluded[0].sanction
        through = _answers(participant).filter(batch=last.batch).aggregate(last=Max("pk"))["last"]
    Alert.objects.create(
        organization_id=study.organization_id,
        study=study,
        rater_id=participant.rater_id,
        kind=kind,
        subject=f"{participant.rater}:{_alerts(participant, kind).count() + 1}",
        message=alarm.for_the_lead,
        chart=alarm.chart,
        since=_read_until(participant, kind),
        through=through,
        batch=last.batch,
        action=action if sanction else "flag",
        sanction=sanction,
    ).announce()


def _pass_on_reports(participant: Participant) -> None:
    if not participant.skipped:
        return
    for report in _unread(participant, Kind.REPORTED).filter(reported=True).select_related("gold", "unit"):
        shown = Judgment.objects.filter(study=participant.study, unit=report.unit, gold=report.gold)
        skipped, total = shown.filter(state="skipped").count(), shown.count()
        rows = (
            (say("Skipped it"), skipped, f"{skipped:,}"),
            (say("Answered it"), total - skipped, f"{total - skipped:,}"),
        )
        message = say("Reported {item} as upsetting.", item=report.gold or report.unit)
        chart = charts.bars(say("Raters who had been shown it by then"), *rows, most=total)
        Alert.objects.create(
            organization_id=participant.organization_id,
            study=participant.study,
            rater_id=participant.rater_id,
            kind=Kind.REPORTED,
            subject=str(report.pk),
            message=message,
            chart=chart,
            through=report.pk,
            judgment=report,
        ).announce()
