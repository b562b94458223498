"""Sets of systems in which each takes an equal part: turning one set round a ring of them gives its orbit."""

import math
import random
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, cycle

Subset = tuple[int, ...]
MOST_ORBITS = 5000
MOST_BLOCKS = 200


def deck(systems: int, size: int, rng: random.Random) -> Iterator[Subset]:
    """Yields every subset of that size, without end. Neighbours come first, which connects the systems soonest."""
    return cycle(subset for base in _orbit_bases(systems, size, rng) for subset in _orbit(base, systems))


def balanced_blocks(systems: int, size: int, *, every_subset: bool = False) -> list[Subset] | None:
    """Returns blocks in which every two systems are together equally often, or None if that takes too many."""
    if 1 < size < systems and not every_subset and (ring := _difference_set(systems, size)):
        return ring
    return list(combinations(range(systems), size)) if math.comb(systems, size) <= MOST_BLOCKS else None


def _difference_set(systems: int, size: int) -> list[Subset] | None:
    """Returns one block for each system, which is the fewest possible, or None if it finds no such design."""
    if size * (size - 1) % (systems - 1) or math.comb(systems - 2, size - 2) > 200_000:
        return None
    for rest in combinations(range(2, systems), size - 2):
        base = (0, 1, *rest)
        steps = Counter((a - b) % systems for a in base for b in base if a != b)
        if len(steps) == systems - 1 and len(set(steps.values())) == 1:
            return _orbit(base, systems)
    return None


def _orbit(base: Subset, systems: int) -> list[Subset]:
    return list(dict.fromkeys(tuple(sorted((at + turn) % systems for at in base)) for turn in range(systems)))


def _orbit_bases(systems: int, size: int, rng: random.Random) -> Iterator[Subset]:
    """Yields one subset from each orbit."""
    if (count := math.comb(systems - 1, size - 1)) <= MOST_ORBITS:
        others = rng.sample(list(combinations(range(1, systems), size - 1)), count)
    else:
        others = [tuple(rng.sample(range(1, systems), size - 1)) for _ in range(MOST_ORBITS)]
    seen = set()
    for base in (tuple(range(size)), *((0, *rest) for rest in others)):
        if (name := min(tuple(sorted((at - start) % systems for at in base)) for start in base)) not in seen:
            seen.add(name)
            yield base
