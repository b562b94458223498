"""Bonuses, statements and payout runs, which need each study's terms of pay."""

import uuid
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.db import transaction
from django.db.models import QuerySet
from rest_framework.generics import get_object_or_404

from raters import ledger, payouts, pool
from raters.models import Invitation, LedgerEntry, Payout, Rater
from raters.payout_files import PAYPAL_ROWS
from raters.payouts import Account
from raters.rules import Pay
from raters.statements import Statement, statements_of
from studies import participants
from studies.models import Participant, Study
from studies.names import for_a_rater
from tenancy import audit
from tenancy.refusals import Conflict, Problem, Refusal
from tenancy.wording import say, with_commas


@dataclass(frozen=True)
class Due:
    participant: Participant
    pay: Pay
    amount: int  # With what settling will add.


@dataclass(frozen=True)
class Owed:
    study: uuid.UUID
    title: str
    through_prolific: bool
    raters: int
    amount: Decimal
    currency: str


def payout_or_404(payout_id: uuid.UUID) -> Payout:
    return get_object_or_404(Payout, pk=payout_id)


@transaction.atomic
def adjust(
    participant: Participant, kind: str, amount: Decimal, note: str, key: str, now: datetime, *, actor: str
) -> LedgerEntry:
    participant = participants.lock(participant)
    study, rater = participant.study, participant.rater
    if study.protocol.pay is None or rater.erased_at:
        raise Conflict(
            say("{rater} was erased, and cannot be paid.", rater=rater)
            if rater.erased_at
            else say("This study has no `pay`.")
        )
    note = for_a_rater(study, rater, note, "note", 300)[:400]
    entry = ledger.adjust(participant, study.protocol.pay, kind, amount, note, key, now)
    participant.save()
    audit.record(study.organization_id, f"ledger.{kind}", rater, actor=actor, entry=entry.pk)
    return entry


def statements_for(rater: Rater) -> list[tuple[Participant, Statement]]:
    """One for each paid study, the newest first."""
    own = Participant.objects.filter(rater=rater).select_related("study").order_by("-pk")
    paid = {one: pay for one in own if (pay := one.study.protocol.pay)}
    found = statements_of(rater, {one.study_id: (pay, ledger.unsettled(one, pay)) for one, pay in paid.items()})
    return [(one, found[one.study_id]) for one in paid]


def dues(everyone: QuerySet[Participant]) -> list[Due]:
    """Those who are owed something that is in no payout yet, in the order of their locks."""
    studies = Study.objects.filter(pk__in=everyone.values("study")).in_bulk()
    terms = {pk: pay for pk, study in studies.items() if (pay := study.protocol.pay)}
    balances, found = payouts.balances(study_id__in=terms), []
    for one in everyone.filter(study__in=terms).select_related("invitation").order_by("rater", "pk"):
        one.study, pay = studies[one.study_id], terms[one.study_id]
        if (amount := balances[one.rater_id, one.study_id] + ledger.unsettled(one, pay)) > 0:
            found.append(Due(one, pay, amount))
    return found


def owed() -> list[Owed]:
    amounts, raters = Counter[tuple[Study, bool, Pay]](), Counter[tuple[Study, bool, Pay]]()
    for due in dues(Participant.objects.all()):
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
    """Settles the floor, and takes all that is owed. Those who came through Prolific are paid there."""
    pool.take_turns(organization_id)
    everyone = Participant.objects.exclude(invitation__source=Invitation.Source.PROLIFIC)
    everyone = everyone.filter(study=study) if study else everyone
    found = dues(everyone.exclude(rater__paypal="") if paypal_only else everyone)
    found = [due for due in found if due.pay.currency == (currency.upper() or due.pay.currency)]
    if len(currencies := sorted({due.pay.currency for due in found})) > 1:
        raise Refusal(
            Problem(
                say("A payout has one currency. Choose among {names}.", names=with_commas(currencies)), field="currency"
            )
        )
    first = set(list(dict.fromkeys(due.participant.rater_id for due in found))[:PAYPAL_ROWS])
    if not (amounts := settle((due for due in found if due.participant.rater_id in first), now)):
        if paypal_only:
            raise Conflict(say("No rater with a PayPal address is owed anything that is not in a payout already."))
        raise Conflict(say("Nobody is owed anything that is not in a payout already."))
    return payouts.create_payout(organization_id, amounts, found[0].pay, study_id=study and study.pk, actor=actor)


def settle(found: Iterable[Due], now: datetime) -> dict[Account, int]:
    """Puts the floor in the ledger, and returns the balances. The raters stay locked until the transaction ends."""
    accounts = []
    for due in found:
        participant = participants.lock(due.participant)
        ledger.settle(participant, participant.study.protocol.pay or due.pay, now)
        participant.save()
        accounts.append((participant.rater_id, participant.study_id))
    balances = payouts.balances(study_id__in={study for _, study in accounts})
    return {account: balances[account] for account in accounts if balances[account] > 0}
