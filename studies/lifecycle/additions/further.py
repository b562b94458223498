"""Further judgments on the units that a study has: a raised count, or judging again under a new wording.

A unit that is judged again hands its work to a new unit with the same outputs, which the same raters may take.
The slots are written a batch at a time, each in a short transaction, so that raters are not kept waiting.
"""

import random
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.db.models.lookups import LessThan

from juryroom.core.database.bulk import insert_all
from juryroom.core.messages import Message
from studies.design.orders import Counterbalance, Order
from studies.design.plan import Plan
from studies.enrollment.progress import new_raters_needed_with
from studies.lifecycle.additions.asking import reopen, set_plan
from studies.models import Judgment, Output, Purpose, Slot, Study, Task, Unit
from studies.work.locking import lock_study
from studies.work.slots import FurtherWork, further_work_of
from tenancy.background import jobs

TASK = "studies.tasks.write_further_slots"
SLOTS_AT_ONCE = 2000
# SQLite has no queue for its lock, so raters need a gap in which to take it.
SECONDS_BETWEEN_BATCHES = 0.1


class Seat(NamedTuple):
    """A slot, apart from its unit."""

    order: Order
    block: int
    is_open: bool


@dataclass(frozen=True)
class UnitWork:
    unit: Any  # With `is_stale` and `is_referred`.
    systems: list[str]
    position: int
    seats: list[Seat]  # Those that are open, or hold a judgment that counts.
    raised: list[Seat]

    @property
    def asked(self) -> list[Seat]:
        """The judgments that the study was not yet owed."""
        again = [seat for seat in self.seats if not seat.is_open] if self.unit.is_stale else []
        return again + self.raised


def measured(study: Study, work: FurtherWork) -> FurtherWork:
    """Returns the work with the units that it covers, and the judgments that it asks for."""
    last_unit = study.units.order_by("-pk").values_list("pk", flat=True).first() or 0
    units = _units_left(study, work := replace(work, last_unit=last_unit))
    slots = work.raised_by * units.count() if work.raised_by else 0
    if work.stale:
        slots += _in_slots(study).filter(unit__in=units.filter(is_stale=True).values("pk")).count()
    return replace(work, slots=slots)


def new_raters_needed_for(study: Study, work: FurtherWork) -> int:
    """Returns the fewest raters who must join, beside those who have, to finish the study with this work."""
    asked: Counter[tuple[int, int]] = Counter()
    judged_again = set()
    while batch := _next_batch(study, work):
        for planned in batch:
            asked.update((seat.block, planned.unit.pk) for seat in planned.asked)
            if planned.unit.is_stale:
                judged_again.add(planned.unit.pk)
        work = replace(work, after_unit=batch[-1].unit.pk)
    return new_raters_needed_with(study, asked, judged_again)


def start(study: Study, work: FurtherWork, *, actor: str) -> None:
    """Writes the first batch, and leaves any others to a job. Call it inside `change_study`, with the new protocol."""
    if work.slots:
        reopen(study)
    set_plan(study, replace(study.plan, slots=study.plan.slots + work.slots))
    _write_batch(study, work)
    if study.further_work:
        start_job(study, actor=actor)


def start_job(study: Study, *, actor: str) -> None:
    jobs.start_job(study.organization_id, TASK, study.pk, title=Message("Laying out further judgments"), actor=actor)


def write_the_rest(study: Study, progress: Callable[[float], None]) -> None:
    """It is safe to run twice, and goes on from where it was cut off."""
    at_first = 0
    while True:
        with transaction.atomic():
            study = lock_study(study)
            if (work := further_work_of(study)) is None:
                return
            _write_batch(study, work)
            study.revision += 1
            study.save()
        at_first = at_first or work.slots
        progress(1 - work.slots / max(at_first, 1))
        time.sleep(SECONDS_BETWEEN_BATCHES)


def _in_slots(study: Study) -> QuerySet[Any]:
    """Returns the judgments that count and fill a slot. An abstention that passed its unit on fills none."""
    judgments: Any = study.judgments.counted(with_referred=True).with_slots()
    return judgments.filter(filled_slot__isnull=False)


