"""What raters were paid beyond the ledger, as when a correction follows a payout."""

import uuid
from dataclasses import dataclass
from decimal import Decimal

from raters.models import Payout, PayoutLine
from raters.pay.payouts import balances
from raters.terms.money import major_units


@dataclass(frozen=True)
class Overpayment:
    rater_id: uuid.UUID
    study_id: uuid.UUID
    currency: str
    exponent: int
    minor_units: int

    @property
    def amount(self) -> Decimal:
        return major_units(self.minor_units, self.exponent)


def find_overpayments(**filters: object) -> list[Overpayment]:
    """Counts payouts that are on their way as paid. `filters` narrows it by `rater` or `study_id`."""
    negative = {account: balance for account, balance in balances(**filters).items() if balance < 0}
    lines = PayoutLine.objects.filter(rater__in={rater for rater, _ in negative}).order_by("rater", "study_id")
    accounts = lines.values_list("rater", "study_id", "payout__currency", "payout__exponent").distinct()
    return [
        Overpayment(rater, study, currency, exponent, -negative[rater, study])
        for rater, study, currency, exponent in accounts
        if (rater, study) in negative
    ]


def overpaying_payouts() -> set[uuid.UUID]:
    """Returns the ids of the prepared payouts that pay a rater more than a new payout would."""
    lines = PayoutLine.objects.filter(payout__state=Payout.State.PREPARED)
    overpaid = {
        (overpayment.rater_id, overpayment.currency)
        for overpayment in find_overpayments(rater__in=lines.values("rater"))
    }
    lines = lines.filter(rater__in={rater for rater, _ in overpaid})
    return {
        payout
        for payout, rater, currency in lines.values_list("payout", "rater", "payout__currency")
        if (rater, currency) in overpaid
    }
