"""Rest. It is checked when a task is claimed and never at submit, so no finished answer is turned away.

A batch or a day may span several studies. The strictest of their rules then holds in all of them.
"""

import uuid
from dataclasses import dataclass
from datetime import datetime, timedelta

from raters.models import Rater
from raters.terms.rules import Breaks

DAY = timedelta(hours=24)
# Someone who has been away for this long, and for a whole break, starts a new batch.
LONG_ABSENCE = timedelta(hours=2)


@dataclass(frozen=True)
class Rest:
    until: datetime
    for_the_day: bool


def batch_rule(rater: Rater, rules: Breaks) -> tuple[int, float]:
    """Returns the size of the rater's present batch, and the minutes of break after it."""
    if not rules.minutes:
        return rater.batch_size or rules.batch_size, rater.break_minutes
    return min(rater.batch_size or rules.batch_size, rules.batch_size), max(rater.break_minutes, rules.minutes)


def rest_due(rater: Rater, rules: Breaks, now: datetime) -> Rest | None:
    """Returns any rest that is due. A rater's day is the 24 hours from their first work, so it needs no time zone."""
    hours, (size, minutes) = _daily_hours(rater, rules), batch_rule(rater, rules)
    if hours and rater.day_seconds >= hours * 3600 and rater.day_started_at and now < rater.day_started_at + DAY:
        return Rest(rater.day_started_at + DAY, for_the_day=True)
    if rater.batch_answers >= size and rater.last_answer_at:
        until = rater.last_answer_at + timedelta(minutes=minutes)
        if now < until:
            return Rest(until, for_the_day=False)
    return None


def start_batch_if_due(rater: Rater, rules: Breaks, now: datetime) -> None:
    """Starts a new batch after a full one or a long absence. Call it once no rest is due."""
    if _batch_is_over(rater, rules, now):
        rater.batch, rater.batch_answers, rater.batch_size, rater.break_minutes = rater.batch + 1, 0, None, 0
        rater.save(update_fields=["batch", "batch_answers", "batch_size", "break_minutes"])


def upcoming_batch(rater: Rater, now: datetime) -> int:
    """Returns the number of the batch that their next task will fall in, whichever study it is from."""
    return rater.batch + _batch_is_over(rater, Breaks(minutes=0), now)


def _batch_is_over(rater: Rater, rules: Breaks, now: datetime) -> bool:
    size, minutes = batch_rule(rater, rules)
    away = now - (rater.last_answer_at or now) >= max(LONG_ABSENCE, timedelta(minutes=minutes))
    return rater.batch_answers >= size or (away and rater.batch_answers > 0)


def rest_in_any_study(rater: Rater, now: datetime) -> Rest | None:
    """Returns the rest that the studies of their present batch and day call for."""
    return rest_due(rater, Breaks(minutes=0, daily_hours=0), now)


def end_batch(rater: Rater) -> None:
    rater.batch_size = rater.batch_answers or None
    rater.save(update_fields=["batch_size"])


def count_work(rater: Rater, rules: Breaks, seconds: float, now: datetime) -> None:
    """Adds the seconds to the rater's day. The caller saves the rater."""
    if rater.day_started_at is None or now >= rater.day_started_at + DAY:
        rater.day_started_at, rater.day_seconds, rater.day_hours = now, 0, 0
    rater.day_seconds += seconds
    rater.day_hours = _daily_hours(rater, rules)


def count_answer(rater: Rater, study_id: uuid.UUID, rules: Breaks, now: datetime, *, in_batch: bool) -> None:
    """Counts an answer, and restarts any break during which it came. The caller saves the rater."""
    if in_batch and rules.minutes:
        rater.break_study = study_id if rules.minutes >= rater.break_minutes else rater.break_study
        rater.batch_size, rater.break_minutes = batch_rule(rater, rules)
    if in_batch:
        rater.batch_answers += 1
    rater.last_answer_at = rater.active_at = now


def _daily_hours(rater: Rater, rules: Breaks) -> float:
    return min(filter(None, (rater.day_hours, rules.daily_hours)), default=0)
