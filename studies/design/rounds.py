"""A study with several looks goes in rounds: one for each look, each with cases of its own."""

import random
from collections.abc import Collection, Iterator, Sequence
from itertools import cycle

Pair = tuple[str, str]
FEWEST_CASES_A_ROUND = 5


def cases_by_look(cases: int, looks: int, *, adaptive: bool) -> list[int]:
    """Returns how many cases are done by each look. Adaptive rounds start small, while every system is still in."""
    looks = max(1, min(looks, cases // FEWEST_CASES_A_ROUND))
    shares = [(look / looks) ** (1 + adaptive) for look in range(1, looks + 1)]
    return [
        max(round(cases * share), min(cases, FEWEST_CASES_A_ROUND * look)) for look, share in enumerate(shares, start=1)
    ]


class Dealer:
    """Deals the comparisons that are still open to one case after another, so that each gets an even part."""

    def __init__(self, comparisons: Sequence[Pair], rng: random.Random) -> None:
        self.size, self.deck = len(comparisons), cycle(rng.sample(comparisons, len(comparisons)))
        self.most = len({system for pair in comparisons for system in pair})

    def hand(self, present: Collection[str]) -> Iterator[Pair]:
        """Yields a case's pairs: no more than there are systems in them, as a further vote on one case says less."""
        dealt = 0
        for _ in range(self.size):
            if (pair := next(self.deck))[0] in present and pair[1] in present:
                yield pair
                if (dealt := dealt + 1) == self.most:
                    return
