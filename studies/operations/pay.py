"""Bonuses, corrections and payouts, which need each study's terms of pay."""

from decimal import Decimal

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from rest_framework import serializers

from juryroom.core.messages import paragraph
from raters.models import LedgerEntry, Payout, PayoutLine
from raters.operations.serializers import LedgerEntrySerializer, PayoutSerializer
from raters.pay import payouts
from raters.pay.ledger import ADJUSTMENTS
from raters.pay.overpayments import find_overpayments, overpaying_payouts
from raters.terms.money import format_money
from studies.enrollment import paying, privacy, prolific
from studies.models import Participant, Study
from studies.operations.base import StudyField
from studies.work import participants
from studies.work.access import study_or_404
from tenancy.models import Member
from tenancy.operations.actions import Actions
from tenancy.operations.answers import Done
from tenancy.operations.inputs import Input

actions = Actions(study_id=study_or_404, payout_id=payouts.payout_or_404)


class AdjustmentInput(Input):
    kind = serializers.ChoiceField([LedgerEntry.Kind.BONUS.value, LedgerEntry.Kind.CORRECTION.value])
    amount = serializers.DecimalField(max_digits=18, decimal_places=6, help_text="In major units.")
    note = serializers.CharField(help_text="It stands on the rater's statement.")
    key = serializers.CharField(default="", max_length=100, help_text="A call that repeats it adds nothing.")


class ReducedRewardInput(Input):
    submission = serializers.IntegerField(min_value=1, max_value=2**63 - 1, help_text="Its `id` in `GET prolific/`.")
    amount = serializers.DecimalField(
        max_digits=12, decimal_places=2, min_value=Decimal(0), help_text="In major units."
    )


class PayoutInput(Input):
    study = StudyField(default=None, allow_null=True, help_text="If not given, all studies.")
    currency = serializers.CharField(default="", allow_blank=True, help_text="Needed if several are owed.")
    paypal_only = serializers.BooleanField(default=False, help_text="Leave out those with no PayPal address.")


class CancellationInput(Input):
    unless_downloaded = serializers.BooleanField(default=False, help_text="Refuse if someone else has taken its file.")


@actions.add("studies/<uuid:study_id>/raters/<slug:rater>/ledger/", AdjustmentInput)
def adjust_pay(
    member: Member, study: Study, rater: str, kind: str, amount: Decimal, note: str, key: str
) -> Done[LedgerEntrySerializer]:
    """Adds a bonus or a correction to the ledger, and answers with the entry."""
    participant = participants.participant_or_404(study, rater)
    entry = paying.adjust(participant, kind, amount, note, key, timezone.now(), actor=str(member))
    added = _("A {kind} of {amount} is on their statement.").format(
        kind=ADJUSTMENTS[kind], amount=format_money(entry.amount, entry.currency)
    )
    return Done(paragraph([added, *_overpayment_warnings(participant)]), LedgerEntrySerializer(entry))


def _overpayment_warnings(participant: Participant) -> list[str]:
    theirs = Payout.objects.filter(pk__in=PayoutLine.objects.filter(rater=participant.rater_id).values("payout"))
    if held := theirs.filter(pk__in=overpaying_payouts()):
        return [
            _("{payout} is on hold. If its money has not been sent, cancel it.").format(payout=payout)
            for payout in held
        ]
    return [
        _("{rater} is overpaid by {amount}, which comes off their next payment in any study.").format(
            rater=participant.rater, amount=format_money(overpayment.amount, overpayment.currency)
        )
        for overpayment in find_overpayments(rater=participant.rater_id, study_id=participant.study_id)
    ]


@actions.add("payouts/prepare/", PayoutInput)
def prepare_payout(member: Member, study: Study | None, currency: str, paypal_only: bool) -> Done[PayoutSerializer]:
    """Settles the hourly floor, puts all that is owed into a payout, and answers with it."""
    payout = paying.prepare_payout(
        member.organization_id,
        timezone.now(),
        study=study,
        currency=currency,
        paypal_only=paypal_only,
        actor=str(member),
    )
    message = ngettext(
        "A payout of {amount} to {count:,} rater is ready.",
        "A payout of {amount} to {count:,} raters is ready.",
        payout.raters,
    ).format(count=payout.raters, amount=format_money(payout.amount, payout.currency))
    return Done(
        paragraph([message, _("Pay from its file, then mark it paid.")]), PayoutSerializer(payout), ("payouts",)
    )


@actions.add("payouts/<uuid:payout_id>/paid/")
def mark_paid(member: Member, payout: Payout) -> Done:
    """It can be done once."""
    payouts.conclude(payout, Payout.State.PAID, actor=str(member))
    for rater in privacy.waiting_for_erasure():
        privacy.erase_if_paid(rater, timezone.now())
    return Done(_("{payout} is marked paid.").format(payout=payout))


@actions.add("payouts/<uuid:payout_id>/cancel/", CancellationInput)
def cancel_payout(member: Member, payout: Payout, unless_downloaded: bool) -> Done:
    """Says that it was not paid. Its amounts are owed again."""
    paying.cancel_payout(payout, timezone.now(), unless_downloaded=unless_downloaded, actor=str(member))
    sentences = [_("{payout} is cancelled, and its amounts are owed again.").format(payout=payout)]
    if payout.downloaded_by:
        sentences.append(_("{who} downloaded its file, which must not be paid from.").format(who=payout.downloaded_by))
    return Done(paragraph(sentences))


@actions.add("studies/<uuid:study_id>/prolific/record/", ReducedRewardInput)
def record_prolific_payment(member: Member, study: Study, submission: int, amount: Decimal) -> Done:
    """Says what Prolific paid for a screen-out or a partial approval, where its API does not."""
    prolific.record_reduced_reward(study, submission, amount, actor=str(member))
    return Done(_("That is recorded. A bonus pays whatever they earned beyond it."))
