"""What a study's protocol and files come to: shown before opening, and frozen by it."""

import math
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from studies.design.checks import REPEAT_GAP
from studies.design.gold_dealing import as_fraction
from studies.design.layout import Layout, Stratum
from studies.protocol.schema import Protocol


@dataclass(frozen=True)
class Share:
    system: str
    units: int
    judgments: int


@dataclass(frozen=True)
class Block:
    block: int
    systems: list[str]
    units: int
    judgments: int
    raters: int  # The fewest who can finish it.


@dataclass(frozen=True)
class Plan:
    cases: int = 0
    units: int = 0
    slots: int = 0
    balance: list[Share] = field(default_factory=list)
    groups: list[list[str]] = field(default_factory=list)  # Systems that comparisons connect.
    blocks: list[Block] = field(default_factory=list)
    strata: list[Stratum] = field(default_factory=list)
    looks: list[int] = field(default_factory=list)  # The cases done by each, if several are declared.
    cases_left_out: int = 0
    training_gold: int = 0
    exam_gold: int = 0
    hidden_gold: int = 0
    units_kept_for_gold: int = 0
    outputs_naming_system: int = 0
    units_naming_system: int = 0  # Those that show such an output or, if the rule excludes it, would have.
    empty_outputs: int = 0
    missing_outputs: int = 0
    cancelled: int = 0  # Of its slots, those that a later change took back.

    @classmethod
    def stored_as(cls, document: dict[str, Any]) -> "Plan":
        """Reads a plan from its stored JSON."""
        rows = {"balance": Share, "blocks": Block, "strata": Stratum}
        lists: dict[str, Any] = {
            name: [row(**values) for values in document.get(name, [])] for name, row in rows.items()
        }
        return cls(**document | lists)

    @property
    def judgments_wanted(self) -> int:
        return self.slots - self.cancelled

    @property
    def most_units(self) -> int:
        """Returns the most units that one rater can get."""
        return max((block.units for block in self.blocks), default=0)

    def most_work(self, protocol: Protocol) -> float:
        """Returns how many units one rater is sure to get through before `max_per_rater` stops them."""
        if not (most := protocol.design.max_per_rater):
            return math.inf
        hidden = min(self.hidden_gold, math.ceil(most * as_fraction(protocol.checks.hidden_gold)))
        repeats = math.ceil(most * as_fraction(protocol.repeat_rate)) if most > REPEAT_GAP + 1 else 0
        return max(1, most - hidden - repeats)

    def raters_needed(self, protocol: Protocol) -> int:
        return sum(max(block.raters, math.ceil(block.judgments / self.most_work(protocol))) for block in self.blocks)


def plan_of(layout: Layout) -> Plan:
    sets: Counter[tuple[str, ...]] = Counter()
    dealt: Counter[tuple[int, ...]] = Counter()
    naming = 0
    for unit in layout.units():
        sets[tuple(output.system for output in unit.outputs)] += 1
        dealt[tuple(sorted(unit.blocks))] += 1
        naming += any(output.names_itself for output in unit.outputs)
    seen: Counter[str] = Counter()
    for systems, count in sets.items():
        seen.update(dict.fromkeys(systems, count))
    per_unit = layout.design.judgments_per_unit
    return Plan(
        cases=len(layout.cases),
        units=sets.total(),
        slots=sets.total() * per_unit,
        balance=[Share(system, seen[system], seen[system] * per_unit) for system in layout.systems],
        groups=connected_groups(layout.systems, sets) if layout.most > 1 else [],
        blocks=_blocks(layout, dealt),
        strata=layout.strata,
        looks=layout.looks,
        cases_left_out=layout.left_out.total(),
        units_kept_for_gold=layout.kept_for_gold,
        units_naming_system=naming,
    )


def _blocks(layout: Layout, dealt: Counter[tuple[int, ...]]) -> list[Block]:
    blocks = []
    for number, systems in enumerate(layout.blocks or [], start=1):
        # For each way of dealing a unit's slots: this block's slots in it, and how many units were dealt so.
        if shares := [(ways.count(number), units) for ways, units in dealt.items() if number in ways]:
            judgments = sum(slots * units for slots, units in shares)
            blocks.append(Block(number, sorted(systems), sum(units for _, units in shares), judgments, max(shares)[0]))
    return blocks


def connected_groups(systems: list[str], sets: Counter[tuple[str, ...]]) -> list[list[str]]:
    group = {system: {system} for system in systems}
    for compared in sets:
        for a, b in pairwise(compared):
            if group[a] is not group[b]:
                group[a].update(group[b])
                group |= dict.fromkeys(group[b], group[a])
    return sorted(map(sorted, {id(members): members for members in group.values()}.values()), key=len, reverse=True)
