"""Sending a payout to Prolific as bonuses, at most once."""

from django.db import transaction
from django.db.models import Sum

from juryroom.core.errors import Conflict
from juryroom.core.messages import Message, declare
from raters.models import Payout, ProlificStudy
from raters.pay import payouts
from raters.pay.overpayments import overpaying_payouts
from raters.pool import people
from raters.prolific.client import NoAnswer, Prolific, Refused
from raters.prolific.entry import ID
from raters.terms.money import major_units

State = Payout.State
NOT_PAID = declare("payout.not_paid", "{reason} Nothing was paid, so it can be sent again.")
LOOK_IT_UP = declare(
    "payout.look_it_up", "Look for the bonus {id} in Prolific, and then mark {payout} as paid or as not paid."
)
MAYBE_PAID = declare("payout.maybe_paid", "{reason} The money may have moved. {advice}")


def send(payout: Payout, study: ProlificStudy, client: Prolific) -> None:
    """Pays a prepared payout. Call it outside any transaction: `sending` must be stored before the money moves."""
    if payout.state != State.PREPARED:
        return
    lines = payout.lines.values_list("rater__prolific_id").annotate(Sum("minor_units"))
    amounts = {participant: major_units(amount, payout.exponent) for participant, amount in lines}
    bonus = client.set_up_bonuses(study.remote_id, amounts)
    if round(bonus.get("amount") or 0) != payout.minor_units or not ID.fullmatch(str(bonus.get("id", ""))):
        raise Conflict(
            Message(
                "Prolific did not read the bonuses of {payout} as {amount}, so they were not paid.",
                payout=payout,
                amount=payout.amount,
            )
        )
    with transaction.atomic():
        people.lock_pool(payout.organization_id)
        if payout.pk in overpaying_payouts():
            raise Conflict(
                Message("A rater’s pay was corrected just now, so {payout} was not sent. Try again.", payout=payout)
            )
        if not payouts.change_state(payout, State.SENDING, reference=bonus["id"], note=""):
            return
    try:
        client.pay_bonuses(bonus["id"])
    except Refused as refused:
        payouts.change_state(payout, State.PREPARED, note=NOT_PAID.format(reason=refused.sentence))
        raise Conflict(payout.note) from None
    except NoAnswer as silence:
        advice = LOOK_IT_UP.format(id=bonus["id"], payout=payout)
        payouts.change_state(payout, State.UNKNOWN, note=MAYBE_PAID.format(reason=silence.sentence, advice=advice))
        raise Conflict(payout.note) from None
    payouts.change_state(payout, State.PAID)
