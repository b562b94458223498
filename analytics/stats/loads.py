"""How raters share the work. With a skew of s, the k-th busiest rater takes work at a rate of 1/k^s."""

from bisect import bisect_left
from functools import lru_cache

import numpy as np

from analytics.stats.arrays import Codes, Floats, code_count, sum_by

MOST_SKEW = 2.0
SKEWS = np.linspace(0, MOST_SKEW, 201).round(2).tolist()


def shares_of_work(raters: int, per_unit: int, skew: float, most: float = 1) -> Floats:
    """Returns each rater's expected share of the judgments, the busiest first. Nobody does more than `most`."""
    shares = _unlimited_shares(raters, per_unit, skew)
    if shares[0] <= most:
        return shares
    if most * raters <= 1:
        return _unlimited_shares(raters, per_unit, 0)
    # If the first k raters reach the limit, the others' shares grow by this factor to take up the rest.
    factors = (1 - most * np.arange(raters)) / shares[::-1].cumsum()[::-1]
    return np.minimum(shares * factors[np.argmax(shares * factors <= most)], most)


def estimate_skew(rater: Codes, unit: Codes) -> float | None:
    """Returns the skew that gives these judgments' effective number of raters. Codes run from 0 without gaps.

    It is None if most raters judge most units, because nobody could then have done much more than the others.
    """
    loads, units = sum_by(rater, None), code_count(unit)
    per_unit = round(len(rater) / units)
    if len(loads) < 2 * per_unit or units < 2:
        return None
    # Counting pairs of different judgments leaves out the unevenness that chance alone gives.
    same_rater = loads @ (loads - 1) / (len(rater) ** 2 * (1 - 1 / units))

    def is_as_uneven(skew: float) -> bool:
        shares = _unlimited_shares(len(loads), per_unit, skew)
        return bool(shares @ shares >= same_rater)

    return SKEWS[bisect_left(SKEWS, True, hi=len(SKEWS) - 1, key=is_as_uneven)]


@lru_cache(maxsize=256)
def _unlimited_shares(raters: int, per_unit: int, skew: float) -> Floats:
    """Raters are drawn until a unit has enough different ones, which holds the busiest back."""
    if raters <= per_unit or not skew:
        return np.full(raters, 1 / raters)
    rates = np.arange(1.0, raters + 1) ** -skew
    log_missed = np.log1p(-rates / rates.sum())  # For each rater: the chance that one draw is someone else.
    # Newton's method finds how many draws that takes. From 0, it never overshoots.
    draws = 0.0
    while (lacking := per_unit + np.expm1(draws * log_missed).sum()) > 1e-9:
        draws -= lacking / (log_missed @ np.exp(draws * log_missed))
    return -np.expm1(draws * log_missed) / per_unit
