"""One rater across an organization's studies: qualifications, quality, hours and pay."""

import uuid
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.utils import timezone

from analytics.models import Results
from analytics.results.from_ratings import VERSION
from analytics.results.study.answers import LIVE
from analytics.results.types.document import LiveResults
from raters.models import Credential, ExamAttempt, Rater
from raters.pay import ledger
from raters.pay.statements import Statement
from raters.work.exams import standing_of
from studies.enrollment.paying import statements_for
from studies.enrollment.pool_list import Profile, profile_of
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
    quality: dict[str, Any] | None  # Their entry in the study's latest results.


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
    own = list(Participant.objects.filter(rater=rater).select_related("study").order_by("-pk"))
    statements, titles = (
        {one.pk: statement for one, statement in statements_for(rater)},
        {one.study_id: one.study.title for one in own},
    )
    stored = Results.objects.filter(study__in=titles, version=VERSION).values_list("study", f"documents__{LIVE}")
    documents = {study_id: LiveResults.model_validate(document).as_legacy() for study_id, document in stored}
    parts = []
    for one in own:
        pay, statement = one.study.protocol.pay, statements.get(one.pk)
        parts.append(
            Part(
                one.study_id,
                one.study.title,
                one.study.is_running,
                one.status,
                one.worked,
                one.skipped,
                round(one.active_ms / 1000),
                hourly(pay, one.total + ledger.shortfall(one, pay), one.active_ms) if pay else None,
                pay.currency if pay else None,
                statement.total if statement else None,
                statement if reveal else None,
                _quality(documents.get(one.study_id), rater.pseudonym),
            )
        )
    exams = [
        Qualification(
            one.pk,
            one.study_id,
            titles[one.study_id],
            one.hits,
            one.items,
            standing_of(one, timezone.now()),
            one.finished_at,
            one.expires_at,
        )
        for one in ExamAttempt.objects.filter(rater=rater).order_by("-finished_at", "-number")
    ]
    credentials = [
        Verified(one.name, one.verified_by, one.verified_at) for one in Credential.objects.filter(rater=rater)
    ]
    return History(profile_of(rater, own, [one.name for one in credentials], reveal=reveal), credentials, exams, parts)


def _quality(document: dict[str, Any] | None, pseudonym: str) -> dict[str, Any] | None:
    """It holds no label and no system, so a seal does not hide it."""
    entry = next((one for one in document["raters"] if one["rater"] == pseudonym), None) if document else None
    if not (document and entry):
        return None
    by_rater = document["criteria"][document["study"]["primary"]]["agreement"].get("by_rater", [])
    shared = next((one for one in by_rater if one["rater"] == pseudonym), None)
    return {name: value for name, value in entry.items() if name != "counts"} | {"agreement": shared}
