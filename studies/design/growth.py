"""The units that added outputs are owed, and the plan of a study that has grown."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from studies.design.layout import Candidate, Layout, PlannedUnit
from studies.design.plan import Block, Plan, Share, connected_groups
from studies.protocol.schema import Protocol


def units_of_addition(
    protocol: Protocol,
    cases: Sequence[Candidate],
    new_outputs: Collection[Any],
    gold: Collection[tuple[str, str]],
    systems: list[str],
) -> list[PlannedUnit]:
    """Returns the units that show at least one of the new outputs, which are given by id."""
    units = Layout(protocol, cases, gold, systems=systems).units()
    return [unit for unit in units if any(output.id in new_outputs for output in unit.outputs)]


def with_units(plan: Plan, units: Sequence[PlannedUnit], known_cases: Collection[Any]) -> Plan:
    """Returns the plan with further units. `known_cases` has the ids of those of their cases that it counts already."""
    shown = Counter({share.system: share.units for share in plan.balance})
    judged = Counter({share.system: share.judgments for share in plan.balance})
    compared = Counter[tuple[str, ...]](pair for group in plan.groups for pair in pairwise(group))
    for unit in units:
        systems = tuple(output.system for output in unit.outputs)
        shown.update(systems)
        judged.update(dict.fromkeys(systems, len(unit.blocks)))
        compared[systems] += 1
    compares = bool(plan.groups) or any(len(systems) > 1 for systems in compared)
    return replace(
        plan,
        cases=plan.cases + len({unit.case.id for unit in units}.difference(known_cases)),
        units=plan.units + len(units),
        slots=plan.slots + sum(len(unit.blocks) for unit in units),
        balance=[Share(system, shown[system], judged[system]) for system in sorted(shown)],
        groups=connected_groups(sorted(shown), compared) if compares else [],
        blocks=_grown_blocks(plan.blocks, units),
        units_naming_system=plan.units_naming_system
        + sum(any(output.names_itself for output in unit.outputs) for unit in units),
    )


def _grown_blocks(blocks: list[Block], units: Sequence[PlannedUnit]) -> list[Block]:
    grown = {block.block: block for block in blocks}
    ways = Counter((tuple(output.system for output in unit.outputs), tuple(sorted(unit.blocks))) for unit in units)
    for (systems, dealt), count in ways.items():
        for number, slots in Counter(dealt).items():
            block = grown.get(number, Block(number, [], 0, 0, 0))
            grown[number] = Block(
                number,
                sorted({*block.systems, *systems}),
                block.units + count,
                block.judgments + slots * count,
                max(block.raters, slots),
            )
    return [grown[number] for number in sorted(grown)]