def _units_left(study: Study, work: FurtherWork) -> QuerySet[Any]:
    units: Any = study.units.filter(pk__gt=work.after_unit, pk__lte=work.last_unit, withdrawn=False, judged_again=False)
    units = units.annotate(is_referred=Q(referral__isnull=False), is_stale=_is_stale(study, work))
    return units if work.raised_by else units.filter(is_stale=True)


def _is_stale(study: Study, work: FurtherWork) -> Q:
    """Marks the units that were judged, or are on a rater's screen, under a wording that no longer counts."""
    if not work.stale:
        return Q(pk__isnull=True)
    under_old = {"unit": OuterRef("pk"), "rubric_hash__in": work.stale}
    judged = Judgment.objects.counted(with_referred=True).filter(**under_old)
    on_screen = Task.objects.filter(**under_old, state=Task.State.OPEN, purpose=Purpose.WORK)
    # Going back to an earlier wording brings its judgments back, and those are not bought twice.
    returning = (
        Judgment.objects.counted()
        .filter(case=OuterRef("case"), unit__judged_again=True, unit__outputs=OuterRef("outputs"), slot__isnull=False)
        .exclude(rubric_hash__in=work.stale)
    )
    returned = Coalesce(Subquery(returning.values("case").annotate(count=Count("pk")).values("count")), 0)
    is_short = Q(LessThan(returned, study.protocol.design.judgments_per_unit))
    # A judge's referrals were drawn by its doubts under the old wording, so they say nothing of the new one.
    return (Q(Exists(judged)) | Q(Exists(on_screen))) & Q(referral__isnull=True) & is_short


