"""Exams, decisions against a rater, and their appeals."""

import uuid
from datetime import datetime

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from juryroom.core.database.message_fields import MessageField
from raters.models.people import Rater
from tenancy.models.scoping import Owned


class Sanction(Owned):
    """A decision that costs a rater something. They can read its reason, and appeal."""

    class Kind(models.TextChoices):
        PAUSE = "pause", gettext_lazy("Paused")
        EXCLUSION = "exclusion", gettext_lazy("Excluded from the study")
        ANSWERS = "answers", gettext_lazy("Answers left out of the results")
        REVOCATION = "revocation", gettext_lazy("Qualification revoked")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    rater = models.ForeignKey(Rater, models.PROTECT, related_name="sanctions")
    study_id = models.UUIDField(db_index=True)
    rubric_hash = models.CharField(max_length=64)
    kind = models.CharField(max_length=10, choices=Kind)
    reason = MessageField()
    author = models.CharField(max_length=254)
    created_at = models.DateTimeField(default=timezone.now)
    retrained_at = models.DateTimeField(null=True, help_text="When retraining ended a pause.")
    lifted_at = models.DateTimeField(null=True)
    lifted_by = models.CharField(max_length=254, blank=True)
    lifting_reason = MessageField(default=str, blank=True)

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.rater}"


class Appeal(Owned):
    class State(models.TextChoices):
        OPEN = "open"
        UPHELD = "upheld"
        REFUSED = "refused"

    sanction = models.OneToOneField(Sanction, models.PROTECT, primary_key=True, related_name="appeal")
    text = models.TextField(blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    created_at = models.DateTimeField(default=timezone.now)
    decision = models.TextField(blank=True)
    decided_by = models.CharField(max_length=254, blank=True)
    decided_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Appeal against {self.sanction_id}"


class ExamAttempt(Owned):
    """A finished exam. One that was passed is the rater's qualification on that rubric."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    rater = models.ForeignKey(Rater, models.PROTECT, related_name="exam_attempts")
    study_id = models.UUIDField()
    rubric_hash = models.CharField(max_length=64)
    number = models.PositiveSmallIntegerField()
    hits = models.PositiveSmallIntegerField()
    items = models.PositiveSmallIntegerField()
    missed = models.JSONField(default=list, help_text="The ids of those items.")
    passed = models.BooleanField()
    finished_at = models.DateTimeField()
    expires_at = models.DateTimeField()
    revocation = models.ForeignKey(Sanction, models.PROTECT, null=True, related_name="revoked_attempts")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study_id", "rater", "number"], name="one_score_per_attempt")]

    def __str__(self) -> str:
        return str(self.score)

    @property
    def score(self) -> str:
        return _("{hits} of {items}").format(hits=self.hits, items=self.items)

    def status(self, now: datetime) -> str:
        if not self.passed:
            return "failed"
        if self.revocation_id:
            return "revoked"
        return "expired" if self.expires_at <= now else "valid"
