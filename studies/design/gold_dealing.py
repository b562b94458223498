"""The dealing of gold, its display orders, and the places of hidden gold."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

from studies.design.orders import AS_STORED, SWAPPED, Order
from studies.protocol.schema import Protocol

TRAINING_ITEMS = 3


def gold_orders(better: Sequence[int | None], rng: random.Random) -> list[Order]:
    """Returns display orders for gold items, given the index of each one's better output, if it has one.

    The better output comes first in a random half, so that always picking one side cannot pass by luck.
    """
    sided = sum(index is not None for index in better)
    lead = rng.randrange(2)
    places = [(lead + number) % 2 for number in range(sided)]
    rng.shuffle(places)
    orders = []
    for index in better:
        if index is None:
            orders.append(rng.choice([AS_STORED, SWAPPED]))
        else:
            orders.append(AS_STORED if places.pop() == index else SWAPPED)
    return orders


def deal_gold(free: int, declared: Counter[str], protocol: Protocol) -> Counter[str]:
    """Returns how many of the `free` items, which name no use, go to each use. One exam's worth comes first."""
    exam, hiding = protocol.exam, protocol.checks.hidden_gold > 0
    dealt: Counter[str] = Counter()

    def give(use: str, wanted: int) -> None:
        dealt[use] += max(0, min(wanted, free - dealt.total()))

    give("exam", exam.items - declared["exam"])
    spare = free - dealt.total()
    give("training", min(TRAINING_ITEMS - declared["training"], spare // 3 if hiding else spare))
    if hiding:
        give("hidden", math.ceil((free - dealt.total() - declared["hidden"]) / 2))
    give("exam", exam.items * exam.attempts - declared["exam"] - dealt["exam"])
    if hiding:
        give("hidden", free)
    return +dealt


def hidden_gold_is_due(seed: str, answered: int, rate: float) -> bool:
    """Says whether the next task is hidden gold. One falls at a random place in each stretch of 1/rate tasks."""
    return bool(rate) and answered == place_in(seed, stretch_of(answered, rate), rate)


def stretch_of(answered: int, rate: float) -> int:
    """Returns the number of the stretch of 1/rate tasks that the next task falls in."""
    share = as_fraction(rate)
    return answered * share.numerator // share.denominator


@lru_cache(maxsize=20_000)
def place_in(seed: str, stretch: int, rate: float) -> int:
    """Returns the seeded random place of the one check in a stretch."""
    places = range(math.ceil(stretch / as_fraction(rate)), math.ceil((stretch + 1) / as_fraction(rate)))
    return random.Random(f"{seed}:{stretch}").choice(places)


@lru_cache
def as_fraction(rate: float) -> Fraction:
    """Returns the rate as it was written, and not as a float holds it."""
    return Fraction(str(rate))


@lru_cache
def most_hidden_gold(units: int, rate: float, available: int) -> int:
    """Returns the most hidden gold that a rater meets while judging this many units."""
    share = as_fraction(rate)
    return min(available, math.ceil(units * share / (1 - share)))
