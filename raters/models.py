"""The people. Studies and judgments appear here only as opaque ids, so that nothing points upward."""

import uuid
from decimal import Decimal

from django.db import models
from django.utils import timezone

from raters.money import major_units
from tenancy.scoping import Owned


class Rater(Owned):
    class Population(models.TextChoices):
        INTERNAL = "internal", "Colleagues"
        EXPERT = "expert", "Experts"
        CROWD = "crowd", "Crowd workers"
        USERS = "users", "Real users"
        SIMULATED = "simulated", "Simulated raters"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    pseudonym = models.CharField(max_length=40)
    name = models.CharField(max_length=100, blank=True, help_text="For managers only. No export of judgments has it.")
    population = models.CharField(max_length=10, choices=Population, default=Population.INTERNAL)
    group = models.CharField(max_length=100, blank=True, help_text="Results are also given by this, or by population.")
    created_at = models.DateTimeField(default=timezone.now)

    # Rest belongs to the person, so it holds across tabs and devices.
    batch = models.PositiveIntegerField(default=1)
    batch_answers = models.PositiveIntegerField(default=0)
    last_answer_at = models.DateTimeField(null=True)
    day_started_at = models.DateTimeField(null=True)
    day_seconds = models.FloatField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organization", "pseudonym"], name="one_rater_per_pseudonym")]

    def __str__(self) -> str:
        return self.pseudonym


class Invitation(Owned):
    """One rater's personal link to one study."""

    rater = models.ForeignKey(Rater, models.PROTECT, related_name="+")
    study_id = models.UUIDField()
    nonce = models.CharField(max_length=40)
    digest = models.CharField(max_length=64, unique=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study_id", "rater"], name="one_invitation_per_study")]

    def __str__(self) -> str:
        return f"Invitation of {self.rater}"


class Consent(Owned):
    rater = models.ForeignKey(Rater, models.PROTECT, related_name="+")
    study_id = models.UUIDField()
    terms = models.JSONField()
    given_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study_id", "rater"], name="one_consent_per_study")]

    def __str__(self) -> str:
        return f"Consent of {self.rater}"


class ExamAttempt(Owned):
    """A finished exam. One that was passed is the rater's qualification on that rubric."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    rater = models.ForeignKey(Rater, models.PROTECT, related_name="+")
    study_id = models.UUIDField()
    rubric_hash = models.CharField(max_length=64)
    number = models.PositiveSmallIntegerField()
    hits = models.PositiveSmallIntegerField()
    items = models.PositiveSmallIntegerField()
    passed = models.BooleanField()
    finished_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study_id", "rater", "number"], name="one_score_per_attempt")]

    def __str__(self) -> str:
        return f"{self.hits} of {self.items}"


class LedgerEntry(Owned):
    """Money owed to a rater. The database refuses to change or delete an entry, so a balance is a sum."""

    class Kind(models.TextChoices):
        TASK = "task"
        SKIP = "skip"

    rater = models.ForeignKey(Rater, models.PROTECT, related_name="+")
    study_id = models.UUIDField()
    judgment_id = models.BigIntegerField(unique=True, null=True)
    kind = models.CharField(max_length=20, choices=Kind)
    minor_units = models.BigIntegerField()
    currency = models.CharField(max_length=3)
    created_at = models.DateTimeField()

    class Meta:
        verbose_name_plural = "ledger entries"
        indexes = [models.Index(fields=["study_id", "id"], name="ledger_by_study")]

    def __str__(self) -> str:
        return f"{self.amount} {self.currency}"

    @property
    def amount(self) -> Decimal:
        return major_units(self.minor_units, self.currency)
