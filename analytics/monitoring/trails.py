"""A rater's answers in one study as the two rules read them: where an alarm rings, and how far its cause reaches."""

import math
import uuid
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from analytics.models import Alert
from analytics.monitoring import alarms
from analytics.monitoring.alarms import Alarm
from analytics.results.study.gold_items import drift_rule
from analytics.stats import drift
from analytics.stats.drift import careless_spell
from studies.models import Purpose, Study
from studies.models.evidence import JudgmentQuerySet

# The share of hasty answers in careful work, and in careless work.
HASTY_IF_CAREFUL, HASTY_IF_CARELESS = 0.02, 0.6


class Answer(NamedTuple):
    id: int
    batch: int
    purpose: str
    state: str
    hit: bool | None
    too_fast: bool
    seconds: float
    submitted_at: datetime
    retirement: int | None
    excluded: bool

    @property
    def can_be_excluded(self) -> bool:
        return self.purpose == Purpose.WORK and not self.excluded


def trails_in(judgments: JudgmentQuerySet) -> dict[tuple[uuid.UUID, uuid.UUID | None], list[Answer]]:
    """Returns the answers to work and its checks, in order, for each study and rater."""
    columns = ("pk", "batch", "purpose", "state", "hit", "too_fast", "seconds", "submitted_at", "gold__retirement")
    rows = judgments.final().filter(batch__isnull=False).with_standing().order_by("pk")
    trails = defaultdict(list)
    for study_id, rater_id, *values in rows.values_list("study", "rater", *columns, "is_excluded"):
        trails[study_id, rater_id].append(Answer(*values))
    return trails


@dataclass(frozen=True)
class Rule:
    """Drift on hidden gold, or answers that are too fast, as one study declares it."""

    kind: str
    cusum: drift.Cusum | None  # None if the study has too little hidden gold.
    hasty_seconds: float

    @classmethod
    def of(cls, study: Study, kind: str) -> "Rule":
        return cls(kind, drift_rule(study.protocol, study.plan), study.protocol.rules.too_fast.seconds)

    @property
    def is_drift(self) -> bool:
        return self.kind == Alert.Kind.GOLD_DRIFT

    def reads(self, answer: Answer) -> bool:
        if self.is_drift:
            return answer.purpose == Purpose.HIDDEN_GOLD and answer.hit is not None and not answer.retirement
        return answer.state == "answered"

    def first_alarm(self, trail: Sequence[Answer], *, after: int) -> tuple[Alarm, Answer] | None:
        """Returns the first alarm among the answers with a higher id than `after`, and the answer that raised it."""
        answers = [answer for answer in trail if answer.id > after and self.reads(answer)]
        if self.is_drift:
            alarm = alarms.drift_alarm([bool(answer.hit) for answer in answers], self.cusum) if self.cusum else None
        else:
            hasty, seconds = [answer.too_fast for answer in answers], [answer.seconds for answer in answers]
            alarm = alarms.haste_alarm(hasty, seconds, self.hasty_seconds)
        return (alarm, answers[alarm.at]) if alarm else None

    def spell(self, trail: Sequence[Answer], last: Answer) -> Sequence[Answer]:
        """Returns the answers between the estimated change points on either side of the one that raised an alarm."""
        indexes = careless_spell(self._evidence(trail), trail.index(last))
        return trail[indexes.start : indexes.stop]

    def _evidence(self, trail: Sequence[Answer]) -> list[float]:
        if self.is_drift:
            assert self.cusum
            for_a_fault, otherwise = self.cusum.per_miss / drift.SCALE, self.cusum.per_hit / drift.SCALE
        else:
            for_a_fault = math.log(HASTY_IF_CARELESS / HASTY_IF_CAREFUL)
            otherwise = math.log((1 - HASTY_IF_CARELESS) / (1 - HASTY_IF_CAREFUL))
        evidence = []
        for answer in trail:
            is_fault = not answer.hit if self.is_drift else answer.too_fast
            weight = for_a_fault if is_fault else otherwise
            evidence.append(weight if self.reads(answer) else 0)
        return evidence
