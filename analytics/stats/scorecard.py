"""One measure of a rater's work: their own figure, what others did on the same items, and which way it is going."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from analytics.stats import confidence
from analytics.stats.arrays import Floats
from analytics.stats.estimate import Estimate, t_quantile, undefined, wilson, with_margins
from juryroom.core.messages import Message

# A rate runs from 0 to 1. A time is averaged in logarithms. An amount is a sum over the sum of its weights.
Kind = Literal["rate", "time", "amount"]
METHODS: dict[Kind, str] = {
    "rate": "Wilson score interval",
    "time": "Geometric mean, with a t interval on the logarithms",
    "amount": "Ratio of sums, with a t interval",
}
AGAINST_OTHERS = "Mean difference from the others on the same items, with a t interval"
TREND = "The later half of the answers less the earlier half, each against the others"
FEWEST_FOR_A_TREND = 20
NO_ANSWERS = Message("There are no such answers in this period.")
ONE_ANSWER = Message("There is only one answer.")


@dataclass(frozen=True)
class Measure:
    """For a time, `difference` and `trend` are ratios: 1.2 is a fifth slower."""

    own: Estimate
    others: float | None  # On the same items, or in the same studies.
    difference: Estimate
    trend: Estimate


def measure(kind: Kind, values: Floats, others: Floats, weights: Floats | None = None) -> Measure:
    """Takes one value for each answer, the oldest first. `others` is NaN where nobody else can be compared."""
    weights = np.ones(len(values)) if weights is None else weights
    if kind == "time":
        values, others = np.log(values), np.log(others)
    known = ~np.isnan(others)
    usual = float(np.average(others[known], weights=weights[known])) if known.any() else None
    gaps = values - np.where(known, others, usual or 0)
    if kind == "rate" and len(values):
        share = float(values.mean())
        low, high = wilson(share, len(values))
        own = Estimate(share, float(low), float(high), len(values), METHODS[kind])
    else:
        own = _mean(kind, values, values, weights, METHODS[kind])
    difference = _mean(kind, gaps[known], values[known], weights[known], AGAINST_OTHERS)
    if len(values) and usual is None:
        difference = undefined(Message("Nobody else answered these."), 0, AGAINST_OTHERS)
    trend = _trend(kind, gaps, values, weights)
    if kind != "time":
        return Measure(own, usual, difference, trend)
    return Measure(
        _unlogged(own), None if usual is None else float(np.exp(usual)), _unlogged(difference), _unlogged(trend)
    )


def _mean(kind: Kind, terms: Floats, values: Floats, weights: Floats, method: str) -> Estimate:
    if not len(terms):
        return undefined(NO_ANSWERS, 0, method)
    mean, margin = _mean_and_margin(kind, terms, values, weights)
    return with_margins(mean, margin, margin, len(terms), method, otherwise=ONE_ANSWER)


def _mean_and_margin(kind: Kind, terms: Floats, values: Floats, weights: Floats) -> tuple[float, float]:
    count, mean = len(terms), float(np.average(terms, weights=weights))
    if count < 2:
        return mean, np.inf
    error = np.sqrt(count / (count - 1) * np.sum((weights * (terms - mean)) ** 2)) / weights.sum()
    margin = float(t_quantile(confidence.alpha(), count - 1) * error)
    if kind == "rate":  # A few answers that are all right would otherwise leave no doubt at all.
        low, high = wilson(share := values.mean(), count)
        margin = max(margin, float(high - share), float(share - low))
    return mean, margin


def _trend(kind: Kind, gaps: Floats, values: Floats, weights: Floats) -> Estimate:
    if len(gaps) < FEWEST_FOR_A_TREND:
        return undefined(Message("There are too few answers for a trend."), len(gaps), TREND)
    halves = np.array_split(np.arange(len(gaps)), 2)
    (before, before_margin), (after, after_margin) = (
        _mean_and_margin(kind, gaps[half], values[half], weights[half]) for half in halves
    )
    margin = float(np.hypot(before_margin, after_margin))
    return with_margins(after - before, margin, margin, len(gaps), TREND, otherwise=ONE_ANSWER)


def _unlogged(estimate: Estimate) -> Estimate:
    value, low, high = (
        None if end is None else float(np.exp(end)) for end in (estimate.value, estimate.low, estimate.high)
    )
    return replace(estimate, value=value, low=low, high=high)
