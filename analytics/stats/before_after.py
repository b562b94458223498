"""Whether answers before and after some moment differ, allowing for the cases and the raters on each side."""

import numpy as np
from scipy import special

from analytics.stats.arrays import Codes, Floats, Mask, count_distinct, renumber

FEWEST_CASES = 10
# The mean of a rare answer on few cases is far from normal, so it is not tested.
MOST_SKEW = 0.6


def p_of_no_change(score: Floats, after: Mask, case: Codes, rater: Codes) -> float | None:
    """Returns the two-sided p-value of the difference in mean score, or None if the answers cannot tell.

    A score is a case's effect, plus a rater's, plus noise. An effect cancels so far as its case or rater weighs the
    same on both sides, so one rater can be tested against themselves, while a change of panel needs several.
    """
    cases = min(count_distinct(case[after]), count_distinct(case[~after]))
    if cases < FEWEST_CASES or (variance := float(score.var())) < 1e-12:
        return None
    centred, case, rater = score - score.mean(), renumber(case), renumber(rater)
    if abs(np.mean(centred**3)) / variance**1.5 > MOST_SKEW * np.sqrt(cases):
        return None
    weight = np.where(after, 1 / after.sum(), -1 / (~after).sum())
    shared = np.clip(_covariance_within(centred, case), 0, variance)
    from_cases = (variance - shared) * np.sum(weight**2) + shared * np.sum(np.bincount(case, weight) ** 2)

    between_raters, rater_degrees = _variance_between(score, after, rater)
    imbalance = float(np.sum(np.bincount(rater, weight) ** 2))
    if not rater_degrees and imbalance > 1e-12:
        return None
    from_raters = between_raters * imbalance
    total = from_cases + from_raters
    degrees = total**2 / (from_cases**2 / (count_distinct(case) - 1) + from_raters**2 / max(rater_degrees, 1))
    return float(2 * special.stdtr(degrees, -abs(weight @ score) / np.sqrt(total)))


def _covariance_within(centred: Floats, group: Codes) -> float:
    sizes = np.bincount(group)
    pairs = np.sum(sizes * (sizes - 1))
    return float((np.sum(np.bincount(group, centred) ** 2) - centred @ centred) / pairs) if pairs else 0.0


def _variance_between(score: Floats, after: Mask, rater: Codes) -> tuple[float, int]:
    """Returns the variance between the raters of one side, and its degrees of freedom.

    Their means' noise is left in, which errs on the quiet side: taking it out gives zero too often with few raters.
    """
    squares, size, degrees = 0.0, 0.0, 0
    for side in (after, ~after):
        codes, scores = renumber(rater[side]), score[side]
        counts = np.bincount(codes)
        squares += float(counts @ (np.bincount(codes, scores) / counts - scores.mean()) ** 2)
        size += float(counts.sum() - counts @ counts / counts.sum())
        degrees += len(counts) - 1
    return (squares / size if degrees else 0.0), degrees
