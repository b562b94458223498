"""Payout runs. A run takes what is owed out of every later one, and is marked paid once."""

import uuid
from collections import Counter
from collections.abc import Mapping

from django.db import transaction
from django.db.models import F, QuerySet, Sum
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from juryroom.core.errors import Conflict
from raters.models import LedgerEntry, Payout, PayoutLine, Rater
from raters.pool import people
from raters.terms.rules import Pay
from tenancy.records import audit

# A rater's id and a study's.
Account = tuple[uuid.UUID, uuid.UUID]
State = Payout.State


def payout_or_404(payout_id: uuid.UUID) -> Payout:
    return get_object_or_404(Payout, pk=payout_id)


def uncancelled_lines() -> QuerySet[PayoutLine]:
    """Returns the lines of every payout that is not cancelled."""
    return PayoutLine.objects.exclude(payout__state=State.CANCELLED)


def balances(**filters: object) -> Counter[Account]:
    """Returns what the ledger has, less what is paid or on its way. `filters` narrows it by `rater` or `study_id`."""
    owed: Counter[Account] = Counter()
    for sign, rows in ((1, LedgerEntry.objects.all()), (-1, uncancelled_lines())):
        for rater, study, amount in (
            rows.filter(**filters).values_list("rater", "study_id").annotate(Sum("minor_units"))
        ):
            owed[rater, study] += sign * amount
    return owed


def payouts_with_changed_addresses() -> set[uuid.UUID]:
    """Returns the ids of the prepared payouts in which a rater has since changed their PayPal address."""
    return set(_readdressed_lines().values_list("payout", flat=True))


def has_payment_to_an_earlier_address(rater: Rater) -> bool:
    return _readdressed_lines().filter(rater=rater).exclude(paypal="").exists()


def _readdressed_lines() -> QuerySet[PayoutLine]:
    lines = PayoutLine.objects.filter(payout__state=State.PREPARED, payout__method=Payout.Method.FILE)
    return lines.exclude(paypal=F("rater__paypal"))


def create_payout(
    organization_id: int, amounts: Mapping[Account, int], pay: Pay, *, actor: str, **details: object
) -> Payout:
    """Creates a payout of these amounts. The caller read them under `people.lock_pool`, in this transaction."""
    raters = Rater.objects.in_bulk({rater for rater, _ in amounts})
    payout = Payout.objects.create(
        organization_id=organization_id,
        currency=pay.currency,
        exponent=pay.exponent,
        minor_units=sum(amounts.values()),
        raters=len(raters),
        author=actor,
        **details,
    )
    PayoutLine.objects.bulk_create(
        PayoutLine(
            organization_id=organization_id,
            payout=payout,
            rater_id=rater,
            study_id=study,
            minor_units=amount,
            **{field: getattr(raters[rater], field) for field in PayoutLine.PAYEE},
        )
        for (rater, study), amount in amounts.items()
    )
    audit.record(organization_id, "payout.create", payout.pk, actor=actor, amount=f"{payout.amount} {pay.currency}")
    return payout


def change_state(payout: Payout, to: State, **details: object) -> bool:
    """Changes the payout's state. Returns False if someone else has changed it since it was read."""
    changes = {"state": to, "changed_at": timezone.now(), **details}
    moved = Payout.objects.filter(pk=payout.pk, state=payout.state, changed_at=payout.changed_at).update(**changes)
    if moved:
        vars(payout).update(changes)
    return bool(moved)


@transaction.atomic
def conclude(payout: Payout, to: State, *, actor: str) -> None:
    """Records a person's word that the payout was paid, or that it was not and will not be."""
    people.lock_pool(payout.organization_id)
    if payout.state in (State.PAID, State.CANCELLED):
        day = f"{payout.changed_at:%Y-%m-%d}"
        if payout.state == State.PAID:
            raise Conflict(_("This payout was already marked paid, on {day}.").format(day=day))
        raise Conflict(_("This payout was already marked cancelled, on {day}.").format(day=day))
    by_hand = payout.method == Payout.Method.FILE or to == State.CANCELLED
    if not (payout.is_in_doubt or (payout.state == State.PREPARED and by_hand)):
        raise Conflict(_("Juryroom sends this payout to Prolific, and marks it paid when Prolific takes it."))
    if not change_state(payout, to):
        raise Conflict(_("This payout changed a moment ago. Look at it again."))
    audit.record(payout.organization_id, f"payout.{to}", payout.pk, actor=actor)
