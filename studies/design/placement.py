"""Whom a leaderboard's systems meet, and on which cases. A pair on a case is bought once."""

import math
import random
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from studies.design.rounds import Pair

Case = TypeVar("Case", bound=Hashable)
STEPS = 6
SMALLEST_STEP = 12
OPPONENTS_IN_A_STEP = 3
# Of a step's judgments, this share is asked for besides, on old items.
JUDGED_AGAIN = 0.1


@dataclass(frozen=True)
class Standing:
    """What the results so far say of an entrant and its rivals."""

    strengths: Mapping[str, float] = field(default_factory=dict)  # Of the systems that are ranked together.
    settled: Collection[str] = ()  # The rivals that it is shown to beat, or to lose to.


def allowance_of(rivals_by_case: Iterable[int], opponents: int) -> int:
    """Returns the most items that an entrant may get, from the number of rivals on each of its cases."""
    return sum(min(rivals, opponents) for rivals in rivals_by_case)


def step_size(allowance: int, left: int) -> int:
    return min(left, max(math.ceil(allowance / STEPS), SMALLEST_STEP))


def judged_again(judgments: int) -> int:
    """Returns how many judgments on old items go with this many on new ones."""
    return math.floor(judgments * JUDGED_AGAIN)


def choose_opponents(
    entrant: str, standing: Standing, met: Mapping[str, float], baseline: str | None, *, keep_baseline: bool = False
) -> list[str]:
    """Returns the rivals that are still worth meeting, the most telling first. None are once the entrant is placed.

    `met` has the rivals, and the share of the cases on which the entrant has met each. The baseline comes first until
    it is settled or, with `keep_baseline`, until they have met on every case.
    """
    strengths = standing.strengths
    rivals = sorted(rival for rival, share in met.items() if share < 1 and rival not in standing.settled)

    def tells(rival: str) -> float:
        """A vote says most between equals, and less the more the two have met."""
        gap = strengths[entrant] - strengths[rival] if rival in strengths else 1
        return 1 / math.cosh(min(abs(gap), 20) / 2) ** 2 / (1 + met[rival])

    if entrant in strengths:
        rivals.sort(key=tells, reverse=True)
    else:
        ranked = sorted((rival for rival in rivals if rival in strengths), key=strengths.__getitem__, reverse=True)
        rivals = list(dict.fromkeys([*_spread_over(ranked), *ranked, *rivals]))
    if baseline and (baseline in rivals or (keep_baseline and met.get(baseline, 1) < 1)):
        return [baseline, *(rival for rival in rivals if rival != baseline)]
    return rivals


def _spread_over(ranked: Sequence[str]) -> list[str]:
    """Returns one from the middle, one from near the top and one from near the bottom."""
    return [ranked[int(len(ranked) * depth)] for depth in (1 / 2, 1 / 6, 5 / 6)] if ranked else []


def next_step(
    entrant: str,
    standing: Standing,
    rivals: Mapping[Case, Collection[str]],
    bought: Mapping[Case, Collection[str]],
    size: int,
    rng: random.Random,
    baseline: str | None = None,
    *,
    keep_baseline: bool = False,
) -> list[tuple[Case, str]]:
    """Returns up to `size` cases, each with an opponent, or none if the entrant is placed.

    For each of the entrant's cases, `rivals` has the systems that it can meet there, and `bought` those that it has.
    """
    cases = rng.sample(list(rivals), len(rivals))  # Any step may be the last, so each must be a fair sample.
    shared = Counter(rival for case in cases for rival in rivals[case])
    done = Counter(rival for case in cases for rival in bought.get(case, ()) if rival in rivals[case])
    met = {rival: done[rival] / count for rival, count in shared.items()}
    opponents = choose_opponents(entrant, standing, met, baseline, keep_baseline=keep_baseline)
    items = Counter({case: len(bought.get(case, ())) for case in cases})
    step: list[tuple[Case, str]] = []
    for place, opponent in enumerate(opponents):
        # Each of the first few takes an equal part. Later ones take only what those had no cases for.
        parts = max(min(OPPONENTS_IN_A_STEP, len(opponents)) - place, 1)
        unmet = [case for case in cases if opponent in rivals[case] and opponent not in bought.get(case, ())]
        for case in sorted(unmet, key=items.__getitem__)[: math.ceil((size - len(step)) / parts)]:
            items[case] += 1
            step.append((case, opponent))
        if len(step) == size:
            break
    return step


class EvenPairs:
    """Deals pairs among systems that need no placing: those that a board opens with, and its own on a new case."""

    def __init__(self, opponents: int, baseline: str | None, rng: random.Random) -> None:
        self.opponents, self.baseline, self.rng = opponents, baseline, rng
        self.dealt: Counter[frozenset[str]] = Counter()

    def on_case(self, present: Sequence[str], new: Collection[str]) -> list[Pair]:
        """Gives each of the `new` systems its opponents among those `present`, the baseline first."""
        met: dict[str, set[str]] = {system: set() for system in present}
        pairs, wanting = [], [system for system in self.rng.sample(present, len(present)) if system in new]

        def priority(system: str, rival: str) -> tuple[bool, int, int]:
            return rival != self.baseline, len(met[rival]), self.dealt[frozenset((system, rival))]

        # The baseline goes last, as the others will have met it.
        for system in sorted(wanting, key=lambda system: system == self.baseline):
            rivals = [rival for rival in self.rng.sample(present, len(present)) if rival != system]
            rivals = sorted((rival for rival in rivals if rival not in met[system]), key=lambda r: priority(system, r))
            needs_baseline = self.baseline in rivals
            for rival in rivals[: max(self.opponents - len(met[system]), needs_baseline)]:
                met[system].add(rival)
                met[rival].add(system)
                self.dealt[frozenset((system, rival))] += 1
                pairs.append((min(system, rival), max(system, rival)))
        return pairs
