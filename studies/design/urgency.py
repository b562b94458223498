"""A slot's position, which says how soon it is served.

Urgent work stands below 0, ordinary work from 0 in random order, and work of low priority from `LOW_PRIORITY`.
"""

import random
from datetime import datetime

MOST_PRIORITY = 100
LOW_PRIORITY = 2**62 + 2**61  # A judge's referrals come just before it.
BITS_FOR_SECONDS, BITS_FOR_TIES = 33, 21
NEVER_DUE = 2**BITS_FOR_SECONDS - 1


def position_for(priority: int, due_at: datetime | None, rng: random.Random) -> int:
    """A higher priority comes first, and within one priority an earlier due time. Ties fall at random."""
    if not priority and due_at is None:
        return rng.getrandbits(62)
    seconds = NEVER_DUE if due_at is None else min(max(int(due_at.timestamp()), 0), NEVER_DUE)
    within_priority = (seconds << BITS_FOR_TIES) + rng.getrandbits(BITS_FOR_TIES)
    width = 2 ** (BITS_FOR_SECONDS + BITS_FOR_TIES)
    start = -(priority + 1) * width
    return (start if priority >= 0 else LOW_PRIORITY + start) + within_priority
