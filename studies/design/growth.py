"""The units that added outputs are owed, and the plan of a study that has grown."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from juryroom.core.fingerprint import fingerprint
from studies.design import sampling
from studies.design.layout import Candidate, Layout, PlannedUnit, Stratum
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
    design = protocol.design.model_copy(update={"sample": None})  # The cases are drawn already.
    # Seeded by a case, or each small addition would be dealt the same pairs.
    seed = min((case.digest for case in cases), default="")
    units = Layout(protocol.model_copy(update={"design": design}), cases, gold, systems=systems).units(seed=seed)
    return [unit for unit in units if any(output.id in new_outputs for output in unit.outputs)]


def is_drawn(seed: str, name: str, chance: float) -> bool:
    """Draws by a hash, so that asking again gives the same answer."""
    return int(fingerprint([seed, name])[:12], 16) < chance * 16**12


def extend_sample(
    strata: Sequence[Stratum], cases: Mapping[str, Sequence[Candidate]], seed: int
) -> tuple[list[Candidate], list[Stratum]]:
    """Draws from each stratum's new cases at its rate so far, or a new stratum's at the overall rate."""
    grown, drawn = {row.stratum: row for row in strata}, list[Candidate]()
    overall = Stratum("", sum(row.available for row in strata), sum(row.sampled for row in strata))
    for name, members in cases.items():
        rate, before = grown.get(name, overall), grown.get(name, Stratum(name, 0, 0))
        count = math.ceil(len(members) * rate.sampled / rate.available)
        digests = set(sampling.draw([case.digest for case in members], count, seed))
        chosen = [case for case in members if case.digest in digests]
        grown[name] = Stratum(name, before.available + len(members), before.sampled + len(chosen))
        drawn += chosen
    return drawn, [grown[name] for name in sorted(grown)]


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
