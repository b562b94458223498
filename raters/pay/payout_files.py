"""A payout as a file: a plain CSV for a bank or payroll, or PayPal's format."""

from collections import Counter
from dataclasses import dataclass, fields
from decimal import Decimal
from urllib.parse import quote

from django.db import transaction
from django.http import Http404, HttpResponseBase
from django.utils import timezone
from django.utils.translation import gettext as _

from juryroom.core.errors import Conflict
from juryroom.core.files.downloads import bare_csv_download, csv_download
from juryroom.core.messages import listed
from raters.models import Payout
from raters.pay.overpayments import overpaying_payouts
from raters.pool import people
from raters.terms import paypal
from raters.terms.money import major_units
from tenancy.records import audit

FILES = ("payout.csv", "paypal.csv")
PAYPAL_NOTE = "Thank you for your work as a rater."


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
    """Returns one payment for each rater, whatever studies it is for, with the details that it was prepared with."""
    totals: Counter[str] = Counter()
    payees = {}
    for line in payout.lines.select_related("rater"):
        totals[line.rater.pseudonym] += line.minor_units
        payees[line.rater.pseudonym] = line
    return [
        Payment(
            pseudonym,
            payee.name,
            payee.email,
            payee.paypal,
            major_units(totals[pseudonym], payout.exponent),
            payout.currency,
            f"{payout}-{pseudonym.rpartition('-')[2]}",
        )
        for pseudonym, payee in sorted(payees.items())
    ]


@transaction.atomic
def download(payout: Payout, name: str, *, again: bool, actor: str) -> HttpResponseBase:
    """Without `again`, refuses an unpaid payout that someone has downloaded, because they may be paying it."""
    if name not in FILES:
        raise Http404(_("The files are {names}.").format(names=listed(FILES)))
    people.lock_pool(payout.organization_id)
    payout.refresh_from_db()
    _check_payable(payout)
    response = _paypal_file(payout) if name == "paypal.csv" else _plain_file(payout)
    if payout.downloaded_at is None:
        Payout.objects.filter(pk=payout.pk).update(downloaded_by=actor, downloaded_at=timezone.now())
    elif again or payout.state == Payout.State.PAID:
        response["First-Downloaded-By"] = quote(payout.downloaded_by, safe="@+ ()")
        response["First-Downloaded-At"] = payout.downloaded_at.isoformat()
    else:
        raise Conflict(
            _(
                "{who} already downloaded {payout}, on {time} UTC. Make sure that it was not paid before you "
                "download it again."
            ).format(who=payout.downloaded_by, payout=payout, time=f"{payout.downloaded_at:%Y-%m-%d %H:%M}")
        )
    audit.record(payout.organization_id, "payout.download", payout.pk, actor=actor, file=name)
    return response


def _check_payable(payout: Payout) -> None:
    if payout.method != Payout.Method.FILE or payout.state == Payout.State.CANCELLED:
        raise Conflict(_("This payout is cancelled or goes through Prolific, so there is no file to pay from."))
    if payout.pk in overpaying_payouts():
        raise Conflict(
            _(
                "{payout} would overpay, because a rater’s pay has been corrected. Cancel it and prepare another. "
                "If its money has been sent, mark it paid."
            ).format(payout=payout)
        )


def _plain_file(payout: Payout) -> HttpResponseBase:
    return csv_download(f"{payout}.csv", [field.name for field in fields(Payment)], map(vars, payments_in(payout)))


def _paypal_file(payout: Payout) -> HttpResponseBase:
    if payout.state == Payout.State.PAID:
        raise Conflict(_("This payout is marked paid. Uploading its file to PayPal would pay everyone again."))
    paypal.require_currency(payout.currency)
    payments = payments_in(payout)
    if lacking := [payment.rater for payment in payments if not payment.paypal]:
        raise Conflict(
            _(
                "{count:,} of these raters had no PayPal address when this payout was prepared, such as {rater}. "
                "Cancel it. Then add their addresses and prepare another, or prepare one for only those who have one."
            ).format(count=len(lacking), rater=lacking[0])
        )
    rows = [
        (payment.paypal, _paypal_amount(payment), payment.currency, payment.reference, PAYPAL_NOTE, "PAYPAL")
        for payment in payments
    ]
    return bare_csv_download(f"{payout}-paypal.csv", rows)


def _paypal_amount(payment: Payment) -> Decimal | int:
    if payment.currency not in paypal.WITHOUT_DECIMALS:
        return payment.amount
    if payment.amount % 1:
        raise Conflict(
            _(
                "PayPal takes no decimals in {currency}. Cancel this payout and prepare another, which rounds up."
            ).format(currency=payment.currency)
        )
    return int(payment.amount)
