"""A payout as a file: a plain CSV for a bank or payroll, or PayPal's format."""

from collections import Counter
from dataclasses import dataclass, fields
from decimal import Decimal

from django.http import Http404, HttpResponseBase

from raters.models import Payout, PayoutLine
from raters.money import major_units
from tenancy import audit
from tenancy.downloads import bare_csv_download, csv_download
from tenancy.refusals import Conflict
from tenancy.wording import listed, say

FILES = ("payout.csv", "paypal.csv")
PAYPAL_ROWS = 5000


@dataclass(frozen=True)
class Payment:
    rater: str
    name: str
    email: str
    paypal: str
    amount: Decimal
    currency: str
    reference: str


def payments_in(payout: Payout) -> list[Payment]:
    """One for each rater, whatever studies it is for."""
    lines, totals = list(PayoutLine.objects.filter(payout=payout).select_related("rater")), Counter[str]()
    for line in lines:
        totals[line.rater.pseudonym] += line.minor_units
    return [
        Payment(
            name,
            rater.name,
            rater.email,
            rater.paypal,
            major_units(totals[name], payout.exponent),
            payout.currency,
            f"{payout}-{name.rpartition('-')[2]}",
        )
        for name, rater in sorted({line.rater.pseudonym: line.rater for line in lines}.items())
    ]


def download(payout: Payout, name: str, *, actor: str) -> HttpResponseBase:
    if name not in FILES:
        raise Http404(say("The files are {names}.", names=listed(FILES)))
    if payout.method != Payout.Method.FILE or payout.state == Payout.State.CANCELLED:
        raise Conflict(say("This payout is cancelled or goes through Prolific, so there is no file to pay from."))
    payments = payments_in(payout)
    if name == "paypal.csv":
        _check_for_paypal(payout, payments)
    audit.record(payout.organization_id, "payout.download", payout.pk, actor=actor, file=name)
    if name == "payout.csv":
        return csv_download(f"{payout}.csv", [field.name for field in fields(Payment)], map(vars, payments))
    note = "Thank you for your work as a rater."
    rows = ((one.paypal, one.amount, one.currency, one.reference, note, "PAYPAL") for one in payments)
    return bare_csv_download(f"{payout}-paypal.csv", rows)


def _check_for_paypal(payout: Payout, payments: list[Payment]) -> None:
    if payout.state == Payout.State.PAID:
        raise Conflict(say("This payout is marked paid. Uploading its file to PayPal would pay everyone again."))
    if lacking := [one.rater for one in payments if not one.paypal]:
        raise Conflict(
            say(
                "{count:,} of these raters have no PayPal address, such as {rater}. Add it on their page, or "
                "cancel this payout and prepare one for only those who have an address.",
                count=len(lacking),
                rater=lacking[0],
            )
        )
