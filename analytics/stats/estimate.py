"""A number with its uncertainty, and the small pieces that every interval uses."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from analytics.stats import confidence
from analytics.stats.arrays import Mask
from juryroom.core.messages import Text


@dataclass(frozen=True)
class Estimate:
    value: float | None
    low: float | None
    high: float | None
    n: int
    method: Text
    undefined: Text | None = None  # Why there is no value.
    no_interval: Text | None = None  # Why there is a value, but no interval.


def undefined(reason: Text, n: int, method: Text) -> Estimate:
    """Returns an estimate that has no value, for this reason."""
    return Estimate(None, None, None, n, method, undefined=reason)


def with_margins(value: float, below: float, above: float, n: int, method: Text, *, otherwise: Text) -> Estimate:
    """Returns the value with an interval that reaches this far. `otherwise` says why an endless one is left out."""
    if not math.isfinite(below + above):
        return Estimate(float(value), None, None, n, method, no_interval=otherwise)
    return Estimate(float(value), float(value - below), float(value + above), n, method)


def t_quantile(alpha: Any, degrees: Any) -> Any:
    """Returns the two-sided quantile. It is infinite for barely more than one cluster, where t runs into thousands."""
    return np.where(degrees >= 0.5, -special.stdtrit(np.maximum(degrees, 0.5), alpha / 2), np.inf)[()]


def wilson(share: Any, n: Any) -> tuple[Any, Any]:
    """Returns the score interval, for numbers or for arrays."""
    z = confidence.z()
    centre = (share + z**2 / (2 * n)) / (1 + z**2 / n)
    half = z * np.sqrt(np.maximum(share * (1 - share), 0) / n + z**2 / (4 * n * n)) / (1 + z**2 / n)
    return np.where(share <= 0, 0, centre - half)[()], np.where(share >= 1, 1, centre + half)[()]


def rate(hits: int, n: int, *, when_empty: Text) -> Estimate:
    """Estimates a rate from trials that are independent."""
    method = "Wilson score interval"
    if not n:
        return undefined(when_empty, 0, method)
    low, high = wilson(hits / n, n)
    return Estimate(hits / n, float(low), float(high), n, method)


def change_in_rate(before: float, n_before: int, after: float, n_after: int, *, when_empty: Text) -> Estimate:
    """Estimates `after` minus `before`, each a sum of scores from 0 to 1. Fractional scores only widen the interval."""
    method = "Newcombe's interval for a difference of proportions"
    if not (n_before and n_after):
        return undefined(when_empty, n_before + n_after, method)
    a, b = after / n_after, before / n_before
    (a_low, a_high), (b_low, b_high) = wilson(a, n_after), wilson(b, n_before)
    low, high = a - b - math.hypot(a - a_low, b_high - b), a - b + math.hypot(a_high - a, b - b_low)
    return Estimate(a - b, low, high, n_before + n_after, method)


def holm(decided_at: Callable[[float], Mask], comparisons: int, alpha: float) -> Mask:
    """Runs Holm's procedure, by which the chance of any false claim among all the comparisons is alpha.

    A leaderboard has comparisons still to come, so there each keeps to its own share.
    """
    if share := confidence.current().pair_share:
        return decided_at(alpha * share)
    decided = decided_at(alpha / max(comparisons, 1))
    while 0 < (count := int(decided.sum())) < comparisons:
        decided = decided | decided_at(alpha / (comparisons - count))
        if decided.sum() == count:
            break
    return decided


def last_holm_level(decided: Mask, comparisons: int, alpha: float) -> float:
    """Returns the level at which Holm's procedure stopped. The decided comparisons pass it, and the others do not."""
    if share := confidence.current().pair_share:
        return alpha * share
    return alpha / max(comparisons - int(decided.sum()), 1)
