"""Bonuses, statements and payout runs, which need each study's terms of pay."""

import uuid
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from juryroom.core.errors import Conflict, Problem, Refusal
from juryroom.core.messages import in_english, with_commas
from raters.models import Invitation, LedgerEntry, Payout, PayoutLine, Rater
from raters.pay import ledger, payouts
from raters.pay.overpayments import find_overpayments
from raters.pay.payouts import Account
from raters.pay.statements import Statement, statements_of
from raters.pool import people
from raters.terms import paypal
from raters.terms.money import major_units
from raters.terms.rules import Pay
from studies.enrollment.names import scrub_for_rater
from studies.models import Participant, Study
from studies.work import participants
from tenancy.records import audit


@dataclass(frozen=True)
class Due:
    participant: Participant
    pay: Pay
    amount: int  # With what settling will add, and less any overpayment that is set against it.

    @property
    def payee(self) -> tuple[uuid.UUID, str]:
        """Returns the rater and the currency, which together get one payment."""
        return self.participant.rater_id, self.pay.currency


@dataclass(frozen=True)
class Owed:
    study: uuid.UUID
    title: str
    through_prolific: bool
    raters: int
    amount: Decimal
    currency: str


@dataclass(frozen=True)
class Overpaid:
    rater: str
    study: uuid.UUID
    title: str
    amount: Decimal
    currency: str
    covered: Decimal  # How much of the amount their unpaid earnings in other studies make up for.
    on_hold: bool  # A payout to them is only prepared, so the money may not have left.


@transaction.atomic
def adjust(
    participant: Participant, kind: str, amount: Decimal, note: str, key: str, now: datetime, *, actor: str
) -> LedgerEntry:
    """Adds a bonus or a correction to a rater's ledger."""
    people.lock_pool(participant.organization_id)  # A payout must not be sent or downloaded during a correction.
    participant = participants.lock(participant)
    study, rater = participant.study, participant.rater
    if rater.erased_at:
        raise Conflict(_("{rater} was erased, and cannot be paid.").format(rater=rater))
    if study.protocol.pay is None:
        raise Conflict(_("This study is unpaid, so it has no bonuses or corrections."))
    note = in_english(scrub_for_rater(study, rater, note, "note", 300))[:400]
    entry = ledger.adjust(participant, study.protocol.pay, kind, amount, note, key, now)
    participant.save()
    audit.record(study.organization_id, f"ledger.{kind}", rater, actor=actor, entry=entry.pk)
    return entry


def statements_for(rater: Rater) -> list[tuple[Participant, Statement]]:
    """Returns the rater's statement for each paid study, the newest first."""
    joined = Participant.objects.filter(rater=rater).select_related("study").order_by("-pk")
    paid = {participant: pay for participant in joined if (pay := participant.study.protocol.pay)}
    statements = statements_of(
        rater, {participant.study_id: (pay, ledger.unsettled(participant, pay)) for participant, pay in paid.items()}
    )
    return [(participant, statements[participant.study_id]) for participant in paid]


def dues(everyone: QuerySet[Participant]) -> list[Due]:
    """Returns what each participant is owed that is in no payout yet, in the order of their locks.

    A rater's overpayments in any study are taken off. One whom that leaves with nothing is left out.
    """
    return _less_overpayments(_gross_dues(everyone), _overpaid_accounts(everyone.values("rater")))


def _gross_dues(everyone: QuerySet[Participant]) -> list[Due]:
    studies = Study.objects.filter(pk__in=everyone.values("study")).in_bulk()
    terms = {pk: pay for pk, study in studies.items() if (pay := study.protocol.pay)}
    balances, gross = payouts.balances(study_id__in=terms, rater__in=everyone.values("rater")), []
    for participant in everyone.filter(study__in=terms).select_related("invitation").order_by("rater", "pk"):
        participant.study, pay = studies[participant.study_id], terms[participant.study_id]
        if (amount := balances[participant.rater_id, participant.study_id] + ledger.unsettled(participant, pay)) > 0:
            gross.append(Due(participant, pay, amount))
    return gross


