"""Online Elo. It depends on the order of the votes, so it is for watching a study and not for deciding."""

import math

from analytics.stats.arrays import Codes, Floats

START = 1500.0
K = 32
AT_ONCE = 50_000


def elo(left: Codes, right: Codes, score: Floats, systems: int) -> list[float]:
    """Returns each system's rating after these votes. `score` is the left system's."""
    # In natural logs, which saves a third of the time of a loop that no array operation can replace.
    scale, exp = 400 / math.log(10), math.exp
    strengths, step = [0.0] * systems, K / scale
    for start in range(0, len(score), AT_ONCE):
        votes = (column[start : start + AT_ONCE].tolist() for column in (left, right, score))
        for a, b, won in zip(*votes, strict=True):
            first, second = strengths[a], strengths[b]
            gain = step * (won - 1.0 / (1.0 + exp(second - first)))
            strengths[a], strengths[b] = first + gain, second - gain
    return [START + scale * strength for strength in strengths]
