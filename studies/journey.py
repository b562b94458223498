"""Where a rater stands, and what they get next: consent, training, exam, review, tasks, breaks, done."""

import random
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction

from raters import breaks
from raters.models import Consent, Invitation
from studies import assignment, budget, gold
from studies.consent import terms_of
from studies.models import Participant, Purpose, Reading, Study, Task

MAX_FEEDBACK_TIME = timedelta(minutes=10)


@dataclass(frozen=True)
class Step:
    name: str
    reason: str = ""
    task: Task | None = None
    rest: breaks.Rest | None = None
    participant: Participant | None = None


def find_participant(invitation: Invitation) -> Participant | None:
    participants = Participant.objects.select_related("study", "rater")
    return participants.filter(study_id=invitation.study_id, rater_id=invitation.rater_id).first()


def lock(participant: Participant) -> Participant:
    """A fresh copy. One rater's requests take turns, however many tabs or devices send them."""
    rows = Participant.objects.select_for_update(of=("self", "rater"), no_key=True)
    return rows.select_related("study", "rater").get(pk=participant.pk)


def step_before_joining(study: Study) -> Step:
    if study.is_open:
        return Step("done", "budget") if budget.is_spent(study) else Step("consent")
    return Step("stopped", "closed") if study.is_closed else Step("wait", "not_open" if study.is_draft else "paused")


@transaction.atomic
def join(
    invitation: Invitation, study: Study, now: datetime, member: str = "", readings: Mapping[str, str] | None = None
) -> Participant:
    """`readings` say how a pilot's rater understands each criterion."""
    who: dict[str, Any] = {"organization_id": study.organization_id, "rater": invitation.rater}
    start = {"member": member, "rubric_hash": study.rubric_hash}
    participant, created = Participant.objects.get_or_create(**who, study=study, defaults=start)
    if created:
        Consent.objects.create(**who, study_id=study.pk, terms=terms_of(study), given_at=now)
        Reading.objects.bulk_create(
            Reading(organization_id=study.organization_id, participant=participant, criterion=key, text=text)
            for key, text in (readings or {}).items()
        )
        gold.start_training(participant)
        participant.save()
    return participant


@transaction.atomic
def finish_review(participant: Participant, task_id: uuid.UUID, now: datetime) -> None:
    """Naming the task keeps a form that is sent again from skipping later feedback."""
    participant = lock(participant)
    if participant.feedback_on == task_id:
        reading = now - (participant.rater.last_answer_at or now)
        participant.active_seconds += max(timedelta(), min(reading, MAX_FEEDBACK_TIME)).total_seconds()
        participant.feedback_on = None
        participant.save()


@transaction.atomic
def current_step(participant: Participant, now: datetime) -> Step:
    """Leases a task if the rater may have one and holds none."""
    participant = lock(participant)
    step, rubric_hash = _decide(participant, now), participant.study.rubric_hash
    if step.task and step.task.rubric_hash != rubric_hash:
        step.task.rubric_hash = rubric_hash
        step.task.save(update_fields=["rubric_hash"])
    if step.reason == "finished" and participant.member:  # They may now see the results, so this is final.
        Participant.objects.filter(pk=participant.pk).update(stage=Participant.Stage.FINISHED)
    return replace(step, participant=participant)


def dismiss(participant: Participant, stage: Participant.Stage) -> Participant:
    """They get no further task. An answer that is on its way will be paid, and stored as surplus."""
    participant = lock(participant)
    if task := open_task(participant):
        assignment.release(task)
    if participant.is_active or stage == Participant.Stage.EXCLUDED:
        participant.stage, participant.reserved_until, participant.feedback_on = stage, None, None
        participant.save()
    return participant


def showing(task: Task) -> Step:
    """Hidden gold and work are the same step."""
    return Step("task" if task.looks_like_work else task.purpose, task=task)


def open_task(participant: Participant) -> Task | None:
    return Task.objects.filter(rater_id=participant.rater_id, state=Task.State.OPEN).first()


def _decide(participant: Participant, now: datetime) -> Step:
    if participant.feedback_on:
        return Step("review")
    if participant.stage == Participant.Stage.FAILED:
        return Step("stopped", "exam")
    if participant.study.is_closed:
        return Step("done", "closed")
    if not participant.is_active:
        return Step("stopped", "excluded") if participant.stage == Participant.Stage.EXCLUDED else Step("done", "left")
    if not participant.study.is_open:
        return Step("wait", "paused") if assignment.work_remains(participant) else Step("done", "finished")
    task = open_task(participant)
    if task and task.leased_until > now:
        return showing(task)
    if hold := _hold(participant, now):
        if task and task.slot_id:
            assignment.release(task)
        return hold if assignment.work_remains(participant) else Step("done", "finished")
    if task and _renew(task, participant, now):
        return showing(task)
    if participant.stage == Participant.Stage.WORK:
        return _next_work(participant, now)
    if not participant.answered and not assignment.work_remains(participant):
        return Step("done", "finished")  # Spares a latecomer an exam that leads nowhere.
    gold_id, order = participant.queue[0]
    return _serve(participant, now, purpose=participant.stage, gold_id=gold_id, order=order)


def _hold(participant: Participant, now: datetime) -> Step | None:
    """What keeps this rater from any new lease."""
    room = budget.room_for_a_task(participant, now)
    if room == "spent":
        return Step("done", "budget")
    if rest := breaks.rest_due(participant.rater, participant.study.protocol.breaks, now):
        return Step("break", rest=rest)
    return Step("wait", "leased") if room == "reserved" else None


def _next_work(participant: Participant, now: datetime) -> Step:
    # Gold too waits for a free slot. Otherwise a task that came after the last of the work would be known as gold.
    slot = assignment.next_free_slot(participant, now)
    if slot is None:
        return Step("wait", "leased") if assignment.work_remains(participant) else Step("done", "finished")
    participant.active_seconds += breaks.start_batch_if_due(participant.rater, participant.study.protocol.breaks)
    if item := gold.hidden_gold_due(participant):
        order = random.sample(range(len(item.outputs)), len(item.outputs))
        return _serve(participant, now, purpose=Purpose.HIDDEN_GOLD, gold_id=item.pk, order=order)
    assignment.lease(slot, participant, _lease_end(participant, now))
    return _serve(participant, now, purpose=Purpose.WORK, slot=slot, unit_id=slot.unit_id, order=slot.order)


def _serve(participant: Participant, now: datetime, **what: Any) -> Step:
    participant.reserved_until = _lease_end(participant, now)
    participant.save()
    task = Task.objects.create(
        organization_id=participant.organization_id,
        participant=participant,
        rater_id=participant.rater_id,
        rubric_hash=participant.study.rubric_hash,
        served_at=now,
        leased_until=participant.reserved_until,
        **what,
    )
    return showing(task)


def _renew(task: Task, participant: Participant, now: datetime) -> bool:
    until = _lease_end(participant, now)
    if not assignment.renew(task, until):
        assignment.release(task)
        return False
    task.leased_until = participant.reserved_until = until
    task.save(update_fields=["leased_until"])
    participant.save(update_fields=["reserved_until"])
    return True


def _lease_end(participant: Participant, now: datetime) -> datetime:
    return now + timedelta(minutes=participant.study.protocol.design.lease_minutes)
