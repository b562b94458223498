"""One rater across an organization's studies: qualifications, quality, hours and pay."""

import uuid
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.utils import timezone

from analytics.results.from_ratings import VERSION
from analytics.stored.rater_summaries import Quality
from analytics.workforce.pool import Profile, profiles
from raters.models import Credential, Rater
from raters.pay import ledger
from raters.pay.statements import Statement
from raters.work.exams import attempts_with_standing
from studies.enrollment.paying import statements_for
from studies.models import Participant
from studies.work.cost import hourly


@dataclass(frozen=True)
class Qualification:
    id: uuid.UUID
    study: uuid.UUID
    title: str
    hits: int
    items: int
    status: str
    finished_at: datetime
    expires_at: datetime


@dataclass(frozen=True)
class Part:
    study: uuid.UUID
    title: str
    running: bool
    stage: str
    tasks: int
    skipped: int
    active_seconds: int
    hourly: Decimal | None
    currency: str | None
    earned: Decimal | None
    statement: Statement | None  # It lists payouts, so a viewer gets none.
    quality: Quality | None


@dataclass(frozen=True)
class Verified:
    name: str
    verified_by: str
    verified_at: datetime


@dataclass(frozen=True)
class History:
    profile: Profile
    credentials: list[Verified]
    exams: list[Qualification]
    studies: list[Part]


def history_of(rater: Rater, *, reveal: bool) -> History:
    participants = list(Participant.objects.filter(rater=rater).select_related("study").order_by("-pk"))
    statements = {participant.pk: statement for participant, statement in statements_for(rater)}
    titles = {participant.study_id: participant.study.title for participant in participants}
    stored = rater.summaries.filter(study__results__version=VERSION).values_list("study", "quality")
    qualities = {pk: Quality.model_validate(document) for pk, document in stored}
    parts = []
    for participant in participants:
        study, pay, statement = participant.study, participant.study.protocol.pay, statements.get(participant.pk)
        active_ms = participant.active_ms
        part = Part(
            study=study.pk,
            title=study.title,
            running=study.is_running,
            stage=participant.status,
            tasks=participant.worked,
            skipped=participant.skipped,
            active_seconds=round(active_ms / 1000),
            hourly=hourly(pay, participant.total + ledger.shortfall(participant, pay), active_ms) if pay else None,
            currency=pay.currency if pay else None,
            earned=statement.total if statement else None,
            statement=statement if reveal else None,
            quality=qualities.get(study.pk),
        )
        parts.append(part)
    exams = []
    for exam, status in attempts_with_standing(rater, timezone.now()):
        title = titles[exam.study_id]
        exams.append(
            Qualification(
                exam.pk, exam.study_id, title, exam.hits, exam.items, status, exam.finished_at, exam.expires_at
            )
        )
    credentials = [
        Verified(row.name, row.verified_by, row.verified_at) for row in Credential.objects.filter(rater=rater)
    ]
    [profile] = profiles([rater], reveal=reveal)
    return History(profile, credentials, exams, parts)
