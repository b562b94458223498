"""Writing units and their slots: all at the opening or, for a study with several looks, round by round."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial
from itertools import groupby

from django.db.models import Max, Sum

from juryroom.core import chance
from juryroom.core.chunks import batched
from juryroom.core.database.bulk import insert_all
from studies.design.layout import Layout, PlannedUnit
from studies.design.orders import Counterbalance
from studies.design.rounds import Pair
from studies.design.urgency import position_for
from studies.models import Case, Round, Slot, Study, Unit
from studies.work.placements import judgments_to_come

# The next round is out already, so that nobody waits for the last answers of this one.
ROUNDS_OUT = 2
BITS_FOR_A_ROUND = 54


def writers(study: Study, units: Iterable[PlannedUnit], number: int | None = None) -> Iterator[Callable[[], int]]:
    """Returns functions that each write a batch and count its slots. A round's units stand in random order."""
    rng, per_unit = chance.source(), study.protocol.design.judgments_per_unit
    places, owner = Counterbalance(rng), {"organization_id": study.organization_id, "study_id": study.pk}

    def write(batch: Sequence[PlannedUnit]) -> int:
        rows = []
        for unit in batch:
            output_ids = [str(output.id) for output in unit.outputs]
            wanted = None if len(unit.blocks) == per_unit else len(unit.blocks)
            rows.append({**owner, "case_id": unit.case.id, "outputs": output_ids, "round": number, "wanted": wanted})
        insert_all(Unit, rows)
        slots, urgencies = [], _urgencies_of(batch)
        for row, unit in zip(rows, batch, strict=True):
            if number:
                position = (number << BITS_FOR_A_ROUND) + rng.getrandbits(BITS_FOR_A_ROUND)
            else:
                position = position_for(*urgencies.get(unit.case.id, (0, None)), rng)
            orders = places.orders([output.system for output in unit.outputs], len(unit.blocks))
            for order, block in zip(orders, unit.blocks, strict=True):
                slots.append({**owner, "unit_id": row["id"], "position": position, "order": order, "block": block})
        return insert_all(Slot, slots)

    return (partial(write, batch) for batch in batched(_shuffled_within_cases(units, rng), max(1, 1000 // per_unit)))


def _urgencies_of(units: Sequence[PlannedUnit]) -> dict[int, tuple[int, datetime | None]]:
    """Returns the priority and the due time of each of their cases that has either."""
    cases = Case.objects.filter(pk__in={unit.case.id for unit in units}).exclude(priority=0, due_at=None)
    return {pk: (priority, due_at) for pk, priority, due_at in cases.values_list("pk", "priority", "due_at")}


def _shuffled_within_cases(units: Iterable[PlannedUnit], rng: random.Random) -> Iterator[PlannedUnit]:
    """A case's units are laid out by their systems' names, and an adjudicator sees each unit's number."""
    for _, of_one_case in groupby(units, key=lambda unit: unit.case.id):
        shuffled = list(of_one_case)
        rng.shuffle(shuffled)
        yield from shuffled


def units_of_round(
    layout: Layout, looks: Sequence[int], number: int, comparisons: Sequence[Pair] | None = None
) -> Iterator[PlannedUnit]:
    return layout.units_of(range([0, *looks][number - 1], looks[number - 1]), comparisons)


def record_round(study: Study, number: int, comparisons: Sequence[Pair] | None = None) -> Round:
    """Call it once the round's slots are written."""
    units = study.units.filter(round__lte=number)
    return study.rounds.create(
        organization_id=study.organization_id,
        number=number,
        slots=units.filter(round=number).count() * study.protocol.design.judgments_per_unit,
        last_unit=units.aggregate(last=Max("pk"))["last"] or 0,
        comparisons=comparisons,
    )


def release_round(study: Study, layout: Layout, number: int, comparisons: Sequence[Pair] | None) -> Round:
    """The caller holds the study's lock."""
    for write in writers(study, units_of_round(layout, study.plan.looks, number, comparisons), number):
        write()
    return record_round(study, number, comparisons)


def slots_due(study: Study) -> int:
    """Counts all that have been written, replacements aside."""
    if study.plan.looks:
        return study.rounds.aggregate(slots=Sum("slots", default=0))["slots"]
    if not (study.protocol.design.sample or study.protocol.design.ongoing):
        return study.plan.slots
    return study.plan.slots + study.slots.filter(unit__referral__isnull=False, is_replacement=False).count()


def has_rounds_to_come(study: Study) -> bool:
    if study.protocol.is_leaderboard:
        return study.is_running and judgments_to_come(study) > 0
    return bool(study.plan.looks) and study.is_running and study.rounds.count() < len(study.plan.looks)


def slots_to_come(study: Study) -> int:
    """Returns how many are still to be written, if no look stops the study and adaptive pairs stay as they are."""
    if study.protocol.is_leaderboard:
        return judgments_to_come(study)
    rounds = list(study.rounds.order_by("number")) if study.plan.looks else []
    if not rounds or has_stopped(study):
        return 0
    if not study.protocol.is_adaptive:
        return study.plan.slots - sum(released.slots for released in rounds)
    before, done, every = ([0, *study.plan.looks][at] for at in (len(rounds) - 1, len(rounds), -1))
    return round(rounds[-1].slots / (done - before) * (every - done))


def has_stopped(study: Study) -> bool:
    return bool(study.plan.looks) and study.looks.exclude(outcome="go_on").exists()
