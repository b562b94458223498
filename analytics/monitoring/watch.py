"""Applying the declared rules to a rater's newest answers, and undoing them where retired gold was the cause."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from analytics.models import Alert
from analytics.monitoring import charts
from analytics.monitoring.alarms import Alarm
from analytics.monitoring.trails import Answer, Rule, trails_in
from juryroom.core.messages import Text, declare, paragraph
from raters.work import breaks
from studies.models import Exclusion, Gold, Judgment, Participant, Purpose, Study, Supersession
from studies.models.evidence import JudgmentQuerySet
from studies.protocol.schema import Protocol
from studies.review import exclusions, retiring, standing
from studies.work import participants, undo

Kind = Alert.Kind
REPORTED_GOLD = declare("gold.reported", "A rater reported it as upsetting.")
FAULTY_CHECK = declare("sanction.faulty_check", "One of the checks was faulty. Without it, your work was fine.")
GOLD_RETIRED = declare("alert.gold_retired", "It rested on {item}, which was retired.")
TAKEN_BACK = declare("alert.taken_back", "It rested on an answer that the rater took back.")
SKIPPED = declare("chart.skipped", "Skipped it")
ANSWERED = declare("chart.answered", "Answered it")
REPORTED = declare("alert.reported", "Reported {item} as upsetting.")
SHOWN_IT = declare("chart.shown_it", "Raters who had been shown it by then")


@transaction.atomic
def watch(participant: Participant) -> None:
    """Applies the rules to the rater's new answers. It is safe to run twice: each alarm records how far it read."""
    if not (participant := participants.lock(participant)).unwatched:
        return
    participant.unwatched = False
    _raise_report_alerts(participant)
    trail = _trail(participant)
    for kind in (Kind.GOLD_DRIFT, Kind.TOO_FAST):
        rule = Rule.of(participant.study, kind)
        while not participant.exclusion_id:
            if (ringing := rule.first_alarm(trail, after=_read_until(participant, kind))) is None:
                break
            if _waits_for_an_undo(participant, kind, ringing[1]):
                participant.unwatched = True
                break
            _act_on_alarm(participant, kind, *ringing)
        _update_open_alerts(participant, rule, trail)
    participant.save(update_fields=["unwatched"])


def _waits_for_an_undo(participant: Participant, kind: str, last: Answer) -> bool:
    """A rule that acts makes the answer final. A miss on gold may be a slip, so it first leaves time for an undo."""
    acts = kind == Kind.GOLD_DRIFT and _action_of(participant.study.protocol, kind) != "flag"
    return acts and last.id == undo.answer_that_may_change(participant, timezone.now())


def exclude_batch(participant: Participant, batch: int, **grounds: Any) -> list[Exclusion]:
    """Excludes a batch. If the rater is still in it, it ends and their task is given back. Needs the rater's lock."""
    if participant.rater.batch == batch:
        breaks.end_batch(participant.rater)
        participants.put_down(participant)
        participant.excluded_batch = batch
        participant.make_last_answer_final()
        participant.save(update_fields=["excluded_batch", "reserved_until", "last_task", "last_fields", "taken_back"])
    return exclusions.exclude_answers(participant, _answers(participant).filter(batch=batch), **grounds)


def exclude_range(participant: Participant, alert: Alert, first: int, last: int, **grounds: Any) -> list[Exclusion]:
    """Excludes their work with ids from `first` to `last`. The caller holds the rater's lock, and saves the alert."""
    ringing = Rule.of(participant.study, alert.kind).first_alarm(_trail(participant), after=alert.since)
    if ringing and alert.action == "flag" and ringing[1].id <= last:
        # The rule reads on from the end of the range, so that a later spell gets an alert of its own.
        alert.through = min(alert.through, last)
        Participant.objects.filter(pk=participant.pk).update(unwatched=True)
    return exclusions.exclude_answers(participant, _answers(participant).filter(pk__range=(first, last)), **grounds)


@transaction.atomic
def retire_gold(study: Study, item: Gold, reason: Text, now: datetime, *, actor: str) -> tuple[int, int]:
    """Returns how many raters now pass the exam, and how many alarms are undone."""
    passed, undone = retiring.retire_gold(study, item, reason, now, actor=actor), 0
    hurt = study.judgments.filter(gold=item, hit=False, purpose=Purpose.HIDDEN_GOLD).values("rater")
    alerts = study.alerts.filter(kind=Kind.GOLD_DRIFT, rater__in=hurt).exclude(state=Alert.State.WITHDRAWN)
    for alert in alerts.order_by("through"):
        participant = Participant.objects.select_related("study").get(study=study, rater=alert.rater_id)
        trail = [answer for answer in _trail(participant) if answer.id <= alert.through]
        if Rule.of(participant.study, alert.kind).first_alarm(trail, after=alert.since):
            continue
        for decision in alert.decisions.filter(sanction__lifted_at=None).select_related("sanction"):
            standing.lift(decision.sanction, FAULTY_CHECK, now, actor=actor)
        alert.close(Alert.State.WITHDRAWN, GOLD_RETIRED.format(item=item), actor)
        undone += 1
    study.participants.filter(rater__in=hurt).update(unwatched=True)
    return passed, undone


