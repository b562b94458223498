"""Writing units and their slots: all at the opening or, for a study with several looks, round by round."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby

from django.db.models import Max, Sum

from juryroom.core.chunks import batched
from juryroom.core.database.bulk import insert_all
from studies.design.layout import LaidOut, Layout
from studies.design.orders import Counterbalance
from studies.design.rounds import Pair
from studies.models import Look, Referral, Round, Slot, Study, Unit

# The next round is out already, so that nobody waits for the last answers of this one.
ROUNDS_OUT = 2
BITS_FOR_A_ROUND = 54


def writers(study: Study, units: Iterable[LaidOut], number: int | None = None) -> Iterator[Callable[[], int]]:
    """Each writes a batch, and says how many slots that was. Within a round, the units stand in random order."""
    rng, per_unit = random.Random(), study.protocol.design.judgments_per_unit
    places, owner = Counterbalance(rng), {"organization_id": study.organization_id, "study_id": study.pk}

    def write(batch: Sequence[LaidOut]) -> int:
        rows = [
            {**owner, "case_id": one.case.id, "outputs": [str(each.id) for each in one.outputs], "round": number}
            for one in batch
        ]
        insert_all(Unit, rows)
        slots = []
        for unit, one in zip(rows, batch, strict=True):
            position = (
                (number << BITS_FOR_A_ROUND) + rng.getrandbits(BITS_FOR_A_ROUND) if number else rng.getrandbits(62)
            )
            for order, block in zip(
                places.orders([each.system for each in one.outputs], per_unit), one.blocks, strict=True
            ):
                slots.append({**owner, "unit_id": unit["id"], "position": position, "order": order, "block": block})
        return insert_all(Slot, slots)

    return (partial(write, batch) for batch in batched(_shuffled_within_cases(units, rng), max(1, 1000 // per_unit)))


def _shuffled_within_cases(units: Iterable[LaidOut], rng: random.Random) -> Iterator[LaidOut]:
    """A case's units are laid out by their systems' names, and an adjudicator sees each unit's number."""
    for _, of_one_case in groupby(units, key=lambda unit: unit.case.id):
        shuffled = list(of_one_case)
        rng.shuffle(shuffled)
        yield from shuffled


def units_of_round(
    layout: Layout, looks: Sequence[int], number: int, comparisons: Sequence[Pair] | None = None
) -> Iterator[LaidOut]:
    return layout.units_of(range([0, *looks][number - 1], looks[number - 1]), comparisons)


def record_round(study: Study, number: int, comparisons: Sequence[Pair] | None = None) -> Round:
    """Once its slots are written."""
    units = Unit.objects.filter(study=study, round__lte=number)
    return Round.objects.create(
        organization_id=study.organization_id,
        study=study,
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
    """All that have been written, replacements aside."""
    if study.plan.looks:
        return Round.objects.filter(study=study).aggregate(slots=Sum("slots", default=0))["slots"]
    referred = Referral.objects.filter(study=study).count() if study.protocol.design.sample else 0
    return study.plan.slots + referred * study.protocol.design.judgments_per_unit


def has_rounds_to_come(study: Study) -> bool:
    return (
        bool(study.plan.looks)
        and study.is_running
        and Round.objects.filter(study=study).count() < len(study.plan.looks)
    )


def slots_to_come(study: Study) -> int:
    """If no look stops the study, and adaptive pairs stay as they are."""
    if not (study.plan.looks and (rounds := list(Round.objects.filter(study=study).order_by("number")))) or has_stopped(
        study
    ):
        return 0
    if not study.protocol.is_adaptive:
        return study.plan.slots - sum(one.slots for one in rounds)
    before, done, every = ([0, *study.plan.looks][at] for at in (len(rounds) - 1, len(rounds), -1))
    return round(rounds[-1].slots / (done - before) * (every - done))


def has_stopped(study: Study) -> bool:
    return bool(study.plan.looks) and Look.objects.filter(study=study).exclude(outcome="go_on").exists()
