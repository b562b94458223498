"""Rest. It is checked when a task is claimed and never at submit, so no finished answer is turned away."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from raters.models import Rater
from raters.rules import Breaks

DAY = timedelta(hours=24)


@dataclass(frozen=True)
class Rest:
    until: datetime
    for_the_day: bool


def rest_due(rater: Rater, rules: Breaks, now: datetime) -> Rest | None:
    """A rater's day is the 24 hours from their first answer, which needs no time zone."""
    worked_enough = rules.daily_hours and rater.day_seconds >= rules.daily_hours * 3600
    if worked_enough and rater.day_started_at and now < rater.day_started_at + DAY:
        return Rest(rater.day_started_at + DAY, for_the_day=True)
    if rater.batch_answers >= rules.batch_size and rater.last_answer_at:
        until = rater.last_answer_at + timedelta(minutes=rules.minutes)
        if now < until:
            return Rest(until, for_the_day=False)
    return None


def start_batch_if_due(rater: Rater, rules: Breaks) -> float:
    """Call once no rest is due. Returns the seconds of required break just taken, which are paid time."""
    if rater.batch_answers < rules.batch_size:
        return 0
    rater.batch += 1
    rater.batch_answers = 0
    rater.save(update_fields=["batch", "batch_answers"])
    return rules.minutes * 60


def count_answer(rater: Rater, seconds: float, now: datetime, *, in_batch: bool) -> None:
    if rater.day_started_at is None or now >= rater.day_started_at + DAY:
        rater.day_started_at, rater.day_seconds = now, 0
    rater.day_seconds += seconds
    rater.batch_answers += in_batch
    rater.last_answer_at = now
    rater.save(update_fields=["day_started_at", "day_seconds", "batch_answers", "last_answer_at"])
