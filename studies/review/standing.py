"""Pausing a rater, revoking a qualification, and undoing any decision against them."""

import uuid
from datetime import datetime

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework.generics import get_object_or_404

from juryroom.core.errors import Conflict
from juryroom.core.messages import Text
from raters.models import ExamAttempt, Sanction
from raters.pool import people
from raters.work import exams, sanctions
from studies.enrollment.names import scrub_for_rater
from studies.models import Participant, Study
from studies.models.value_words import value_in_words
from studies.review import exclusions, reinstating
from studies.work import assignment, gold_tasks, participants, places
from studies.work.locking import change_study

MOST_RETRAININGS = 2
Stage = Participant.Stage


def sanction_or_404(sanction_id: uuid.UUID | str) -> Sanction:
    return get_object_or_404(Sanction.objects.select_related("rater"), pk=sanction_id)


def can_be_paused(participant: Participant) -> bool:
    working = participant.stage == Stage.WORK and not (participant.pause_id or participant.exclusion_id)
    return working and participant.study.is_running


@transaction.atomic
def pause(participant: Participant, reason: Text, *, actor: str) -> Sanction:
    """Gives the rater no task until they have retrained, or the pause is lifted. Their answers so far stay."""
    participant = participants.lock(participant)
    study = participant.study
    if not can_be_paused(participant):
        raise Conflict(
            _("Only a rater at work in a running study can be paused, and this one is {status}.").format(
                status=value_in_words(participant.status)
            )
        )
    participants.put_down(participant)
    participant.pause = sanction = sanctions.impose(
        participant.rater,
        Sanction.Kind.PAUSE,
        scrub_for_rater(study, participant.rater, reason),
        study_id=study.pk,
        rubric_hash=participant.qualified_rubric,
        actor=actor,
    )
    participant.save()
    return sanction


def can_retrain(participant: Participant) -> bool:
    study, plan = participant.study, participant.study.plan
    if participant.status == "unexamined":
        return study.is_open and assignment.work_remains(participant)
    if not (participant.status == "paused" and study.is_open and (plan.training_gold or plan.exam_gold)):
        return False
    retrained = Sanction.objects.filter(rater=participant.rater, study_id=study.pk, retrained_at__isnull=False)
    return retrained.filter(lifted_at=None).count() < MOST_RETRAININGS and assignment.work_remains(participant)


@transaction.atomic
def retrain(participant: Participant, now: datetime) -> None:
    if can_retrain(participant := participants.lock(participant)):
        if participant.status == "unexamined":
            gold_tasks.offer_skipped(participant, now)
        else:
            gold_tasks.start_training(participant, now)
        participant.save()


@transaction.atomic
def revoke_qualification(qualification: ExamAttempt, reason: str, *, actor: str) -> Sanction:
    """Revokes a pass. Wherever the rater works under it, they are examined again before their next task."""
    rater, study = people.lock_rater(qualification.rater_id), Study.objects.get(pk=qualification.study_id)
    qualification.refresh_from_db()
    if (status := qualification.status(timezone.now())) != "valid":
        raise Conflict(_("This qualification is not valid: it is {status}.").format(status=value_in_words(status)))
    qualification.revocation = sanction = sanctions.impose(
        rater,
        Sanction.Kind.REVOCATION,
        scrub_for_rater(study, rater, reason),
        study_id=study.pk,
        rubric_hash=qualification.rubric_hash,
        actor=actor,
    )
    qualification.save()
    return sanction


@transaction.atomic
def lift(sanction: Sanction, reason: Text, now: datetime, *, actor: str) -> None:
    """Restores what was lost: their work, their place, their qualification and their answers."""
    participant = participants.lock(Participant.objects.get(study=sanction.study_id, rater=sanction.rater_id))
    study = participant.study
    sanction.refresh_from_db()
    sanctions.lift(sanction, scrub_for_rater(study, participant.rater, reason), actor=actor)
    if sanction.kind == Sanction.Kind.REVOCATION:
        ExamAttempt.objects.filter(revocation=sanction).update(revocation=None)
    if participant.pause_id == sanction.pk:
        _readmit(participant, now)
    if participant.exclusion_id == sanction.pk:
        participant.exclusion = None
    if sanction.kind in (Sanction.Kind.EXCLUSION, Sanction.Kind.ANSWERS):
        exclusions.restore(study, sanction, actor=actor)
    reinstating.reinstate(participant, actor=actor)
    if not participant.has_left:
        places.hold(study, participant.invitation, now)
    participant.save()
    _requalify(sanction, now)


@transaction.atomic
def reinstate_case(study: Study, case: str, reason: str, now: datetime, *, actor: str) -> int:
    """Lifts the exclusions that concern only this case. Returns how many judgments came back."""
    work = exclusions.work_on_case(study, case, actor)
    people.lock_pool(study.organization_id)
    exclusions.lock_raters_of_case(study, case)  # All raters are locked before the study is.
    of_later_judgments = study.excluded_cases.filter(case__key=case)
    decisions, counting = list(exclusions.decisions_within(work).order_by("rater")), work.not_excluded().count()
    if not (decisions or of_later_judgments.exists()):
        raise Conflict(_("No exclusion concerns only this case. Lift a wider one on its rater’s page."))
    if of_later_judgments.exists():
        with change_study(study, "study.reinstate_case", actor=actor, case=case):
            of_later_judgments.delete()
    for decision in decisions:
        lift(decision, reason, now, actor=actor)
    return work.not_excluded().count() - counting


@transaction.atomic
def refuse_appeal(sanction: Sanction, reason: str, *, actor: str) -> None:
    rater, study = people.lock_rater(sanction.rater_id), Study.objects.get(pk=sanction.study_id)
    sanctions.refuse_appeal(sanction, scrub_for_rater(study, rater, reason), actor=actor)


def _requalify(sanction: Sanction, now: datetime) -> None:
    """Readmits the rater to each study where the sanction had sent them back to training."""
    restored = exams.qualifications(now).filter(rater=sanction.rater_id, rubric_hash=sanction.rubric_hash)
    for participant in map(participants.lock, Participant.objects.filter(qualification__in=restored, pause=None)):
        _readmit(participant, now)
        participant.save()


def _readmit(participant: Participant, now: datetime) -> None:
    """Puts the rater back to work, whatever became of the exam that they were sent back to."""
    if participant.stage not in (Stage.WORK, Stage.FINISHED):
        participants.put_down(participant)
        gold_tasks.admit(participant, None, now)
        participant.feedback_on = None
    participant.pause = None
