"""Each rater in the pool, with their qualifications, quality, pace, hours and pay in all studies together."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.db.models import Count, F, FloatField, OuterRef, QuerySet, Subquery, Sum
from django.db.models.functions import Cast, Coalesce, NullIf
from django.utils import timezone

from analytics.models import RaterSummary
from analytics.results.types.base import Estimate
from analytics.stats.estimate import rate
from juryroom.core.messages import Message
from raters.models import Credential, LedgerEntry, Rater, TeamMember
from raters.terms.money import major_units
from raters.work import exams, weekly_hours
from studies.enrollment.privacy import CONTACT
from studies.models import Participant
from studies.models.work import NEVER_LEASED

PUBLIC = (
    *("email_confirmed", "population", "languages", "is_reviewer", "weekly_hours"),
    *("active_at", "last_answer_at", "erasure_asked_at", "erased_at"),
)


@dataclass(frozen=True)
class Profile:
    rater: str
    name: str
    email: str
    paypal: str
    prolific_id: str
    email_confirmed: bool
    population: str
    languages: list[str]
    teams: list[str]
    credentials: list[str]
    qualifications: int  # The exam passes that hold today.
    is_reviewer: bool
    studies: int
    tasks: int
    gold_accuracy: Estimate  # On hidden gold, as of each study's latest results.
    seconds_per_task: float | None  # The mean of their medians in each study, weighted by their judgments.
    active_seconds: int
    seconds_this_week: int
    weekly_hours: float | None
    earned: dict[str, Decimal]  # By currency.
    active_at: datetime  # When they were last invited, or answered.
    last_answer_at: datetime | None
    erasure_asked_at: datetime | None
    erased_at: datetime | None


def _total(rows: QuerySet[Any], expression: Any) -> Subquery:
    return Subquery(rows.filter(rater=OuterRef("pk")).values("rater").annotate(total=expression).values("total"))


def with_sort_keys(raters: QuerySet[Rater]) -> QuerySet[Rater]:
    """Adds what a list sorts by. Only the one that it does sort by is worked out."""
    summaries, joined = RaterSummary.objects.all(), Participant.objects.all()
    accuracy = Cast(Sum("checks_right"), FloatField()) / NullIf(Sum("checks"), 0)
    pace = Sum(F("median_seconds") * F("judgments")) / NullIf(Sum("judgments"), 0)
    return raters.alias(
        sort_accuracy=Coalesce(_total(summaries, accuracy), -1.0),
        sort_pace=Coalesce(_total(summaries, pace), -1.0),
        sort_time=Coalesce(_total(joined, Sum("active_ms")), 0),
        sort_earned=Coalesce(_total(joined, Sum(F("earned") + F("topped_up") + F("extras"))), 0),
        sort_activity=Coalesce("last_answer_at", NEVER_LEASED),
    )


def profiles(raters: Iterable[Rater], *, reveal: bool) -> list[Profile]:
    """Only `reveal` gives contact details. It takes the same queries however many raters and studies there are."""
    raters, now = list(raters), timezone.now()
    joined = Participant.objects.filter(rater__in=raters).values_list("rater")
    work = {pk: sums for pk, *sums in joined.annotate(Count("pk"), Sum("worked"), Sum("active_ms"))}
    summaries = RaterSummary.objects.filter(rater__in=raters).values_list("rater")
    sums = (Sum("checks_right"), Sum("checks"), Sum("judgments"))
    quality = {pk: rest for pk, *rest in summaries.annotate(*sums, time=Sum(F("median_seconds") * F("judgments")))}
    teams = _listed(TeamMember.objects.filter(rater__in=raters).order_by("team__key"), "team__name")
    credentials = _listed(Credential.objects.filter(rater__in=raters).order_by("name"), "name")
    passes = Counter(exams.qualifications(now).filter(rater__in=raters).values_list("rater", flat=True))
    earned = _earned_by_currency(raters)
    rows = []
    for rater in raters:
        studies, tasks, milliseconds = work.get(rater.pk, (0, 0, 0))
        right, checks, judgments, seconds = quality.get(rater.pk, (0, 0, 0, 0))
        details: dict[str, Any] = {name: getattr(rater, name) for name in PUBLIC}
        details |= {name: getattr(rater, name) if reveal else "" for name in CONTACT}
        profile = Profile(
            rater=rater.pseudonym,
            teams=teams[rater.pk],
            credentials=credentials[rater.pk],
            qualifications=passes[rater.pk],
            studies=studies,
            tasks=tasks,
            gold_accuracy=Estimate.of(rate(right, checks, when_empty=Message("They have answered no hidden gold."))),
            seconds_per_task=round(seconds / judgments, 1) if judgments else None,
            active_seconds=round(milliseconds / 1000),
            seconds_this_week=round(weekly_hours.seconds_worked(rater, now)[0]),
            earned=earned[rater.pk],
            **details,
        )
        rows.append(profile)
    return rows


def _listed(rows: QuerySet[Any], column: str) -> dict[Any, list[str]]:
    by_rater = defaultdict(list)
    for rater_id, name in rows.values_list("rater", column):
        by_rater[rater_id].append(name)
    return by_rater


def _earned_by_currency(raters: list[Rater]) -> dict[Any, dict[str, Decimal]]:
    """Goes by the running totals, and reads one entry of each study's ledger for its currency."""
    entry = LedgerEntry.objects.filter(study_id=OuterRef("study")).order_by("pk")[:1]
    accounts = Participant.objects.filter(rater__in=raters).annotate(
        currency=Subquery(entry.values("currency")), exponent=Subquery(entry.values("exponent"))
    )
    earned: dict[Any, dict[str, Decimal]] = defaultdict(dict)
    total = Sum(F("earned") + F("topped_up") + F("extras"))
    for rater_id, currency, exponent, amount in accounts.values_list("rater", "currency", "exponent").annotate(
        sum=total
    ):
        if currency and amount:
            earned[rater_id][currency] = major_units(amount, exponent)
    return earned
