"""Where a spell of careless work began and ended, given an alarm that rang within it."""

from collections.abc import Sequence

import numpy as np

# Before the evidence, any two answers are as likely to be the spell's edge. That it began with the rater's very first
# answer is as likely as this many of them together. That it still goes on is likelier yet, as few raters recover.
FROM_THE_START, STILL_GOING = 20, 200


def spell_around(evidence: Sequence[float], alarm_at: int) -> range:
    """Returns the indexes of the answers in the spell.

    `evidence` holds each answer's log likelihood ratio of careless against careful work, or 0 if it shows neither.
    Each edge is the median of its posterior, which puts the fewest answers on the wrong side of it.
    """
    before = _reach(evidence[:alarm_at][::-1], FROM_THE_START)
    after = _reach(evidence[alarm_at + 1 :], STILL_GOING)
    return range(alarm_at - before, alarm_at + after + 1)


def _reach(evidence: Sequence[float], weight_of_all: float) -> int:
    """Returns how many of these answers, which lead away from the alarm, belong to the spell."""
    log_odds = np.cumsum([0, *evidence])
    odds = np.exp(log_odds - log_odds.max())
    odds[-1] *= weight_of_all
    return int(np.searchsorted(odds.cumsum(), odds.sum() / 2))
