"""What a rater is told of their own work, and what they can say about their week."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal
from typing import Literal

from django.db import transaction
from django.db.models import QuerySet, Sum

from raters.models import Invitation, Payout, Rater
from raters.pay import ledger
from raters.pay.payouts import uncancelled_lines
from raters.pool import people
from raters.terms.money import major_units
from raters.work.weekly_hours import monday_of
from studies.models import Participant, Purpose

# The word on a rater's accuracy changes once a week, and goes by whole blocks of checks that are over a day old.
DELAY, CHECKS_IN_A_BLOCK, MOST_CHECKS = timedelta(days=1), 10, 50
Accuracy = Literal["very_good", "good", "low"]
VERY_GOOD, GOOD = 0.9, 0.75


@dataclass(frozen=True)
class Earned:
    currency: str
    total: Decimal  # With what the hourly floor will add.
    unpaid: Decimal


def earnings_of(joined: list[Participant]) -> list[Earned]:
    """Sums one rater's earnings in these studies, by currency."""
    paid_studies = {participant.study_id: participant for participant in joined if participant.study.protocol.pay}
    lines = uncancelled_lines().filter(rater__in={row.rater_id for row in joined}, payout__state=Payout.State.PAID)
    paid_out = dict(lines.values_list("study_id").annotate(Sum("minor_units")))
    totals, unpaid = Counter[tuple[str, int]](), Counter[tuple[str, int]]()
    for study_id, participant in paid_studies.items():
        pay = participant.study.protocol.pay
        assert pay
        earned = participant.total + ledger.shortfall(participant, pay)
        totals[pay.currency, pay.exponent] += earned
        unpaid[pay.currency, pay.exponent] += earned - paid_out.get(study_id, 0)
    return [
        Earned(currency, major_units(total, exponent), major_units(max(unpaid[currency, exponent], 0), exponent))
        for (currency, exponent), total in sorted(totals.items())
    ]


def accuracy_so_far(rater: Rater, seen: QuerySet[Invitation], now: datetime) -> Accuracy | None:
    """Says how they do on hidden gold, so late and so roughly that no single task can be told from it."""
    cutoff = datetime.combine(monday_of(now), time(), UTC) - DELAY
    checks = rater.judgments.final().filter(
        study__in=seen.values("study_id"), purpose=Purpose.HIDDEN_GOLD, gold__retirement=None, hit__isnull=False
    )
    hits = list(checks.filter(submitted_at__lt=cutoff).order_by("pk").values_list("hit", flat=True))
    recent = hits[: len(hits) - len(hits) % CHECKS_IN_A_BLOCK][-MOST_CHECKS:]
    if not recent:
        return None
    share = recent.count(True) / len(recent)
    if share >= VERY_GOOD:
        return "very_good"
    return "good" if share >= GOOD else "low"


@transaction.atomic
def save_preferences(rater: Rater, **preferences: object) -> None:
    """Takes `weekly_hours` or `wants_work_mail`."""
    if not people.lock_rater(rater.pk).erased_at:
        Rater.objects.filter(pk=rater.pk).update(**preferences)


@transaction.atomic
def mark_answers_read(rater: Rater, seen: QuerySet[Invitation]) -> None:
    people.lock_rater(rater.pk)
    Participant.objects.filter(invitation__in=seen, has_unread_answer=True).update(has_unread_answer=False)
