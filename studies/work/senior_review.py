"""A sample of each batch is judged again, blind, by a rater who is a reviewer. Callers hold the rater's lock."""

from datetime import datetime

from django.db.models import Exists, OuterRef, QuerySet

from raters.work import breaks
from studies.design.checks import is_sampled
from studies.models import Judgment, Participant, Purpose, Slot, Task, Unit
from studies.models.work import NEVER_LEASED

Review = Judgment.Review


def waiting_for(participant: Participant) -> QuerySet[Unit]:
    """Includes leased units. A reviewer who has a block sees only its units, or their own work would suffer."""
    if not participant.rater.is_reviewer:
        return Unit.objects.none()
    judged = participant.rater.judgments.filter(unit=OuterRef("pk"))
    units = Unit.objects.filter(~Exists(judged), study_id=participant.study_id, review_free_at__isnull=False)
    if participant.block and len(participant.study.plan.blocks) > 1:
        return units.filter(Exists(Slot.objects.filter(unit=OuterRef("pk"), block=participant.block)))
    return units


def next_unit(participant: Participant, now: datetime, *, finished_only: bool) -> Unit | None:
    """While they have slots to fill, they review only finished units. They may be needed for the others' slots."""
    if not participant.rater.is_reviewer or participant.has_had_their_share:
        return None
    free = waiting_for(participant).filter(review_free_at__lte=now)
    if finished_only:
        free = free.filter(~Exists(Slot.objects.filter(unit=OuterRef("pk"), filled=False)))
    return free.select_for_update(skip_locked=True, no_key=True).order_by("review_free_at", "pk").first()


def lease(unit: Unit, participant: Participant, until: datetime) -> None:
    Unit.objects.filter(pk=unit.pk).update(review_free_at=until, reviewer=participant)


def note_answer(task: Task, *, usable: bool) -> str:
    """Returns the answer's part in review, if any. A reviewer's own work on a unit serves as its review."""
    participant, rater = task.participant, task.participant.rater
    protocol = participant.study.protocol
    if not (protocol.review_rate and task.looks_like_work):
        return ""
    if rater.is_reviewer or task.purpose == Purpose.REVIEW:
        unit = Unit.objects.filter(pk=task.unit_id or 0)
        if usable and task.purpose in (Purpose.WORK, Purpose.REVIEW):
            unit.update(review_free_at=None, reviewed=True)
            return Review.SENIOR
        if task.purpose == Purpose.REVIEW:
            unit.filter(reviewer=participant, review_free_at__isnull=False).update(review_free_at=NEVER_LEASED)
        return ""
    size, _ = breaks.batch_rule(rater, protocol.breaks)
    # A place that falls on a check passes to the next piece of work.
    if is_sampled(participant.seed, rater.batch, rater.batch_answers, size, protocol.review_rate):
        participant.samples_owed += 1
    if not (participant.samples_owed and usable and task.purpose == Purpose.WORK):
        return ""
    participant.samples_owed -= 1
    unreviewed = Unit.objects.filter(pk=task.unit_id or 0, reviewed=False, withdrawn=False, review_free_at=None)
    unreviewed.update(review_free_at=NEVER_LEASED)
    return Review.SAMPLED
