"""An ongoing study's quality over time, and how a system stands against a threshold."""

from typing import Literal

from analytics.results.types.base import Estimate, Result, Text


class TrendPoint(Result):
    period: str  # The day, in UTC, or the Monday of the week.
    system: str
    mean: Estimate
    cases: int  # Those that people judged.
    people: Estimate | None = None  # If `mean` also rests on a judge: people's sample alone.
    urgent_only: bool = False  # Only the more urgent cases are judged yet, so it may be off.


class SliceTrend(Result):
    field: str
    value: str
    by_day: list[TrendPoint]
    by_week: list[TrendPoint]


class QualityDrop(Result):
    """A stretch of answers that is clearly worse than it should be. Its means are in the criterion's own units."""

    system: str
    since: str  # The first and the last day of its cases.
    until: str
    expected: float  # What the same raters had been answering, or the threshold.
    observed: float
    answers: int
    cases: list[str]  # The worst of them, the latest first.
    message: Text
    is_recent: bool = True


class ThresholdResult(Result):
    criterion: str
    system: str
    limit: float
    lower_is_better: bool
    mean: Estimate  # Of all its cases, with the interval that the status goes by.
    status: Literal["met", "failed", "undecided"]
    message: Text
    shortfall: QualityDrop | None = None  # In an ongoing study, if the latest cases are clearly on the wrong side.
