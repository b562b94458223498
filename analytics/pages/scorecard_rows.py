"""A scorecard in words."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from analytics.results.types.base import Estimate
from analytics.workforce.scorecard import Measure, Scorecard
from juryroom.core.messages import duration
from raters.terms.money import format_money, usual_exponent

NAMES = {
    "gold_accuracy": gettext_lazy("Right on hidden gold"),
    "agreement": gettext_lazy("Agrees with the others"),
    "consistency": gettext_lazy("Agrees with themselves"),
    "pace": gettext_lazy("Typical time for a task"),
    "pay": gettext_lazy("Pay for an hour"),
}


@dataclass(frozen=True)
class Row:
    key: str
    name: object
    answers: int
    value: str
    interval: str
    others: str
    comparison: str  # With the others, and only as far as the interval bears it out.
    trend: str
    trend_interval: str


def rows_of(scorecard: Scorecard) -> list[Row]:
    return [_row(measure) for measure in scorecard.measures]


def _row(measure: Measure) -> Row:
    shown, own, is_pace = _formatter(measure), measure.own, measure.measure == "pace"
    if is_pace:
        comparison = _direction(measure.difference, 1, _("Slower"), _("Faster"), _("No clear difference"))
        trend = _direction(measure.trend, 1, _("Slowing"), _("Speeding up"), _("No clear change"))
    else:
        comparison = _direction(measure.difference, 0, _("Higher"), _("Lower"), _("No clear difference"))
        trend = _direction(measure.trend, 0, _("Rising"), _("Falling"), _("No clear change"))
    return Row(
        key=measure.measure,
        name=NAMES[measure.measure],
        answers=own.n,
        value="" if own.value is None else shown(own.value),
        interval=_interval(own, lambda end: shown(max(end, 0))),
        others="" if measure.others is None else shown(measure.others),
        comparison=comparison,
        trend=trend,
        trend_interval=_interval(measure.trend, _change_formatter(measure)),
    )


def _formatter(measure: Measure) -> Callable[[float], str]:
    if measure.unit == "share":
        return "{:.0%}".format
    if measure.unit == "seconds":
        return lambda seconds: str(duration(seconds))
    return lambda amount: format_money(round(Decimal(amount), usual_exponent(measure.unit)), measure.unit)


def _change_formatter(measure: Measure) -> Callable[[float], str]:
    if measure.unit == "share":
        return lambda change: _("{points:+.0f} points").format(points=100 * change)
    if measure.unit == "seconds":
        return lambda ratio: f"{ratio - 1:+.0%}"
    return lambda amount: ("-" if amount < 0 else "+") + _formatter(measure)(abs(amount))


def _interval(estimate: Estimate, shown: Callable[[float], str]) -> str:
    if estimate.low is None or estimate.high is None or shown(estimate.low) == shown(estimate.high):
        return ""
    return _("{low} to {high}").format(low=shown(estimate.low), high=shown(estimate.high)).replace("-", "−")


def _direction(estimate: Estimate, no_difference: float, above: str, below: str, unclear: str) -> str:
    if estimate.low is None or estimate.high is None:
        return ""
    rounding = 0.005  # Pay by the hour is the same for all, but for fractions of a cent.
    if estimate.low > no_difference + rounding:
        return above
    return below if estimate.high < no_difference - rounding else unclear
