import uuid
from datetime import datetime

from raters.models import LedgerEntry, Rater
from raters.rules import Pay


def pay_for_judgment(
    rater: Rater, pay: Pay, *, study_id: uuid.UUID, judgment_id: int, paid_before: int, skipped: bool, now: datetime
) -> LedgerEntry:
    """A skip gets an entry of zero, so that every judgment has exactly one."""
    return LedgerEntry.objects.create(
        organization_id=rater.organization_id,
        rater=rater,
        study_id=study_id,
        judgment_id=judgment_id,
        kind=LedgerEntry.Kind.SKIP if skipped else LedgerEntry.Kind.TASK,
        minor_units=0 if skipped else pay.earned_after(paid_before + 1) - pay.earned_after(paid_before),
        currency=pay.currency,
        created_at=now,
    )
