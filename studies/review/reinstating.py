"""Making an answer count that was on screen when a decision against its rater landed, once that is lifted."""

from django.db.models import Exists, OuterRef, QuerySet

from raters.models import Sanction
from studies.models import Judgment, Participant, Purpose, Reinstatement, Slot
from studies.work import assignment
from studies.work.locking import change_study


def reinstate(participant: Participant, *, actor: str) -> None:
    """Makes a rater's held-back answers count. The caller holds the rater's lock, and saves the participant."""
    _reopen_batch(participant)
    answers = [answer for answer in _held_back_answers(participant) if _is_within_their_share(participant, answer)]
    if not answers:
        return
    with change_study(participant.study, "study.reinstate", actor=actor, rater=str(participant.rater)) as study:
        for answer in answers:
            slot = None
            if answer.purpose == Purpose.WORK:
                if (slot := _open_slot_for(answer)) is None:
                    continue  # Someone else has answered in its place, and their answer stands.
                if not assignment.settle(slot, participant, abstained=answer.state != "answered"):
                    slot = None
            Reinstatement.objects.create(
                organization_id=study.organization_id, study=study, judgment=answer, slot=slot, author=actor
            )


def _reopen_batch(participant: Participant) -> None:
    """Clears a batch's exclusion once it is lifted, so that an answer that is still on screen counts."""
    standing = participant.study.exclusions.filter(sanction__lifted_at=None)
    if not standing.filter(judgment__rater=participant.rater, judgment__batch=participant.excluded_batch).exists():
        participant.excluded_batch = None


def _held_back_answers(participant: Participant) -> QuerySet[Judgment]:
    """Returns the rater's surplus answers whose sanctions have all been lifted. They were paid when they came."""
    study = participant.study
    landed = Sanction.objects.filter(
        rater=participant.rater,
        study_id=study.pk,
        created_at__gte=OuterRef("started_at"),
        created_at__lte=OuterRef("submitted_at"),
    ).exclude(kind=Sanction.Kind.REVOCATION)
    surplus = study.judgments.final().filter(rater=participant.rater, surplus=True, reinstatement=None)
    if study.closed_at:
        surplus = surplus.filter(submitted_at__lt=study.closed_at)
    # A review that did not count went back to the reviewers' queue.
    surplus = surplus.exclude(purpose=Purpose.REVIEW)
    return surplus.filter(Exists(landed), ~Exists(landed.filter(lifted_at=None))).not_excluded().order_by("pk")


def _is_within_their_share(participant: Participant, answer: Judgment) -> bool:
    most = participant.study.protocol.design.max_per_rater
    earlier = participant.study.judgments.final().filter(rater=participant.rater, pk__lt=answer.pk)
    return most is None or earlier.filter(batch__isnull=False).exclude(state="skipped").count() < most


def _open_slot_for(answer: Judgment) -> Slot | None:
    """Returns an open slot with the order shown, which keeps the unit counterbalanced. Unheld ones come first."""
    slots = Slot.objects.filter(unit=answer.unit, block=answer.block, filled=False).select_for_update(no_key=True)
    return next((slot for slot in slots.order_by("free_at", "pk") if slot.order == answer.order), None)
