"""The chance that the default interval excludes zero, for a difference between two systems."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from analytics.stats.estimate import t_quantile

QUANTILES = (np.arange(24) + 0.5) / 24


@dataclass(frozen=True)
class Variances:
    """Of the difference, as one judgment of each system on one case shows it."""

    case: float
    rater: float
    noise: float
    shared: float = 0  # A case's own difficulty. It cancels, but not within one rater's answers.


def power(
    effect: float,
    parts: Variances,
    cases: int,
    raters: int,
    per_unit: int,
    alpha: float,
    *,
    by_rater: bool,
    logit: bool,
) -> float:
    """It averages over the interval's own width, which with few raters varies much from study to study."""
    answers, unseen = cases * per_unit, 1 - per_unit / raters
    by_case = parts.case / cases + (parts.noise + parts.rater * unseen) / answers
    width = by_case * _relative_chi_square(cases - 1)[:, None]
    spread, degrees = by_case, cases - 1.0
    if by_rater:
        effective = raters / (1 + (raters - per_unit) / answers)  # By chance, some get more of the work.
        spread = parts.case / cases + parts.rater / effective + parts.noise / answers
        degrees = min(cases, effective) - 1
        own = (
            parts.rater / effective
            + (parts.noise + (parts.case + parts.shared) * unseen * raters / (raters - 1)) / answers
        )
        cell = (parts.rater + parts.noise + parts.case + parts.shared * unseen) / answers
        raters_own = own * _relative_chi_square(raters - 1)
        width = np.maximum(width + np.maximum(raters_own - cell, 0), raters_own)
    needed = t_quantile(alpha, degrees) * np.sqrt(width)
    if logit:  # On the scale of strengths, a large lead has a larger error, so it takes a little more.
        needed *= 1 + 2 / 3 * np.minimum(needed, 1) ** 2
    return float(special.ndtr((effect - needed) / np.sqrt(spread)).mean())


def _relative_chi_square(degrees: int) -> np.ndarray:
    return special.chdtri(max(degrees, 1), QUANTILES) / max(degrees, 1)
