"""From cases and a design to the units that raters get. The checklist before opening and the opening share this."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, cycle, islice, takewhile
from typing import Any, NamedTuple

from juryroom.core.fingerprint import fingerprint
from studies.content.turns import unit_digest
from studies.design import cyclic, placement, rounds, sampling
from studies.protocol.schema import BaselinePairs, Protocol, RandomPairs


class CandidateOutput(NamedTuple):
    """What the design needs to know of an output."""

    system: str
    id: Any
    digest: str
    empty: bool
    names_itself: bool


@dataclass(frozen=True)
class Candidate:
    """A case, with its outputs in the order of their systems' names."""

    id: Any
    digest: str
    prompt_digest: str
    stratum: str
    outputs: list[CandidateOutput]


@dataclass(frozen=True)
class PlannedUnit:
    case: Candidate
    outputs: Sequence[CandidateOutput]
    blocks: list[int]  # For each of its slots.


@dataclass(frozen=True)
class Stratum:
    stratum: str
    available: int
    sampled: int


class Layout:
    def __init__(
        self,
        protocol: Protocol,
        cases: Sequence[Candidate],
        gold: Collection[tuple[str, str]],
        seed: str = "",
        systems: list[str] | None = None,
    ) -> None:
        """`gold` holds each item's prompt digest and its own. `seed` orders the cases of a study with looks."""
        self.design, self.most = protocol.design, protocol.unit_size
        self.fewest, self.gate_baseline = protocol.fewest_outputs, protocol.analysis.baseline
        self.gold_prompts, self.gold = {prompt for prompt, _ in gold}, {digest for _, digest in gold}
        self.systems = systems or sorted({output.system for case in cases for output in case.outputs})
        self.left_out: Counter[str] = Counter()
        self.kept_for_gold = 0
        usable = [kept for case in sorted(cases, key=lambda case: case.digest) if (kept := self._usable_part(case))]
        self.cases, self.strata = self._draw_sample(usable)
        self.looks = (
            rounds.cases_by_look(len(self.cases), protocol.looks, adaptive=protocol.is_adaptive)
            if protocol.looks > 1
            else []
        )
        if self.looks:
            self.cases.sort(key=lambda case: fingerprint([seed, case.digest]))
        drawn = {case.id for case in self.cases}
        self.not_drawn = [case for case in usable if case.id not in drawn]
        self._chances = Counter(output.system for case in self.cases for output in case.outputs)
        self.block_size = self._block_size()
        self.blocks = self._blocks()

    def units_before_gold(self) -> int:
        """Counts the units without listing them, so that a design past the limit is refused quickly."""
        return sum(self._units_per_case(len(case.outputs)) for case in self.cases)

    def units(self, *, beyond_the_sample: bool = False, seed: str = "") -> Iterator[PlannedUnit]:
        rng, self.kept_for_gold = random.Random(seed or 0), 0
        if self.design.pairs == "leaderboard" and not beyond_the_sample:
            yield from self.even_pairs({output.id for case in self.cases for output in case.outputs})
            return
        decks: dict[tuple[str, ...], Iterator[Sequence[int]]] = {}
        turns: dict[tuple[str, ...], Iterator[int]] = {}
        for case in self.not_drawn if beyond_the_sample else self.cases:
            present = tuple(output.system for output in case.outputs)
            if present not in decks:
                decks[present] = self._deck(present, rng)
            for places in islice(decks[present], self._units_per_case(len(present))):
                outputs = [case.outputs[place] for place in sorted(places)]
                if self.is_gold(case, outputs):
                    self.kept_for_gold += 1
                else:
                    yield PlannedUnit(case, outputs, self._blocks_for(outputs, turns, rng))

    def even_pairs(self, new_outputs: Collection[Any]) -> Iterator[PlannedUnit]:
        """Yields a leaderboard's units for these outputs, given by id, of systems that need no placing."""
        # Seeded by a case, or each small addition would be dealt the same pairs.
        rng = random.Random(self.cases[0].digest if self.cases else 0)
        dealer = placement.EvenPairs(self.design.opponents_per_case, self.gate_baseline, rng)
        for case in self.cases:
            outputs = {output.system: output for output in case.outputs}
            new = {output.system for output in case.outputs if output.id in new_outputs}
            for pair in dealer.on_case(list(outputs), new):
                if self.is_gold(case, shown := [outputs[system] for system in pair]):
                    self.kept_for_gold += 1
                else:
                    yield PlannedUnit(case, shown, [1] * self.design.judgments_per_unit)

    def units_of(self, places: range, comparisons: Sequence[rounds.Pair] | None) -> Iterator[PlannedUnit]:
        """Yields the units of the cases in these places: as planned, or among the `comparisons` left open."""
        cases = self.cases[places.start : places.stop]
        if comparisons is None:
            ids = {case.id for case in self.cases[: places.stop]}
            earlier = ids - {case.id for case in cases}
            yield from (
                unit
                for unit in takewhile(lambda unit: unit.case.id in ids, self.units())
                if unit.case.id not in earlier
            )
            return
        dealer = rounds.Dealer(comparisons, random.Random(places.start))
        for case in cases:
            outputs = {output.system: output for output in case.outputs}
            for pair in dealer.hand(outputs):
                if not self.is_gold(case, shown := [outputs[system] for system in sorted(pair)]):
                    yield PlannedUnit(case, shown, [1] * self.design.judgments_per_unit)

    def _usable_part(self, case: Candidate) -> Candidate | None:
        """Returns the case without the outputs that the design excludes, or None if the case is left out."""
        design, outputs = self.design, case.outputs
        if design.self_naming == "exclude":
            outputs = [output for output in outputs if not output.names_itself]
        if design.empty_outputs == "exclude":
            outputs = [output for output in outputs if not output.empty]
        baseline = design.baseline
        if design.missing_outputs == "exclude_case" and len(outputs) < len(self.systems):
            self.left_out["incomplete"] += 1
        elif len(outputs) < self.fewest or (baseline and baseline not in {output.system for output in outputs}):
            self.left_out["too_few"] += 1
        else:
            return replace(case, outputs=outputs)
        return None

    def _draw_sample(self, cases: list[Candidate]) -> tuple[list[Candidate], list[Stratum]]:
        if not (sample := self.design.sample):
            return cases, []
        digests = defaultdict(list)
        for case in cases:
            digests[case.stratum].append(case.digest)
        allocation = sampling.allocate({stratum: len(members) for stratum, members in digests.items()}, sample)
        drawn = {
            digest for name, count in allocation.items() for digest in sampling.draw(digests[name], count, sample.seed)
        }
        strata = [Stratum(stratum, len(digests[stratum]), count) for stratum, count in allocation.items()]
        return [case for case in cases if case.digest in drawn], strata

    def _units_per_case(self, present: int) -> int:
        size, pairs = min(self.most, present), self.design.pairs
        if isinstance(pairs, BaselinePairs):
            return math.ceil((present - 1) / (size - 1))
        possible = math.comb(present, size)
        if pairs == "leaderboard":  # It is about this many.
            return min(possible, math.ceil(present * self.design.opponents_per_case / 2))
        if isinstance(pairs, RandomPairs):
            return min(possible, pairs.random)
        return min(possible, present) if pairs == "adaptive" else possible

    def _deck(self, present: Sequence[str], rng: random.Random) -> Iterator[Sequence[int]]:
        """Deals places in a case's outputs, unit by unit, going on to the next case that has the same systems."""
        size, pairs = min(self.most, len(present)), self.design.pairs
        # The deck starts with the systems that have the fewest other chances.
        seats = sorted(rng.sample(range(len(present)), len(present)), key=lambda seat: self._chances[present[seat]])
        if isinstance(pairs, RandomPairs) or pairs == "adaptive":
            return ([seats[seat] for seat in subset] for subset in cyclic.deck(len(present), size, rng))
        if isinstance(pairs, BaselinePairs):
            seats.remove(baseline := present.index(pairs.baseline))
            others = cycle(seats)
            return ([baseline, *islice(others, size - 1)] for _ in cycle([None]))
        return cycle(combinations(range(len(present)), size))

    def is_gold(self, case: Candidate, outputs: Sequence[CandidateOutput]) -> bool:
        digests = (output.digest for output in outputs)
        return case.prompt_digest in self.gold_prompts and unit_digest(case.prompt_digest, digests) in self.gold

    def _block_size(self) -> int:
        """Returns how many systems one rater may see."""
        wanted = {"between": self.most, "blocks": self.design.block_size or self.most + 1}
        return min(wanted.get(self.design.exposure, len(self.systems)), len(self.systems))

    def _blocks(self) -> list[frozenset[str]] | None:
        """Returns the blocks, which are numbered from 1, or None if balance would take too many."""
        # Blocks that balance pairs need not hold every three systems, which a ranking can ask for.
        blocks = cyclic.balanced_blocks(len(self.systems), self.block_size, every_subset=self.most > 2)
        return None if blocks is None else [frozenset(self.systems[place] for place in block) for block in blocks]

    def _blocks_for(
        self, outputs: Sequence[CandidateOutput], turns: dict[tuple[str, ...], Iterator[int]], rng: random.Random
    ) -> list[int]:
        """Returns a block for each of a unit's slots. Those that may see these systems take turns."""
        assert self.blocks
        if len(self.blocks) == 1:
            return [1] * self.design.judgments_per_unit
        systems = tuple(output.system for output in outputs)
        if systems not in turns:
            fitting = [number for number, block in enumerate(self.blocks, start=1) if block.issuperset(systems)]
            turns[systems] = cycle(rng.sample(fitting, len(fitting)))
        blocks = list(islice(turns[systems], self.design.judgments_per_unit))
        rng.shuffle(blocks)  # Or a block could always get the same display order.
        return blocks