def _overpaid_accounts(raters: Any) -> list[Due]:
    """Returns these raters' overpaid accounts. An amount is negative, unless settling will make up for it."""
    excess = {(over.rater_id, over.study_id): over.minor_units for over in find_overpayments(rater__in=raters)}
    accounts = []
    for participant in Participant.objects.filter(rater__in={rater for rater, _study in excess}).select_related(
        "study"
    ):
        account, pay = (participant.rater_id, participant.study_id), participant.study.protocol.pay
        if pay and account in excess:
            accounts.append(Due(participant, pay, ledger.unsettled(participant, pay) - excess[account]))
    return accounts


def _less_overpayments(gross: list[Due], overpaid_accounts: list[Due]) -> list[Due]:
    to_recover: Counter[tuple[uuid.UUID, str]] = Counter()
    for due in overpaid_accounts:
        to_recover[due.payee] += max(0, -due.amount)
    net = []
    for due in gross:
        recovered = min(due.amount, to_recover[due.payee])
        to_recover[due.payee] -= recovered
        net.append(replace(due, amount=due.amount - recovered))
    still_owed = {due.payee for due in net if due.amount}
    return [due for due in net if due.payee in still_owed]


def overpaid() -> list[Overpaid]:
    """Lists overpaid accounts, except those of erased raters, whose pay can no longer change."""
    overpayments = find_overpayments(rater__erased_at=None)
    raters = Rater.objects.in_bulk({over.rater_id for over in overpayments})
    studies = Study.objects.only("title").in_bulk({over.study_id for over in overpayments})
    prepared = PayoutLine.objects.filter(rater__in=raters, payout__state=Payout.State.PREPARED)
    held = set(prepared.values_list("rater", "payout__currency"))
    unpaid: Counter[tuple[uuid.UUID, str]] = Counter()
    for due in _gross_dues(Participant.objects.filter(rater__in=raters)):
        unpaid[due.payee] += due.amount

    listed = []
    for over in overpayments:
        payee = over.rater_id, over.currency
        covered = min(over.minor_units, unpaid[payee])
        unpaid[payee] -= covered
        listed.append(
            Overpaid(
                rater=raters[over.rater_id].pseudonym,
                study=over.study_id,
                title=studies[over.study_id].title,
                amount=over.amount,
                currency=over.currency,
                covered=major_units(covered, over.exponent),
                on_hold=payee in held,
            )
        )
    return listed


def owed() -> list[Owed]:
    return totals_by_study(dues(Participant.objects.all()))


def totals_by_study(due_now: list[Due]) -> list[Owed]:
    """Totals what is owed for each study, with those who came through Prolific apart."""
    amounts, raters = Counter[tuple[Study, bool, Pay]](), Counter[tuple[Study, bool, Pay]]()
    for due in due_now:
        if not due.amount:
            continue
        key = due.participant.study, due.participant.invitation.source == Invitation.Source.PROLIFIC, due.pay
        amounts[key] += due.amount
        raters[key] += 1
    return [
        Owed(study.pk, study.title, prolific, count, pay.major_units(amounts[study, prolific, pay]), pay.currency)
        for (study, prolific, pay), count in sorted(raters.items(), key=lambda entry: entry[0][0].created_at)
    ]


@transaction.atomic
def prepare_payout(
    organization_id: int,
    now: datetime,
    *,
    study: Study | None,
    currency: str = "",
    paypal_only: bool = False,
    actor: str,
) -> Payout:
    """Settles the hourly floor, and puts all that is owed in a payout. Prolific's raters are paid there instead."""
    people.lock_pool(organization_id)
    everyone = Participant.objects.exclude(invitation__source=Invitation.Source.PROLIFIC)
    everyone = everyone.filter(study=study) if study else everyone
    due_now = dues(everyone.exclude(rater__paypal="") if paypal_only else everyone)
    due_now = [due for due in due_now if due.pay.currency == (currency.upper() or due.pay.currency)]
    if len(currencies := sorted({due.pay.currency for due in due_now})) > 1:
        raise Refusal(
            Problem(
                _("A payout has one currency. Choose among {names}.").format(names=with_commas(currencies)),
                field="currency",
            )
        )
    if paypal_only and currencies:
        paypal.require_currency(currencies[0])
    first_raters = set(list(dict.fromkeys(due.participant.rater_id for due in due_now))[: paypal.MOST_ROWS])
    if not (amounts := settle([due for due in due_now if due.participant.rater_id in first_raters], now)):
        if paypal_only:
            raise Conflict(_("No rater with a PayPal address is owed anything that is not in a payout already."))
        raise Conflict(_("Nobody is owed anything that is not in a payout already."))
    pay, payout_id = due_now[0].pay, uuid.uuid4()
    if pay.currency in paypal.WITHOUT_DECIMALS:
        _round_up_for_paypal(amounts, pay, payout_id, now)
    return payouts.create_payout(organization_id, amounts, pay, id=payout_id, study_id=study and study.pk, actor=actor)


