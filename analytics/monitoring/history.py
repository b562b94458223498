"""One rater across an organization's studies: qualifications, quality, hours and pay."""

import uuid
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import SerializationInfo, SerializerFunctionWrapHandler, model_serializer

from analytics.models import Results
from analytics.results.from_ratings import VERSION
from analytics.results.study.answers import LIVE
from analytics.results.types.agreement import RaterEstimate
from analytics.results.types.base import Estimate
from analytics.results.types.document import LiveResults
from analytics.results.types.raters import RaterQuality, Timing
from analytics.stats.drift import Drift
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


class Quality(RaterQuality):
    """A rater's entry in a study's latest results. It holds no label and no system, so a seal does not hide it."""

    rater: str
    gold_accuracy: Estimate
    exam_accuracy: Estimate
    timing: Timing
    drift: Drift | None
    agreement: RaterEstimate | None  # With the others, on the primary criterion.

    @model_serializer(mode="wrap")
    def _serialize(self, handler: SerializerFunctionWrapHandler, info: SerializationInfo):  # type: ignore[no-untyped-def]  # noqa: ANN202
        """Leaves out the keys that the results leave out, also when it is a part of a history."""
        # It has no return type, which would replace the model's schema.
        return handler(self) if info.exclude_defaults else self.as_json()

    def rates(self) -> list[tuple[str, Estimate]]:
        """Lists the rates that rest on something, with their names."""
        rates = [
            (_("Right in the exam"), self.exam_accuracy),
            (_("Right on hidden gold"), self.gold_accuracy),
            (_("Agrees with themselves"), self.repeat_agreement),
            (_("Agrees with the reviewer"), self.review_agreement),
            (_("Agrees with the others"), self.agreement),
            (_("Picks the first response"), self.first_position_rate),
        ]
        return [(name, rate) for name, rate in rates if rate and rate.n]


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
    stored = Results.objects.filter(study__in=titles, version=VERSION).values_list("study", f"documents__{LIVE}")
    qualities = {pk: _quality_in(LiveResults.model_validate(document), rater.pseudonym) for pk, document in stored}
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
    for exam in ExamAttempt.objects.filter(rater=rater).order_by("-finished_at", "-number"):
        title, status = titles[exam.study_id], standing_of(exam, timezone.now())
        exams.append(
            Qualification(
                exam.pk, exam.study_id, title, exam.hits, exam.items, status, exam.finished_at, exam.expires_at
            )
        )
    credentials = [
        Verified(row.name, row.verified_by, row.verified_at) for row in Credential.objects.filter(rater=rater)
    ]
    profile = profile_of(rater, participants, [credential.name for credential in credentials], reveal=reveal)
    return History(profile, credentials, exams, parts)


def _quality_in(results: LiveResults, pseudonym: str) -> Quality | None:
    entry = next((entry for entry in results.raters if entry.rater == pseudonym), None)
    if entry is None:
        return None
    primary = results.compared.get(results.study.primary)
    by_rater = primary.agreement.by_rater if primary else []
    agreement = next((estimate for estimate in by_rater if estimate.rater == pseudonym), None)
    return Quality(**{name: value for name, value in entry if name != "counts"}, agreement=agreement)
