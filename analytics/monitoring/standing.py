"""Where each alert stands: the decisions that were taken on it, and what a lead can still do about it."""

import uuid
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from analytics.models import Alert, AlertDecision
from analytics.monitoring.trails import Answer, Rule, trails_in
from raters.models import Sanction
from studies.models import Judgment, Participant
from studies.review.standing import can_be_paused


@dataclass(frozen=True)
class Range:
    """The answers from the estimated change point, by the ids of the first and the last."""

    first: int
    last: int
    judgments: int  # The work among them that is not excluded yet.
    batches: list[int]

    @property
    def ends(self) -> dict[str, str]:
        """Returns the fields by which a form excludes just this range."""
        return {"first": str(self.first), "last": str(self.last)}


@dataclass(frozen=True)
class Standing:
    decisions: list[Sanction]
    range: Range | None
    batch_judgments: int
    can_pause: bool
    paused_elsewhere: bool  # By a decision that was not taken on this alert.


def standings_of(alerts: Sequence[Alert]) -> dict[uuid.UUID, Standing]:
    """Returns each alert's standing by its id, in three queries."""
    decisions = defaultdict(list)
    for link in AlertDecision.objects.filter(alert__in=alerts).select_related("sanction").order_by("pk"):
        decisions[link.alert_id].append(link.sanction)
    joined = Participant.objects.filter(**_whose(alerts)).select_related("study")
    participants = {(participant.study_id, participant.rater_id): participant for participant in joined}
    trails = trails_in(Judgment.objects.filter(**_whose([alert for alert in alerts if alert.batch])))
    standings = {}
    for alert in alerts:
        participant = participants.get((alert.study_id, alert.rater_id or uuid.UUID(int=0)))
        pause_id = participant and participant.pause_id
        trail, taken = trails[alert.study_id, alert.rater_id], decisions[alert.pk]
        standings[alert.pk] = Standing(
            decisions=taken,
            range=_range_of(alert, trail, taken) if alert.batch else None,
            batch_judgments=sum(answer.can_be_excluded for answer in trail if answer.batch == alert.batch),
            can_pause=bool(alert.may_pause and participant and can_be_paused(participant)),
            paused_elsewhere=bool(pause_id) and all(decision.pk != pause_id for decision in taken),
        )
    return standings


def _whose(alerts: Sequence[Alert]) -> dict[str, set[uuid.UUID]]:
    return {
        "study__in": {alert.study_id for alert in alerts},
        "rater__in": {alert.rater_id for alert in alerts if alert.rater_id},
    }


def _range_of(alert: Alert, trail: Sequence[Answer], decisions: Sequence[Sanction]) -> Range | None:
    # Retraining is a fresh start, so nothing after it is held against them here.
    retrained = [decision.retrained_at for decision in decisions if decision.retrained_at]
    if retrained:
        trail = [answer for answer in trail if answer.id <= alert.through or answer.submitted_at < min(retrained)]
    rule = Rule.of(alert.study, alert.kind)
    ringing = rule.first_alarm(trail, after=alert.since)
    if ringing is None or alert.state == Alert.State.WITHDRAWN:
        return None
    spell = rule.spell(trail, ringing[1])
    work = [answer for answer in spell if answer.can_be_excluded]
    return Range(spell[0].id, spell[-1].id, len(work), sorted({answer.batch for answer in work}))