def settle(due_now: list[Due], now: datetime) -> dict[Account, int]:
    """Puts the floor in the ledger, and returns a payout's lines: the balances, and each overpayment as a negative one.

    The dues are in one currency. The raters stay locked until the transaction ends.
    """
    payees = {due.payee for due in due_now}
    raters = {rater for rater, _ in payees}
    overpaid_accounts = [due for due in _overpaid_accounts(raters) if due.payee in payees]
    accounts = {due.participant.pk: due for due in (*due_now, *overpaid_accounts)}
    by_rater = defaultdict(list)
    for due in sorted(accounts.values(), key=lambda due: due.payee):
        participant = participants.lock(due.participant)
        ledger.settle(participant, participant.study.protocol.pay or due.pay, now)
        participant.save()
        by_rater[participant.rater_id].append(participant)

    balances = payouts.balances(rater__in=raters)
    chosen = {(due.participant.rater_id, due.participant.study_id) for due in due_now}
    lines: dict[Account, int] = {}
    for rater, joined in by_rater.items():
        own_accounts = [(rater, participant.study_id) for participant in joined]
        own_lines = {
            account: balances[account] for account in own_accounts if account in chosen or balances[account] < 0
        }
        if sum(own_lines.values()) > 0:
            lines |= own_lines
    return {account: amount for account, amount in lines.items() if amount}


def _round_up_for_paypal(lines: dict[Account, int], pay: Pay, payout_id: uuid.UUID, now: datetime) -> None:
    """Adds to the ledger, and to these lines, what makes each payment to a PayPal address whole."""
    payments: Counter[uuid.UUID] = Counter()
    for (rater, _study), amount in lines.items():
        payments[rater] += amount
    paid_study = {rater: study for (rater, study), amount in lines.items() if amount > 0}
    with_paypal = Participant.objects.filter(rater__in=payments, study__in=set(paid_study.values()))
    for participant in with_paypal.exclude(rater__paypal="").order_by("rater"):
        missing = -payments[participant.rater_id] % 10**pay.exponent
        if missing and participant.study_id == paid_study[participant.rater_id]:
            participant = participants.lock(participant)
            ledger.round_up(participant, pay, missing, payout_id, now)
            participant.save()
            lines[participant.rater_id, participant.study_id] += missing


@transaction.atomic
def cancel_payout(payout: Payout, now: datetime, *, unless_downloaded: bool, actor: str) -> None:
    """Cancels a payout. `unless_downloaded` refuses if someone else has its file, as they may be paying it."""
    people.lock_pool(payout.organization_id)
    payout.refresh_from_db()
    if unless_downloaded and payout.state == Payout.State.PREPARED and payout.downloaded_by not in ("", actor):
        raise Conflict(
            _(
                "{payout} is not cancelled, because {who} has downloaded it. Make sure that it was not paid before "
                "you cancel it."
            ).format(payout=payout, who=payout.downloaded_by)
        )
    payouts.conclude(payout, Payout.State.CANCELLED, actor=actor)
    _reverse_roundings(payout, now)


def _reverse_roundings(payout: Payout, now: datetime) -> None:
    raters = PayoutLine.objects.filter(payout=payout).values("rater")
    entries = ledger.roundings_for(payout.pk).filter(rater__in=raters)
    roundings = {(entry.rater_id, entry.study_id): entry for entry in entries}
    for participant in Participant.objects.filter(rater__in={rater for rater, _study in roundings}).order_by("rater"):
        if rounding := roundings.get((participant.rater_id, participant.study_id)):
            participant = participants.lock(participant)
            pay = participant.study.protocol.pay
            assert pay
            ledger.reverse_rounding(participant, pay, rounding, now)
            participant.save()
