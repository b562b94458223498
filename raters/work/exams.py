"""Pass marks, attempts and qualifications. `studies` shows the items and hands the score down."""

import uuid
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Exists, Max, OuterRef, QuerySet

from juryroom.core.database.prepared import PreparedQuery
from raters.models import ExamAttempt, Rater, Sanction
from raters.terms.rules import Exam


def attempts_in(rater: Rater, study_id: uuid.UUID) -> QuerySet[ExamAttempt]:
    return ExamAttempt.objects.filter(rater=rater, study_id=study_id).order_by("number")


def record_attempt(
    rater: Rater, exam: Exam, items: int, missed: Sequence[int], *, study_id: uuid.UUID, rubric_hash: str, now: datetime
) -> ExamAttempt:
    return ExamAttempt.objects.create(
        organization_id=rater.organization_id,
        rater=rater,
        study_id=study_id,
        rubric_hash=rubric_hash,
        number=attempts_in(rater, study_id).count() + 1,
        hits=items - len(missed),
        items=items,
        missed=list(missed),
        passed=items - len(missed) >= exam.needed_of(items),
        finished_at=now,
        expires_at=now + timedelta(days=exam.valid_days),
    )


def attempts_left(rater: Rater, study_id: uuid.UUID, exam: Exam) -> int:
    """Someone who has passed, and must qualify again, starts with a full set."""
    attempts = attempts_in(rater, study_id)
    last_pass = attempts.filter(passed=True).aggregate(number=Max("number", default=0))["number"]
    return exam.attempts - attempts.filter(number__gt=last_pass).count()


def standing_of(attempt: ExamAttempt, now: datetime) -> str:
    status = attempt.status(now)
    if status == "valid" and _first_blocking_sanction.first(attempt.rater_id, attempt.rubric_hash, attempt.finished_at):
        return "held back"
    return status


@PreparedQuery
def _first_blocking_sanction(
    rater_id: uuid.UUID, rubric_hash: str, since: datetime
) -> QuerySet[Sanction, tuple[uuid.UUID]]:
    return _blocking_sanctions(rater_id, rubric_hash, since).values_list("pk")[:1]


def qualifications(now: datetime) -> QuerySet[ExamAttempt]:
    """Returns the passed exams that are neither revoked, expired nor held back by a sanction."""
    sanctions = _blocking_sanctions(OuterRef("rater"), OuterRef("rubric_hash"), OuterRef("finished_at"))
    return ExamAttempt.objects.filter(~Exists(sanctions), passed=True, revocation=None, expires_at__gt=now)


def carries_over(attempt: ExamAttempt, rubric_hashes: Collection[str], exam: Exam, now: datetime) -> bool:
    """Says whether a qualification is on one of these rubrics, meets this study's pass mark and is recent enough."""
    is_recent = attempt.finished_at > now - timedelta(days=exam.valid_days)
    return attempt.rubric_hash in rubric_hashes and is_recent and attempt.hits >= exam.needed_of(attempt.items)


def carried_over(rater: Rater, rubric_hashes: Collection[str], exam: Exam, now: datetime) -> ExamAttempt | None:
    newest_first = qualifications(now).filter(rater=rater).order_by("-finished_at")
    return next((attempt for attempt in newest_first if carries_over(attempt, rubric_hashes, exam, now)), None)


def attempts_with_standing(rater: Rater, now: datetime) -> list[tuple[ExamAttempt, str]]:
    """Returns all of the rater's attempts, the newest first, each with what `standing_of` would say."""
    attempts = ExamAttempt.objects.filter(rater=rater).order_by("-finished_at", "-number")
    holds = Exists(qualifications(now).filter(pk=OuterRef("pk")))
    return [
        (attempt, "held back" if attempt.status(now) == "valid" and not attempt.holds else attempt.status(now))
        for attempt in attempts.annotate(holds=holds)
    ]


def forgive(rater: Rater, study_id: uuid.UUID, exam: Exam, item: int) -> list[ExamAttempt]:
    """Counts a faulty item as right for a rater who missed it. Returns the attempts that pass because of that."""
    rescued = []
    for attempt in attempts_in(rater, study_id):
        if item not in attempt.missed:
            continue
        attempt.missed.remove(item)
        attempt.hits += 1
        if not attempt.passed and attempt.hits >= exam.needed_of(attempt.items):
            attempt.passed = True
            rescued.append(attempt)
        attempt.save()
    return rescued


def _blocking_sanctions(rater: Any, rubric_hash: Any, since: Any) -> QuerySet[Sanction]:
    """Returns the pauses and exclusions that hold back earlier qualifications on their rubric, in every study."""
    standing = Sanction.objects.filter(rater=rater, rubric_hash=rubric_hash, lifted_at=None, retrained_at=None)
    return standing.filter(kind__in=(Sanction.Kind.PAUSE, Sanction.Kind.EXCLUSION), created_at__gte=since)