def _answers(participant: Participant) -> JudgmentQuerySet:
    return Judgment.objects.filter(study_id=participant.study_id, rater_id=participant.rater_id).order_by("pk")


def _trail(participant: Participant) -> list[Answer]:
    return trails_in(_answers(participant))[participant.study_id, participant.rater_id]


def _alerts(participant: Participant, kind: str) -> QuerySet[Alert]:
    return Alert.objects.filter(study_id=participant.study_id, rater_id=participant.rater_id, kind=kind)


def _read_until(participant: Participant, kind: str) -> int:
    """Returns the id of the last answer that an alarm rests on. No answer counts toward two alarms."""
    alerts = _alerts(participant, kind).exclude(state=Alert.State.WITHDRAWN)
    return alerts.aggregate(last=Max("through", default=0))["last"]


def _update_open_alerts(participant: Participant, rule: Rule, trail: list[Answer]) -> None:
    """Keeps their counts and charts current."""
    still_open = _alerts(participant, rule.kind).filter(state=Alert.State.OPEN)
    only_flags = _action_of(participant.study.protocol, rule.kind) == "flag"
    for alert in still_open:
        if (ringing := rule.first_alarm(trail, after=alert.since)) is None:
            if alert.action == "flag" and Supersession.objects.filter(earlier=alert.through).exists():
                alert.close(Alert.State.WITHDRAWN, TAKEN_BACK, f"rules.{rule.kind}")
            continue
        alarm = ringing[0]
        changes: dict[str, Any] = {"faults": alarm.faults}
        # Where the rule acted, the message and the chart stay as they were, for they are the grounds of its decision.
        if alert.action == "flag":
            message, chart = paragraph([alarm.for_the_lead, alarm.since_then]), alarm.chart_to_date
            changes |= {"message": message, "chart": chart}
            # Hasty answers that the lead was shown do not count toward the next alert. A rule that acts needs them.
            if only_flags and not rule.is_drift:
                changes["through"] = trail[-1].id
        still_open.filter(pk=alert.pk).update(**changes)


def _action_of(protocol: Protocol, kind: str) -> str:
    return protocol.rules.gold_drift if kind == Kind.GOLD_DRIFT else protocol.rules.too_fast.action


def _act_on_alarm(participant: Participant, kind: str, alarm: Alarm, last: Answer) -> None:
    """Does what the protocol declares for this alarm, and raises its alert."""
    study, actor = participant.study, f"rules.{kind}"
    action, through, sanction = _action_of(study.protocol, kind), last.id, None
    if action == "pause" and standing.can_be_paused(participant):
        participant.pause = sanction = standing.pause(participant, alarm.for_the_rater, actor=actor)
        through = _answers(participant).aggregate(last=Max("pk"))["last"]
    elif action == "exclude_batch":
        declared = action == _action_of(Protocol.model_validate(study.preregistration["protocol"]), kind)
        grounds = {"rule": kind, "declared": declared, "reason": alarm.for_the_rater, "actor": actor}
        if excluded := exclude_batch(participant, last.batch, **grounds):
            sanction = excluded[0].sanction
        through = _answers(participant).filter(batch=last.batch).aggregate(last=Max("pk"))["last"]
    # While a flag waits for the lead, further alarms add to it, and do not fill the inbox.
    waiting = _alerts(participant, kind).filter(state=Alert.State.OPEN, sanction=None)
    if sanction is None and waiting.filter(through=_read_until(participant, kind)).update(through=through):
        return
    alert = Alert.objects.create(
        organization_id=study.organization_id,
        study=study,
        rater_id=participant.rater_id,
        kind=kind,
        subject=f"{participant.rater}:{_alerts(participant, kind).count() + 1}",
        message=alarm.for_the_lead,
        chart=alarm.chart,
        faults=alarm.faults,
        since=_read_until(participant, kind),
        through=through,
        batch=last.batch,
        action=action if sanction else "flag",
    )
    if sanction:
        alert.add_decision(sanction)
    alert.announce()


def _raise_report_alerts(participant: Participant) -> None:
    if not participant.skipped:
        return
    unread = _answers(participant).filter(pk__gt=_read_until(participant, Kind.REPORTED))
    for report in unread.filter(reported=True).select_related("gold", "unit"):
        shown = Judgment.objects.final().filter(study=participant.study, unit=report.unit, gold=report.gold)
        skipped, total = shown.filter(state="skipped").count(), shown.count()
        rows = (
            (SKIPPED, skipped, f"{skipped:,}"),
            (ANSWERED, total - skipped, f"{total - skipped:,}"),
        )
        message = REPORTED.format(item=report.gold or report.unit)
        chart = charts.bars(SHOWN_IT, *rows, most=total)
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
