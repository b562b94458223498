"""The one function that stores an answer, whatever the task's purpose."""

import uuid
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db import transaction

from raters import breaks, ledger
from studies import assignment, gold, journey
from studies.models import Judgment, Output, Participant, Rationale, Slot, Task
from studies.questions.base import Label
from studies.questions.labels import gold_names, is_abstention, recorded

# Raise it with any change to the task page that could sway an answer.
INTERFACE_REVISION = 1


@dataclass(frozen=True)
class Reason:
    text: str = ""
    quote: str = ""
    source: str = ""


@dataclass(frozen=True)
class Answers:
    labels: dict[str, Label]  # One that speaks of several outputs is a list, by place shown.
    reasons: dict[str, Reason] = field(default_factory=dict)
    unclear: list[str] = field(default_factory=list)

    @property
    def abstained(self) -> bool:
        return all(map(is_abstention, self.labels.values()))


@transaction.atomic
def submit(participant: Participant, task_id: uuid.UUID, answers: Answers, now: datetime) -> Judgment | None:
    """Writes the judgment and its ledger entry together. A task that is already answered changes nothing."""
    participant = journey.lock(participant)
    task = Task.objects.select_related("unit", "gold").get(pk=task_id, participant=participant)
    if task.state == Task.State.ANSWERED:
        return None
    task.participant = participant
    if task.state == Task.State.OPEN:
        participant.reserved_until = None
    slot, surplus = _take_slot(task, answers, now)
    Task.objects.filter(pk=task.pk).update(state=Task.State.ANSWERED)
    judgment = _record(task, answers, now, slot=slot, surplus=surplus)

    participant.answered += 1
    participant.rubric_hash = task.rubric_hash
    participant.worked += task.looks_like_work
    participant.active_seconds += judgment.seconds
    breaks.count_answer(participant.rater, judgment.seconds, now, in_batch=task.looks_like_work)
    _pay(participant, judgment, skipped=answers.abstained)
    if not task.looks_like_work and participant.is_active:
        gold.move_on(participant, task, now)
    participant.save()
    return judgment


def _take_slot(task: Task, answers: Answers, now: datetime) -> tuple[Slot | None, bool]:
    """Returns the slot that the answer fills, and whether the answer is surplus."""
    participant = task.participant
    if not (participant.study.is_running and participant.is_active):
        return None, task.looks_like_work
    if task.unit_id is None:
        return None, False
    if task.state == Task.State.RELEASED:
        # An old page may be sent while the rater holds the same unit anew, in the other order.
        newer = journey.open_task(participant)
        if newer and newer.unit_id == task.unit_id:
            assignment.release(newer)
            participant.reserved_until = None
    slot = None if assignment.has_had_their_share(participant) else assignment.reclaim(task, now)
    if slot is None:
        return None, True
    return (slot if assignment.settle(slot, participant, abstained=answers.abstained) else None), False


def _record(task: Task, answers: Answers, now: datetime, **standing: Any) -> Judgment:
    participant = task.participant
    study, rater = participant.study, participant.rater
    outputs = [task.unit.outputs[index] for index in task.order] if task.unit else []
    stored = Output.objects.filter(pk__in=outputs).values("pk", "system__name", "length")
    shown = sorted(stored, key=lambda output: outputs.index(str(output["pk"])))
    systems = [output["system__name"] for output in shown]
    labels = {key: recorded(label, systems or gold_names(task.order)) for key, label in answers.labels.items()}
    # Time that overlaps an earlier answer counts once, and the lease caps time spent away from the page.
    active = (now - max(task.served_at, rater.last_answer_at or task.served_at)).total_seconds()
    judgment = Judgment.objects.create(
        organization_id=study.organization_id,
        study=study,
        task=task,
        purpose=task.purpose,
        protocol_hash=study.protocol_hash,
        rubric_hash=task.rubric_hash,
        interface_revision=INTERFACE_REVISION,
        case_id=task.unit.case_id if task.unit else None,
        unit=task.unit,
        gold=task.gold,
        order=task.order,
        outputs=outputs,
        systems=systems,
        lengths=[output["length"] for output in shown],
        rater=rater,
        population=rater.population,
        group=rater.group or rater.population,
        block=participant.block or 1,
        qualification_id=participant.qualification_id,
        batch=rater.batch if task.looks_like_work else None,
        position=rater.batch_answers + 1 if task.looks_like_work else None,
        labels=labels,
        unclear=answers.unclear,
        state="abstained" if answers.abstained else "answered",
        hit=gold.is_hit(study.protocol, task.gold, labels, task.order) if task.gold else None,
        late=now > task.leased_until,
        started_at=task.served_at,
        submitted_at=now,
        seconds=round(max(0, min(active, study.protocol.design.lease_minutes * 60)), 3),
        **standing,
    )
    Rationale.objects.bulk_create(
        Rationale(organization_id=study.organization_id, judgment=judgment, criterion=key, **vars(reason))
        for key, reason in answers.reasons.items()
    )
    return judgment


def _pay(participant: Participant, judgment: Judgment, *, skipped: bool) -> None:
    if pay := participant.study.protocol.pay:
        entry = ledger.pay_for_judgment(
            participant.rater,
            pay,
            study_id=participant.study_id,
            judgment_id=judgment.pk,
            paid_before=participant.paid_tasks,
            skipped=skipped,
            now=judgment.submitted_at,
        )
        participant.paid_tasks += not skipped
        participant.earned += entry.minor_units
