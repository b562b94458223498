"""Display orders. Showing every rater the same order would count a shared position bias as agreement."""

import random
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import count

Order = list[int]
AS_STORED: Order = [0, 1]
SWAPPED: Order = [1, 0]


class Counterbalance:
    """Varies the order within a unit, and evens out each system's places across units."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.pair_lead: Counter[tuple[Hashable, Hashable]] = Counter()
        self.system_lead: Counter[Hashable] = Counter()
        self.turns: dict[tuple[Hashable, ...], Iterator[list[Order]]] = {}

    def orders(self, systems: Sequence[Hashable], slots: int) -> list[Order]:
        """Returns a display order for each of a unit's slots."""
        if len(systems) == 1:
            return [[0]] * slots
        if len(systems) == 2:
            return self._pair_orders(systems[0], systems[1], slots)
        return next(self.turns.setdefault((slots, *systems), self._rotations(len(systems), slots)))

    def _pair_orders(self, a: Hashable, b: Hashable, slots: int) -> list[Order]:
        ahead = (self.pair_lead[a, b] - self.pair_lead[b, a]) or (self.system_lead[a] - self.system_lead[b])
        a_leads = ahead < 0 if ahead else self.rng.random() < 0.5
        leader, follower = (a, b) if a_leads else (b, a)
        self.pair_lead[leader, follower] += 1
        self.system_lead[leader] += 1
        self.system_lead[follower] -= 1
        return [AS_STORED if (slot % 2 == 0) == a_leads else SWAPPED for slot in range(slots)]

    def _rotations(self, size: int, slots: int) -> Iterator[list[Order]]:
        """Yields Latin square rows. Every other unit mirrors the last, so no system mostly precedes another."""
        base = list(range(size))
        for start in count(step=slots):
            if start % size == 0:
                self.rng.shuffle(base)
            orders = [base[turn % size :] + base[: turn % size] for turn in range(start, start + slots)]
            yield orders
            yield [order[::-1] for order in orders]
