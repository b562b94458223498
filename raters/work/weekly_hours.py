"""How much a rater has worked this week, and how much they are likely to. A week begins on Monday, in UTC."""

from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Literal

from django.utils.translation import gettext as _

from juryroom.core.errors import Refusal
from juryroom.core.typed_numbers import read_number
from raters.models import Rater

WEEK = timedelta(days=7)
MOST_HOURS = 80
ASSUMED_HOURS = 5.0
# Someone who has stated no hours, and has been away for this long, is not counted on.
GONE_AFTER = timedelta(days=14)
Basis = Literal["stated", "observed", "assumed"]


def monday_of(now: datetime) -> date:
    day = now.astimezone(UTC).date()
    return day - timedelta(days=day.weekday())


def seconds_worked(rater: Rater, now: datetime) -> tuple[float, float]:
    """Returns the rater's active time in this week, and in the one before."""
    if rater.week_began is None or rater.week_began < monday_of(now) - WEEK:
        return 0, 0
    if rater.week_began < monday_of(now):
        return 0, rater.week_seconds
    return rater.week_seconds, rater.week_before_seconds


def count_seconds(rater: Rater, seconds: float, now: datetime) -> None:
    """The caller saves the rater."""
    this_week, rater.week_before_seconds = seconds_worked(rater, now)
    rater.week_began, rater.week_seconds = monday_of(now), this_week + seconds


def likely_hours(rater: Rater, now: datetime) -> tuple[float, Basis]:
    """Returns the hours a week that can be expected of the rater, and what that goes by."""
    if rater.weekly_hours is not None:
        return rater.weekly_hours, "stated"
    this_week, week_before = (seconds / 3600 for seconds in seconds_worked(rater, now))
    if week_before or this_week > ASSUMED_HOURS or now - (rater.last_answer_at or now) > GONE_AFTER:
        return max(this_week, week_before), "observed"
    return ASSUMED_HOURS, "assumed"


def read_hours(typed: str) -> float | None:
    """Reads the hours a week that someone typed. Nothing means that they state none."""
    if not typed.strip():
        return None
    with suppress(ValueError):
        if 0 <= (hours := float(read_number(typed.strip().removesuffix("h")))) <= MOST_HOURS:
            return hours
    raise Refusal(_("Give a number of hours from 0 to {most}, or leave it empty.").format(most=MOST_HOURS))
