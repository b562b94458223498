"""What is earned, and what is paid. Every amount is in whole minor units.

Within an organization, all amounts in one currency have the same exponent, so they can be added across studies.
"""

import uuid
from datetime import timedelta
from decimal import Decimal

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from juryroom.core.database.message_fields import MessageField
from raters.models.people import Rater
from raters.terms import paypal
from raters.terms.money import major_units
from tenancy.models.scoping import Owned

LONGEST_SENDING = timedelta(minutes=5)


class Earnings(Owned):
    """One rater's running totals in one study. Every change to them holds the rater's lock."""

    rater = models.ForeignKey(Rater, models.PROTECT, related_name="%(class)ss")
    active_ms = models.BigIntegerField(default=0)
    accrued = models.CharField(max_length=80, default="0", help_text="The pay for work, as an exact fraction.")
    earned = models.BigIntegerField(default=0, help_text="That, rounded up.")
    posted = models.BigIntegerField(default=0, help_text="How much of that the ledger has.")
    topped_up = models.BigIntegerField(default=0, help_text="To reach the hourly floor, or a platform's reward.")
    extras = models.BigIntegerField(default=0, help_text="Bonuses and corrections.")

    study_id: uuid.UUID

    class Meta:
        abstract = True

    @property
    def total(self) -> int:
        return self.earned + self.topped_up + self.extras


class LedgerEntry(Owned):
    """Money owed to a rater. The database refuses to change or delete an entry, so a balance is a sum."""

    class Kind(models.TextChoices):
        TASK = "task", _("Tasks")
        SKIP = "skip", _("Tasks passed on")
        TIME = "time", _("Time between tasks")
        FLOOR = "floor", _("Top-up to the hourly floor")
        REWARD = "reward", _("Top-up to Prolific’s reward")
        ROUNDING = "rounding", _("Rounded up for PayPal")
        BONUS = "bonus", _("Bonus")
        CORRECTION = "correction", _("Correction")

    rater = models.ForeignKey(Rater, models.PROTECT, related_name="ledger_entries")
    study_id = models.UUIDField()
    judgment_id = models.BigIntegerField(unique=True, null=True)
    kind = models.CharField(max_length=20, choices=Kind)
    minor_units = models.BigIntegerField()
    currency = models.CharField(max_length=3)
    exponent = models.PositiveSmallIntegerField(help_text="The decimals of a minor unit: 2 for cents.")
    note = models.CharField(max_length=400, blank=True)
    key = models.CharField(max_length=100, blank=True, help_text="A request that repeats it adds nothing.")
    created_at = models.DateTimeField()

    class Meta:
        verbose_name_plural = "ledger entries"
        indexes = [models.Index(fields=["study_id", "id"], name="ledger_by_study")]
        constraints = [
            models.UniqueConstraint(
                fields=["rater", "study_id", "key"], condition=~models.Q(key=""), name="one_per_key"
            )
        ]

    def __str__(self) -> str:
        return f"{self.amount} {self.currency}"

    @property
    def amount(self) -> Decimal:
        return major_units(self.minor_units, self.exponent)


class Payout(Owned):
    """A run of payments. Unless it is cancelled, its lines are in no other."""

    class Method(models.TextChoices):
        FILE = "file", _("By file")
        PROLIFIC_REWARD = "prolific_reward", _("Prolific reward")
        PROLIFIC_BONUS = "prolific_bonus", _("Prolific bonus")

    class State(models.TextChoices):
        PREPARED = "prepared", _("prepared")
        SENDING = "sending", _("sending")
        UNKNOWN = "unknown", _("unknown")
        PAID = "paid", _("paid")
        CANCELLED = "cancelled", _("cancelled")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    study_id = models.UUIDField(null=True, help_text="If it is for one study only.")
    method = models.CharField(max_length=20, choices=Method, default=Method.FILE)
    state = models.CharField(max_length=10, choices=State, default=State.PREPARED)
    currency = models.CharField(max_length=3)
    exponent = models.PositiveSmallIntegerField(help_text="The decimals of a minor unit: 2 for cents.")
    minor_units = models.BigIntegerField()
    raters = models.PositiveIntegerField()
    reference = models.CharField(max_length=100, blank=True, help_text="The payment service's id for it.")
    note = MessageField(default=str, blank=True)
    author = models.CharField(max_length=254)
    created_at = models.DateTimeField(default=timezone.now)
    changed_at = models.DateTimeField(default=timezone.now)
    downloaded_by = models.CharField(max_length=254, blank=True, help_text="Who first took a file of it.")
    downloaded_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"payout-{self.pk.hex[:8]}"

    @property
    def amount(self) -> Decimal:
        return major_units(self.minor_units, self.exponent)

    @property
    def paypal_takes_its_currency(self) -> bool:
        return self.currency in paypal.CURRENCIES

    @property
    def is_in_doubt(self) -> bool:
        """Its call got no clear answer, or its worker died. Only a person can find out whether it was paid."""
        stalled = self.state == self.State.SENDING and self.changed_at < timezone.now() - LONGEST_SENDING
        return stalled or self.state == self.State.UNKNOWN


class PayoutLine(Owned):
    """What a payout settles for one rater in one study. A negative line takes back an overpayment."""

    # Copied from the rater when the payout is prepared, and erased with the rater's own.
    PAYEE = ("name", "email", "paypal")

    payout = models.ForeignKey(Payout, models.PROTECT, related_name="lines", db_index=False)
    rater = models.ForeignKey(Rater, models.PROTECT, related_name="payout_lines")
    study_id = models.UUIDField(db_index=True)
    minor_units = models.BigIntegerField()
    name = models.TextField(blank=True)
    email = models.EmailField(blank=True)
    paypal = models.EmailField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["payout", "rater", "study_id"], name="one_line_per_study"),
            models.CheckConstraint(condition=~models.Q(minor_units=0), name="lines_settle_something"),
        ]

    def __str__(self) -> str:
        return f"Line of {self.payout_id}"
