import math

from analytics.stats.estimate import Estimate, undefined, wilson
from analytics.stats.phrases import Wording

METHOD = "Newcombe's interval for a difference of proportions"


def change(before: float, n_before: int, after: float, n_after: int, *, when_empty: Wording) -> Estimate:
    """Estimates `after` minus `before`, each a sum of scores from 0 to 1. Fractional scores only widen the interval."""
    if not (n_before and n_after):
        return undefined(when_empty, n_before + n_after, METHOD)
    a, b = after / n_after, before / n_before
    (a_low, a_high), (b_low, b_high) = wilson(a, n_after), wilson(b, n_before)
    low, high = a - b - math.hypot(a - a_low, b_high - b), a - b + math.hypot(a_high - a, b - b_low)
    return Estimate(a - b, low, high, n_before + n_after, METHOD)
