"""Where repeats fall among a rater's tasks, and which of a batch's answers go to senior review."""

import math
import random
from fractions import Fraction

from studies.design.gold import hidden_gold_is_due

# A unit comes back only after this many others, when its answer is less fresh in the mind.
REPEAT_GAP = 10


def repeat_is_due(seed: str, answered: int, repeated: int, rate: float) -> bool:
    """As with hidden gold, there is one in each stretch of 1/rate tasks. One that cannot be shown then comes later."""
    share = Fraction(str(rate))
    if not share or answered <= REPEAT_GAP or repeated > (stretch := math.floor(answered * share)):
        return False
    places = range(math.ceil(stretch / share), answered + 1)
    return repeated < stretch or any(hidden_gold_is_due(f"repeat:{seed}", place, rate) for place in places)


def most_repeats(units: int, others: int, rate: float) -> int:
    """The most that a rater meets while judging this many units, among this many other checks."""
    share = Fraction(str(rate))
    return math.ceil((units + others) * share / (1 - share)) if units > REPEAT_GAP + 1 else 0


def is_sampled(seed: str, batch: int, position: int, size: int, rate: float) -> bool:
    """Each batch gives its share, rounded up, from random places. `position` counts from 0."""
    wanted = math.ceil(Fraction(str(rate)) * size)
    if not wanted:
        return False
    stretch = position * wanted // size
    places = range(-(-stretch * size // wanted), -(-(stretch + 1) * size // wanted))
    return position == random.Random(f"review:{seed}:{batch}:{stretch}").choice(places)
