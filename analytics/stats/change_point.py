"""Whether a rate of agreement fell at some point in a sequence."""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from analytics.stats.arrays import Floats

FEWEST_ON_EACH_SIDE = 20
# Twice the log-likelihood ratio. benchmarks/judges.py measures its false alarms under constant watching.
ALARM = 17


@dataclass(frozen=True)
class Fall:
    before: float
    after: float
    units_before: int
    units_after: int
    alarm: bool


def steepest_fall(agreement: Floats) -> Fall | None:
    """Finds where agreement most clearly fell. Values lie from 0 to 1; fractions only make an alarm less likely."""
    size = len(agreement)
    splits = np.arange(FEWEST_ON_EACH_SIDE, size - FEWEST_ON_EACH_SIDE + 1)
    if not len(splits):
        return None
    hits = np.cumsum(agreement)[splits - 1]
    before, after = hits / splits, (agreement.sum() - hits) / (size - splits)
    fit = splits * _log_likelihood(before) + (size - splits) * _log_likelihood(after)
    evidence = 2 * (fit - size * _log_likelihood(agreement.mean(keepdims=True))) * np.sign(before - after)
    at = int(evidence.argmax())
    return Fall(
        float(before[at]), float(after[at]), int(splits[at]), int(size - splits[at]), bool(evidence[at] > ALARM)
    )


def _log_likelihood(rate: Floats) -> Floats:
    rate = np.clip(rate, 0, 1)
    return xlogy(rate, rate) + xlogy(1 - rate, 1 - rate)
