"""Pass marks, attempts and qualifications. `studies` shows the items and hands the score down."""

import uuid
from datetime import datetime

from raters.models import ExamAttempt, Rater
from raters.rules import Exam


def latest_attempt(rater: Rater, study_id: uuid.UUID) -> ExamAttempt | None:
    return ExamAttempt.objects.filter(rater=rater, study_id=study_id).order_by("number").last()


def record_attempt(
    rater: Rater, exam: Exam, hits: int, *, study_id: uuid.UUID, rubric_hash: str, now: datetime
) -> ExamAttempt:
    earlier = latest_attempt(rater, study_id)
    return ExamAttempt.objects.create(
        organization_id=rater.organization_id,
        rater=rater,
        study_id=study_id,
        rubric_hash=rubric_hash,
        number=earlier.number + 1 if earlier else 1,
        hits=hits,
        items=exam.items,
        passed=hits >= exam.hits_needed,
        finished_at=now,
    )


def attempts_left(attempt: ExamAttempt, exam: Exam) -> int:
    return exam.attempts - attempt.number
