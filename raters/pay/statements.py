"""What one rater has earned and been paid. It is the ledger and the payouts, summed, and nothing else."""

import uuid
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal

from django.db.models import Count, Max, Sum

from raters.models import LedgerEntry, Payout, Rater
from raters.pay.payouts import uncancelled_lines
from raters.terms.rules import Pay


@dataclass(frozen=True)
class Line:
    kind: str
    label: str
    note: str
    entries: int
    amount: Decimal
    at: datetime


@dataclass(frozen=True)
class Paid:
    reference: str
    method: str
    paid: bool
    amount: Decimal
    at: datetime


@dataclass(frozen=True)
class Statement:
    currency: str
    lines: list[Line]
    total: Decimal
    payments: list[Paid]
    paid: Decimal
    on_its_way: Decimal
    owed: Decimal
    to_settle: Decimal  # What the next payout will add to the ledger: the hourly floor, and time between tasks.
    set_against_overpayment: Decimal  # Of those two, what an overpayment in another study already covers.


def statements_of(rater: Rater, accounts: Mapping[uuid.UUID, tuple[Pay, int]]) -> dict[uuid.UUID, Statement]:
    """Returns a statement for each study. `accounts` has each study's terms of pay, and what is still to be settled."""
    entries = LedgerEntry.objects.filter(rater=rater).values_list("study_id", "kind", "note")
    sums = list(entries.annotate(Count("pk"), Sum("minor_units"), last=Max("created_at")).order_by("last", "kind"))
    payouts = list(uncancelled_lines().filter(rater=rater).select_related("payout").order_by("payout__created_at"))
    statements = {}
    for study_id, (pay, to_settle) in accounts.items():
        lines = [
            Line(kind, str(LedgerEntry.Kind(kind).label), note, count, pay.major_units(amount), at)
            for study, kind, note, count, amount, at in sums
            if study == study_id
        ]
        payments = [
            Paid(
                str(line.payout),
                line.payout.method,
                line.payout.state == Payout.State.PAID,
                pay.major_units(line.minor_units),
                line.payout.changed_at,
            )
            for line in payouts
            if line.study_id == study_id
        ]
        zero = pay.major_units(0)
        total = sum((line.amount for line in lines), zero)
        paid = sum((payment.amount for payment in payments if payment.paid), zero)
        on_its_way = sum((payment.amount for payment in payments if not payment.paid), zero)
        statements[study_id] = Statement(
            pay.currency,
            lines,
            total,
            payments,
            paid,
            on_its_way,
            total - paid - on_its_way,
            pay.major_units(to_settle),
            zero,
        )
    return _offset_overpayments(statements)


def _offset_overpayments(statements: dict[uuid.UUID, Statement]) -> dict[uuid.UUID, Statement]:
    overpaid: dict[str, Decimal] = defaultdict(Decimal)
    for statement in statements.values():
        overpaid[statement.currency] += max(Decimal(0), -statement.owed - statement.to_settle)
    for study_id, statement in statements.items():
        covered = min(statement.owed + statement.to_settle, overpaid[statement.currency])
        if covered > 0:
            overpaid[statement.currency] -= covered
            statements[study_id] = replace(statement, set_against_overpayment=covered)
    return statements
