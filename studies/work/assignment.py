"""Leasing, freeing and filling slots. Callers hold the rater's lock, inside a transaction."""

import random
from collections import Counter
from datetime import datetime
from typing import Any

from django.db.models import F, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import IsNull

from juryroom.core.database.prepared import Given, Prepared
from studies.models import Judgment, Participant, Purpose, Slot, Task, Unit
from studies.models.work import NEVER_LEASED
from studies.work import senior_review
from studies.work.locking import lock_study
from studies.work.slots import has_rounds_to_come

MAX_PASSED_ON = 2


def _owed(study: Any, rater: Any, block: Any) -> QuerySet[Slot]:
    # A plain subquery is looked up for each slot. As NOT EXISTS, the planner may read all that the rater has done.
    judged = Subquery(Judgment.objects.filter(rater=rater, unit=OuterRef("unit")).values("pk")[:1])
    owed = Slot.objects.filter(study=study, filled=False).filter(IsNull(judged, True))
    return owed if block is None else owed.filter(block=block)


def _walk(side: str, *, free: bool) -> Prepared[Slot]:
    def build() -> QuerySet[Slot]:
        slots = _owed(Given("study", "uuid"), Given("rater", "uuid"), Given("block"))
        if free:
            slots = slots.filter(free_at__lte=Given("now", "time")).select_for_update(skip_locked=True, no_key=True)
        return slots.filter(**{f"position__{side}": Given("cursor")}).order_by("position", "free_at", "pk")[:1]

    return Prepared[Slot](build)


_WALKS = {free: (_walk("gt", free=free), _walk("lte", free=free)) for free in (True, False)}
_lease = Prepared[Slot](
    lambda: Slot.objects.filter(pk=Given("pk")), {"holder": Given("holder"), "free_at": Given("until", "time")}
)
_fill = Prepared[Slot](
    lambda: Slot.objects.filter(pk=Given("pk"), holder=Given("holder"), filled=False), {"filled": True}
)


def owed_to(participant: Participant) -> QuerySet[Slot]:
    """Unfilled slots, leased or not, of the units in this rater's block that they have not answered."""
    return _owed(participant.study_id, participant.rater_id, participant.block)


def work_remains(participant: Participant) -> bool:
    if participant.has_had_their_share:
        return False
    has_slots = owed_to(participant).exists() if participant.block is None else _next_of(participant) is not None
    return has_slots or has_rounds_to_come(participant.study) or senior_review.waiting_for(participant).exists()


def next_free_slot(participant: Participant, now: datetime) -> Slot | None:
    """Locks the slot until the transaction ends, and passes over any that another claim has locked."""
    if participant.block is None:
        _take_a_place(participant, now)
    if participant.block is None or participant.has_had_their_share:
        return None
    return _next_of(participant, free_at=now)


def _take_a_place(participant: Participant, now: datetime) -> None:
    """In the emptiest block that has a free slot. It waits for the first task, so who fails the exam takes none."""
    plan = participant.study.plan
    if len(plan.blocks) == 1 and plan.most_work(participant.study.protocol) >= plan.most_units:
        participant.block = plan.blocks[0].block
        return
    study = lock_study(participant.study)  # Newcomers take turns, until each has written their block.
    working = Participant.objects.filter(study=study).filter(exclusion=None, has_left=False)
    raters, free = Counter(working.values_list("block", flat=True)), owed_to(participant).filter(free_at__lte=now)
    blocks = sorted(random.sample(study.plan.blocks, len(study.plan.blocks)), key=lambda one: raters[one.block])
    if block := next((one for one in blocks if free.filter(block=one.block).exists()), None):
        participant.block = block.block
        # Raters who cannot do it all start where the last will stop. Else the last units would have too few left.
        if (most := study.plan.most_work(study.protocol)) < block.units and not study.plan.looks:
            positions = Slot.objects.filter(study=study, block=block.block).values_list("position", flat=True)
            participant.cursor = (
                positions.order_by("position").distinct()[int(raters[block.block] * most) % block.units] - 1
            )


def _next_of(participant: Participant, free_at: datetime | None = None) -> Slot | None:
    """Everyone walks the units in one random order, so part-judged units come first.

    Going on from the rater's cursor keeps a claim from scanning all that they have done. Slots that were freed
    behind it are picked up on reaching the end. Within a unit an expired lease goes last, as its rater may return.
    A look waits for its round, so a study with looks always starts from the front.
    """
    ahead, behind = _WALKS[free_at is not None]
    whose = {"study": participant.study_id, "rater": participant.rater_id, "block": participant.block}
    where = {"cursor": 0 if participant.study.plan.looks else participant.cursor, "now": free_at}
    return ahead.first(**whose, **where) or behind.first(**whose, **where)


def lease(slot: Slot, participant: Participant, until: datetime) -> None:
    _lease.update(pk=slot.pk, holder=participant.pk, until=until)
    participant.cursor = slot.position


def renew(task: Task, until: datetime, now: datetime) -> bool:
    """False if what the task showed has gone to someone else."""
    if task.purpose == Purpose.REVIEW:
        theirs = Q(reviewer=task.participant_id, review_free_at__isnull=False) | Q(review_free_at__lte=now)
        return bool(
            Unit.objects.filter(theirs, pk=task.unit_id or 0).update(reviewer=task.participant_id, review_free_at=until)
        )
    if task.slot_id is None:
        return True
    slot = Slot.objects.filter(Q(holder=task.participant_id) | Q(free_at__lte=now), pk=task.slot_id, filled=False)
    return bool(slot.update(holder=task.participant_id, free_at=until))


def release(task: Task) -> None:
    if not Task.objects.filter(pk=task.pk, state=Task.State.OPEN).update(state=Task.State.RELEASED):
        return
    _held_for(task).update(holder=None, free_at=NEVER_LEASED)
    if task.purpose == Purpose.REVIEW:
        held = Unit.objects.filter(pk=task.unit_id or 0, reviewer=task.participant_id, review_free_at__isnull=False)
        held.update(review_free_at=NEVER_LEASED)


def fill_own(task: Task) -> bool:
    """The usual case, in one statement: False if the task's slot is no longer theirs."""
    return bool(_fill.update(pk=task.slot_id, holder=task.participant_id))


def reclaim(task: Task, now: datetime) -> Slot | None:
    """The slot that an answer may fill: its own or, for a late answer, a free one with the same display order."""
    if slot := _held_for(task).select_for_update(no_key=True).first():
        return slot
    free = owed_to(task.participant).filter(free_at__lte=now, unit=task.unit)
    return next((slot for slot in free.select_for_update(no_key=True).order_by("pk") if slot.order == task.order), None)


def settle(slot: Slot, participant: Participant, *, abstained: bool) -> bool:
    """Fills the slot, unless the rater abstained and the unit may still go to someone else."""
    may_pass_on = Unit.objects.filter(pk=slot.unit_id, passed_on__lt=MAX_PASSED_ON)
    if abstained and may_pass_on.update(passed_on=F("passed_on") + 1):
        Slot.objects.filter(pk=slot.pk).update(holder=None, free_at=NEVER_LEASED)
        return False
    Slot.objects.filter(pk=slot.pk).update(holder=participant, filled=True)
    return True


def _held_for(task: Task) -> QuerySet[Slot]:
    if task.slot_id is None:
        return Slot.objects.none()
    return Slot.objects.filter(pk=task.slot_id, holder_id=task.participant_id, filled=False)
