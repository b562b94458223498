"""How alike answers are within a case and within a rater, by the method of moments. A plan starts from these."""

from dataclasses import dataclass

import numpy as np

from analytics.stats.codes import count_of, renumbered, summed
from analytics.stats.estimate import Codes, Floats

FEWEST_PAIRS = 20


@dataclass(frozen=True)
class Likeness:
    """Shares of one answer's variance. None where too few answers have that in common."""

    sd: float
    case: float | None  # This case favours this system.
    rater: float | None  # This rater favours this system.
    shared: float | None  # This case is hard for every system.


def likeness(residuals: Floats, subject: Codes, case: Codes, rater: Codes, *, are_scores: bool) -> Likeness:
    """A subject is a pair of systems for votes, and a system for scores."""
    variance = float(residuals @ residuals) / max(len(residuals), 1)
    if variance < 1e-12:
        return Likeness(0, None, None, None)

    def squares(*keys: Codes) -> np.ndarray:
        group = renumbered(*keys)
        return np.array([(summed(group, values) ** 2).sum() for values in (residuals, None)])

    def share(within: np.ndarray, but_not: np.ndarray) -> float | None:
        products, pairs = within - but_not
        return float(products / pairs / variance) if pairs >= 2 * FEWEST_PAIRS else None

    unit, taste, cell = squares(case, subject), squares(rater, subject), squares(case, subject, rater)
    by_case, by_rater = share(unit, cell), share(taste, cell)
    shared, severity = (share(squares(case), unit), share(squares(rater), taste)) if are_scores else (0.0, 0.0)
    by_case = None if by_case is None else by_case - (shared or 0)
    raters, cases = count_of(renumbered(rater)), count_of(renumbered(case))
    if by_rater is None or severity is None or raters < 2:
        return Likeness(variance**0.5, _within_0_and_1(by_case), None, _within_0_and_1(shared))
    # The residuals are from fitted means, which took up a part of each rater's taste.
    fitted = max(by_case or 0, 0) / cases + count_of(renumbered(subject)) / len(residuals)
    by_rater = (by_rater - severity + fitted) * raters / (raters - 1)
    return Likeness(variance**0.5, *map(_within_0_and_1, (by_case, by_rater, shared)))


def _within_0_and_1(share: float | None) -> float | None:
    return None if share is None else min(max(share, 0), 1)
