"""Where repeats fall among a rater's tasks, and which of a batch's answers go to senior review."""

import math
import random
from functools import lru_cache

from studies.design.gold_dealing import as_fraction, place_in, stretch_of

# A unit comes back only after this many others, when its answer is less fresh in the mind.
REPEAT_GAP = 10


def repeat_is_due(seed: str, answered: int, repeated: int, rate: float) -> bool:
    """Says whether to repeat a unit now. One falls in each stretch of 1/rate tasks, or later if none can be shown."""
    if not rate or answered <= REPEAT_GAP or repeated > (stretch := stretch_of(answered, rate)):
        return False
    return repeated < stretch or place_in(f"repeat:{seed}", stretch, rate) <= answered


@lru_cache
def most_repeats(units: int, others: int, rate: float) -> int:
    """Returns the most repeats that a rater meets while judging this many units, among this many other checks."""
    share = as_fraction(rate)
    return math.ceil((units + others) * share / (1 - share)) if units > REPEAT_GAP + 1 else 0


def is_sampled(seed: str, batch: int, position: int, size: int, rate: float) -> bool:
    """Says whether an answer goes to review. A batch gives its share, rounded up. `position` counts from 0."""
    wanted = math.ceil(as_fraction(rate) * size)
    if not wanted:
        return False
    stretch = position * wanted // size
    places = range(-(-stretch * size // wanted), -(-(stretch + 1) * size // wanted))
    return position == random.Random(f"review:{seed}:{batch}:{stretch}").choice(places)
