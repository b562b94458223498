"""Finding a fall in quality in a stream of answers, whoever gives them.

It is a CUSUM for the odds of a failure having doubled. Each answer is held against the earlier answers of its own
baseline, which is its rater's, so a stricter rater is no fall. docs/statistics.md has the method and its error rates.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from analytics.stats.arrays import Codes, Floats

LIMIT = 12
# A baseline's first answers only set its rate, which the pool's rate steadies as if by a few answers more.
ANSWERS_TO_LEARN, PULL_OF_THE_POOL = 30, 3


@dataclass(frozen=True)
class Fall:
    start: int  # The place of the answer at which it most likely began.
    alarm: int
    expected: float  # The mean failure of those answers' baselines, before it began.
    observed: float


def find_falls(failure: Floats, baseline: Codes, answers_per_case: int = 1) -> Iterator[Fall]:
    """`failure` runs from 0 to 1, in the order of answering. After a fall, its level is the one to fall from."""
    origin = resume = 0
    while resume < len(failure):
        failed = failure[origin:]
        expected, is_known = _earlier_rates(failed, baseline[origin:])
        is_known[: resume - origin] = False
        # The log of the likelihood ratio. A case's answers are far from independent, so together they count once.
        total = np.r_[0, np.cumsum(is_known * (math.log(2) * failed - np.log1p(expected)) / answers_per_case)]
        evidence = total - np.minimum.accumulate(total)
        if evidence.max() < LIMIT:
            return
        end = int(np.argmax(evidence >= LIMIT))
        start = int(np.flatnonzero(evidence[:end] == 0)[-1])
        rows = start + np.flatnonzero(is_known[start:end])
        before = _rates_before(start, failed, baseline[origin:], rows, expected[rows])
        yield Fall(origin + start, origin + end - 1, float(before.mean()), float(failed[rows].mean()))
        origin, resume = origin + start, origin + end


def _rates_before(start: int, failure: Floats, baseline: Codes, rows: Codes, otherwise: Floats) -> Floats:
    """Returns the rate of each row's baseline as it was at `start`, as the fall itself has raised it since."""
    size = int(baseline.max()) + 1
    count, failures = (
        np.bincount(baseline[:start], weights, size)[baseline[rows]] for weights in (None, failure[:start])
    )
    return np.where(count > 0, failures / np.maximum(count, 1), otherwise)


def _earlier_rates(failure: Floats, baseline: Codes) -> tuple[Floats, np.ndarray]:
    """Returns each answer's baseline rate before it, and whether that rests on enough answers."""
    order, places = np.argsort(baseline, kind="stable"), np.arange(len(failure))
    first_of_own = np.searchsorted(baseline[order], baseline[order])
    before = np.cumsum(failure[order]) - failure[order]
    count, failures = np.empty((2, len(failure)))
    count[order], failures[order] = places - first_of_own, before - before[first_of_own]
    pool = (np.cumsum(failure) - failure) / np.maximum(places, 1)
    return (failures + PULL_OF_THE_POOL * pool) / (count + PULL_OF_THE_POOL), count >= ANSWERS_TO_LEARN
