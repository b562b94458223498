"""Taking back the last answer. It stands until a new one is sent, so a unit never lacks a judgment that it had.

Nothing that a rater can see here depends on the task's purpose, or undo would tell hidden gold from work.
"""

import uuid
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F

from studies.models import Exclusion, Judgment, Participant, Purpose, Slot, Supersession, Task, Unit
from studies.work import assignment, participants

# A rule that would act on an answer waits this long, in case it was a slip.
TIME_TO_NOTICE = timedelta(seconds=10)


def can_take_back(participant: Participant) -> bool:
    """The participant must come with their rater, since an answer in any study ends the chance."""
    is_latest = participant.last_answer_at == participant.rater.last_answer_at
    is_asked_the_same = participant.rubric_hash == participant.study.rubric_hash and participant.study.is_running
    return bool(participant.last_task) and is_latest and is_asked_the_same and participant.is_active


@transaction.atomic
def take_back(participant: Participant, task_id: uuid.UUID, now: datetime) -> bool:
    """Shows the item of the answered task again. Returns False if it is too late for that."""
    participant = participants.lock(participant)
    if participant.last_task != task_id or not can_take_back(participant):
        return False
    if participant.taken_back is None:
        task = Task.objects.get(pk=task_id)
        task.pk, task.state, task.served_at = uuid.uuid4(), Task.State.TAKEN_BACK, now
        task.leased_until = now + timedelta(minutes=participant.study.protocol.design.lease_minutes)
        task.save(force_insert=True)
        participant.taken_back = task.pk
        participant.save(update_fields=["taken_back"])
    return True


@transaction.atomic
def keep_answer(participant: Participant, task_id: uuid.UUID) -> None:
    """Leaves the earlier answer as it is, after all."""
    participant = participants.lock(participant)
    if participant.taken_back == task_id:
        participant.taken_back = None
        participant.save(update_fields=["taken_back"])


def task_taken_back(participant: Participant) -> Task | None:
    if participant.taken_back and can_take_back(participant):
        return Task.objects.get(pk=participant.taken_back)
    return None


def answer_that_may_change(participant: Participant, now: datetime) -> int | None:
    """Returns the id of their last answer, while it is very new or they are answering it again."""
    if not can_take_back(participant):
        return None
    assert participant.last_answer_at
    task = task_taken_back(participant)
    if now < (task.leased_until if task else participant.last_answer_at + TIME_TO_NOTICE):
        return last_answer(participant).pk
    return None


def last_answer(participant: Participant) -> Judgment:
    return Judgment.objects.with_standing().with_slots().get(task=participant.last_task)


def was_paid_as_a_task(judgment: Judgment) -> bool:
    """Says whether this answer, or one that it supersedes, earned the pay for a task."""
    while judgment.state != "answered":
        if (link := Supersession.objects.filter(later=judgment).select_related("earlier").first()) is None:
            return False
        judgment = link.earlier
    return True


def move_slot(task: Task, earlier: Judgment, now: datetime, *, abstained: bool) -> tuple[int | None, bool]:
    """Returns the id of the slot that the new answer fills, and whether the answer is surplus."""
    is_surplus, slot_id = earlier.is_surplus, earlier.filled_slot  # type: ignore[attr-defined]
    if is_surplus or task.purpose != Purpose.WORK:
        return None, is_surplus
    if slot_id is None:
        return (None, False) if abstained else _fill_after_abstaining(task, now)
    if abstained and not earlier.is_excluded and assignment.pass_on(task.unit_id):  # type: ignore[attr-defined]
        # The first row keeps its slot for good, so another rater gets a slot of the same kind.
        slot = Slot.objects.get(pk=slot_id)
        alike = ("organization_id", "study_id", "unit_id", "position", "order", "block")
        Slot.objects.create(**{name: getattr(slot, name) for name in alike}, is_replacement=True)
        return None, False
    return slot_id, False


def supersede(earlier: Judgment, later: Judgment, slot_id: int | None) -> None:
    """Links the two. A decision that leaves the earlier answer out of the results holds for the later one too."""
    Supersession.objects.create(organization_id=later.organization_id, earlier=earlier, later=later, slot_id=slot_id)
    for exclusion in Exclusion.objects.filter(judgment=earlier):
        exclusion.pk, exclusion.judgment = None, later
        exclusion.save(force_insert=True)


def _fill_after_abstaining(task: Task, now: datetime) -> tuple[int | None, bool]:
    """Their abstention gave the slot back, and another rater may have it by now."""
    participant, slots = task.participant, Slot.objects.filter(unit=task.unit_id)
    free = slots.filter(block=participant.block or 1, filled=False, free_at__lte=now).select_for_update(no_key=True)
    slot = next((slot for slot in free.order_by("-pk") if slot.order == task.order), None)
    if slot is None:
        return None, True
    Unit.objects.filter(pk=slot.unit_id, passed_on__gt=0).update(passed_on=F("passed_on") - 1)
    # If they had filled a slot before they abstained, that is theirs again, and its replacement is not wanted.
    own = slots.filter(holder=participant, filled=True).first()
    slots.filter(pk=slot.pk).update(holder=None if own else participant, filled=True)
    return (own or slot).pk, False
