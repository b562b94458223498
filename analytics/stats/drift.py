"""A CUSUM over a rater's hidden gold: it rises with each miss, sinks with each hit, and alarms at a threshold."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

import numpy as np

# A little under the 5% that is promised, so that a pool of a few thousand raters stays under it too.
FALSE_ALARMS = 0.045
MIN_VOLUME = 50
# Scores are whole thousandths, so that the chance of a false alarm can be computed exactly.
SCALE = 1000
# Before the evidence, any two answers are as likely to be the edge of a careless spell. That it began with the very
# first answer is as likely as this many of them together. That it still goes on is likelier yet, as few raters recover.
FROM_THE_START, STILL_GOING = 20, 200


@dataclass(frozen=True)
class Cusum:
    per_miss: int
    per_hit: int
    threshold: int


@dataclass(frozen=True)
class Drift:
    alarm: bool
    alarm_at: int | None  # Which hidden gold item, counted from 1, first raised it.
    score: int | float
    threshold: float


def honest_accuracy(pass_mark: float) -> float:
    return min(max(pass_mark + 0.05, 0.5), 0.97)


@lru_cache
def cusum_for(pass_mark: float, volume: int) -> Cusum:
    """Returns the CUSUM that tells an honest rater, five points above the pass mark, from one who is guessing.

    The threshold is the lowest that wrongly flags at most 4.5% of honest raters over `volume` items.
    """
    honest = honest_accuracy(pass_mark)
    fallen = min(0.5, honest - 0.25)
    per_miss = round(SCALE * math.log((1 - fallen) / (1 - honest)))
    per_hit = round(SCALE * math.log(fallen / honest))

    def is_safe(threshold: int) -> bool:
        return alarm_chance(Cusum(per_miss, per_hit, threshold), honest, max(volume, MIN_VOLUME)) <= FALSE_ALARMS

    candidates = range(per_miss + 1, 16 * SCALE)
    return Cusum(per_miss, per_hit, candidates[bisect_left(candidates, True, key=is_safe)])


def alarm_chance(cusum: Cusum, accuracy: float, items: int) -> float:
    """Returns the chance that a steady rater sets off the alarm within this many items."""
    rise, fall = cusum.per_miss, -cusum.per_hit
    quiet = np.zeros(cusum.threshold)  # The chance of each score, with no alarm so far.
    quiet[0] = 1
    for _ in range(items):
        after = np.zeros_like(quiet)
        after[rise:] = (1 - accuracy) * quiet[:-rise]
        after[: len(quiet[fall:])] += accuracy * quiet[fall:]
        after[0] += accuracy * quiet[:fall].sum()
        quiet = after
    return 1 - float(quiet.sum())


def running_scores(hits: Iterable[bool], cusum: Cusum) -> list[int]:
    """Returns the score after each item."""
    steps = (cusum.per_hit if hit else cusum.per_miss for hit in hits)
    return list(accumulate(steps, lambda score, step: max(0, score + step), initial=0))[1:]


def detect_drift(hits: Iterable[bool], cusum: Cusum) -> Drift:
    path = running_scores(hits, cusum)
    alarm_at = next((number for number, score in enumerate(path, start=1) if score >= cusum.threshold), None)
    return Drift(alarm_at is not None, alarm_at, path[-1] / SCALE if path else 0, cusum.threshold / SCALE)


def careless_spell(evidence: Sequence[float], alarm_at: int) -> range:
    """Returns the indexes of the answers in the spell of careless work within which an alarm rang.

    `evidence` holds each answer's log likelihood ratio of careless against careful work, or 0 if it shows neither.
    Each edge is the median of its posterior, which puts the fewest answers on the wrong side of it.
    """
    before = _spell_length(evidence[:alarm_at][::-1], FROM_THE_START)
    after = _spell_length(evidence[alarm_at + 1 :], STILL_GOING)
    return range(alarm_at - before, alarm_at + after + 1)


def _spell_length(evidence: Sequence[float], weight_of_all: float) -> int:
    """Returns how many of these answers, which lead away from the alarm, belong to the spell."""
    log_odds = np.cumsum([0, *evidence])
    odds = np.exp(log_odds - log_odds.max())
    odds[-1] *= weight_of_all
    return int(np.searchsorted(odds.cumsum(), odds.sum() / 2))