def _batch_size(study: Study) -> int:
    return max(1, SLOTS_AT_ONCE // study.protocol.design.judgments_per_unit)


def _next_batch(study: Study, work: FurtherWork, *, lock: bool = False) -> list[UnitWork]:
    units = list(_units_left(study, work).order_by("pk")[: _batch_size(study)])
    if lock:  # So that no answer fills a slot between reading it and closing it.
        closing = Slot.objects.filter(unit__in=[unit.pk for unit in units if unit.is_stale], filled=False)
        list(closing.select_for_update(no_key=True).order_by("pk").values_list("pk"))
    ids = [unit.pk for unit in units]
    answered = set(_in_slots(study).filter(unit__in=ids).values_list("filled_slot", flat=True))
    seats, positions = defaultdict(list), {}
    for slot in Slot.objects.filter(unit__in=ids).order_by("pk").values_list(
        "pk", "unit", "position", "order", "block", "filled", named=True
    ):
        positions[slot.unit] = slot.position
        if slot.pk in answered or not slot.filled:
            seats[slot.unit].append(Seat(slot.order, slot.block, is_open=not slot.filled))
    outputs = Output.objects.filter(case__in={unit.case_id for unit in units}).values_list("pk", "system__name")
    system_of = {str(pk): name for pk, name in outputs}
    # A preview and the change itself draw alike, from an id that no rater sees.
    dealer = _Dealer(study.plan, random.Random(units[0].outputs[0] if units else 0))
    batch = []
    for unit in units:
        systems = [system_of[output] for output in unit.outputs]
        raised = dealer.seats(systems, seats[unit.pk], work.raised_by)
        batch.append(UnitWork(unit, systems, positions[unit.pk], seats[unit.pk], raised))
    return batch


class _Dealer:
    """Gives further slots the display orders and the blocks that their unit has had least."""

    def __init__(self, plan: Plan, rng: random.Random) -> None:
        self.plan, self.rng, self.places = plan, rng, Counterbalance(rng)
        self.dealt: Counter[tuple[tuple[str, ...], int]] = Counter()

    def seats(self, systems: Sequence[str], present: Sequence[Seat], count: int) -> list[Seat]:
        orders = self.places.further_orders(systems, [seat.order for seat in present], count)
        blocks = list(self._blocks(tuple(systems), Counter(seat.block for seat in present), count))
        self.rng.shuffle(blocks)  # Or a block could always get the same display order.
        return [Seat(order, block, is_open=True) for order, block in zip(orders, blocks, strict=True)]

    def _blocks(self, systems: tuple[str, ...], in_unit: Counter[int], count: int) -> Iterator[int]:
        fitting = [block.block for block in self.plan.blocks if set(block.systems).issuperset(systems)]
        fitting = fitting or list(in_unit) or [self.plan.blocks[0].block]
        self.rng.shuffle(fitting)
        for _ in range(count):
            block = min(fitting, key=lambda block: (in_unit[block], self.dealt[systems, block]))
            in_unit[block] += 1
            self.dealt[systems, block] += 1
            yield block


def _write_batch(study: Study, work: FurtherWork) -> None:
    """The caller holds the study's lock, and saves the study."""
    batch = _next_batch(study, work, lock=True)
    owner = {"organization_id": study.organization_id, "study_id": study.pk}
    stale = [planned for planned in batch if planned.unit.is_stale]
    per_unit = study.protocol.design.judgments_per_unit
    twins = {}
    for planned in stale:
        wanted = len(planned.seats) + len(planned.raised)
        same = {"case_id": planned.unit.case_id, "outputs": planned.unit.outputs}
        twins[planned.unit.pk] = {**owner, **same, "wanted": None if wanted == per_unit else wanted}
    insert_all(Unit, list(twins.values()))
    Slot.objects.filter(unit__in=list(twins), filled=False).update(filled=True, holder=None)
    Unit.objects.filter(pk__in=list(twins)).update(judged_again=True, review_free_at=None)
    with_own_count = [planned.unit.pk for planned in batch if planned.unit.wanted is not None]
    Unit.objects.filter(pk__in=with_own_count).update(wanted=F("wanted") + work.raised_by)

    slots = []
    for planned in batch:
        place = {**owner, "unit_id": planned.unit.pk, "position": planned.position}
        if twin := twins.get(planned.unit.pk):
            place |= {"unit_id": twin["id"], "position": planned.position + 1}
            # An open slot only moves to the new unit, so it is no further judgment.
            slots += [_slot_row(place, seat, is_replacement=seat.is_open) for seat in planned.seats]
        slots += [_slot_row(place, seat, is_replacement=False) for seat in planned.raised]
    insert_all(Slot, slots)

    is_last = len(batch) < _batch_size(study)
    left = 0 if is_last else max(1, work.slots - sum(len(planned.asked) for planned in batch))
    study.further_work = None if is_last else asdict(replace(work, after_unit=batch[-1].unit.pk, slots=left))
    set_plan(study, _counted_in(replace(study.plan, slots=study.plan.slots - work.slots + left), batch))


def _slot_row(place: dict[str, Any], seat: Seat, *, is_replacement: bool) -> dict[str, Any]:
    return {**place, "order": seat.order, "block": seat.block, "is_replacement": is_replacement}


def _counted_in(plan: Plan, batch: Sequence[UnitWork]) -> Plan:
    """Returns the plan with this work. Its `units` stay, as an item that is judged again is still one item."""
    by_system, by_block, new_units, most = Counter[str](), Counter[int](), Counter[int](), Counter[int]()
    for planned in batch:
        if planned.unit.is_referred:  # They are beyond the plan.
            continue
        by_system.update(dict.fromkeys(planned.systems, len(planned.asked)))
        by_block.update(seat.block for seat in planned.asked)
        in_blocks = Counter(seat.block for seat in planned.seats + planned.raised)
        known = set() if planned.unit.is_stale else {seat.block for seat in planned.seats}
        new_units.update(in_blocks.keys() - known)
        most |= in_blocks
    balance = [replace(share, judgments=share.judgments + by_system[share.system]) for share in plan.balance]
    blocks = [
        replace(
            block,
            units=block.units + new_units[block.block],
            judgments=block.judgments + by_block[block.block],
            raters=max(block.raters, most[block.block]),
        )
        for block in plan.blocks
    ]
    return replace(plan, slots=plan.slots + by_block.total(), balance=balance, blocks=blocks)
