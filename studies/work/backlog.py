"""The work that waits in a study that keeps growing."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Min, Q

from studies.models import Study


@dataclass(frozen=True)
class Backlog:
    waiting: int  # Units that lack a judgment.
    oldest: datetime | None
    overdue: int
    first_due: datetime | None


def backlog_of(study: Study, now: datetime) -> Backlog:
    totals = study.slots.filter(filled=False).aggregate(
        waiting=Count("unit", distinct=True),
        oldest=Min("unit__case__arrived_at"),
        overdue=Count("unit", distinct=True, filter=Q(unit__case__due_at__lt=now)),
        first_due=Min("unit__case__due_at"),
    )
    return Backlog(**totals)
