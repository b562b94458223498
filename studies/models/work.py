"""The judgments that a study is owed, and who is working on them."""

import uuid
from datetime import UTC, datetime

from django.db import models

from raters.models import ExamAttempt, Rater
from studies.models.material import Case, Gold, Study
from tenancy.links import new_secret
from tenancy.scoping import Owned

NEVER_LEASED = datetime(2000, 1, 1, tzinfo=UTC)


class Purpose(models.TextChoices):
    TRAINING = "training"
    EXAM = "exam"
    WORK = "work"
    HIDDEN_GOLD = "hidden_gold"


class Participant(Owned):
    """One rater's way through one study. Every change to it holds the rater's lock."""

    class Stage(models.TextChoices):
        TRAINING = "training"
        EXAM = "exam"
        WORK = "work"
        FAILED = "failed"
        EXCLUDED = "excluded"
        FINISHED = "finished"  # A member who may now see the results, and so gets no further task.

    study = models.ForeignKey(Study, models.PROTECT, related_name="+", db_index=False)
    rater = models.ForeignKey(Rater, models.PROTECT, related_name="+")
    stage = models.CharField(max_length=10, choices=Stage)
    member = models.CharField(max_length=254, blank=True, help_text="Their address, if they are on the team.")
    block = models.PositiveIntegerField(null=True, help_text="Given with their first task.")
    rubric_hash = models.CharField(max_length=64, help_text="The revision that they last answered under.")
    qualification = models.ForeignKey(ExamAttempt, models.PROTECT, null=True, related_name="+")
    queue = models.JSONField(default=list, help_text="The training or exam items to come, as [gold id, order].")
    feedback_on = models.UUIDField(null=True, help_text="The task whose feedback the rater has yet to read.")
    seed = models.CharField(max_length=40, default=new_secret, help_text="Places hidden gold.")
    cursor = models.BigIntegerField(default=0, help_text="The position of the last slot leased.")
    reserved_until = models.DateTimeField(null=True, help_text="Until then, one task's pay is held in the budget.")

    # Running totals, kept in the transaction that stores each judgment.
    answered = models.PositiveIntegerField(default=0)
    worked = models.PositiveIntegerField(default=0, help_text="Answers to work and to hidden gold.")
    paid_tasks = models.PositiveIntegerField(default=0)
    earned = models.BigIntegerField(default=0)
    active_seconds = models.FloatField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "rater"], name="one_participant_per_rater")]

    def __str__(self) -> str:
        return str(self.rater)

    @property
    def is_active(self) -> bool:
        return self.stage in (self.Stage.TRAINING, self.Stage.EXAM, self.Stage.WORK)


class Unit(Owned):
    study = models.ForeignKey(Study, models.PROTECT, related_name="+")
    case = models.ForeignKey(Case, models.PROTECT, related_name="+")
    outputs = models.JSONField(help_text="Output ids. A display order is a list of indexes into this.")
    passed_on = models.PositiveSmallIntegerField(default=0, help_text="Abstentions that gave their slot back.")

    def __str__(self) -> str:
        return unit_name(self.pk)


def unit_name(pk: int) -> str:
    return f"unit-{pk}"


class Slot(Owned):
    """One judgment owed on a unit."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="+")
    unit = models.ForeignKey(Unit, models.PROTECT, related_name="+", db_index=False)
    position = models.BigIntegerField(help_text="Random, and shared by a unit's slots.")
    order = models.JSONField()
    block = models.PositiveIntegerField(default=1)
    holder = models.ForeignKey(Participant, models.PROTECT, null=True, related_name="+", db_index=False)
    free_at = models.DateTimeField(default=NEVER_LEASED)
    filled = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["unit", "holder"], name="one_slot_per_rater")]
        indexes = [
            models.Index(
                fields=["study", "block", "position", "free_at", "id"],
                condition=models.Q(filled=False),
                name="slots_owed",
            )
        ]

    def __str__(self) -> str:
        return f"slot-{self.pk}"


class Task(Owned):
    """One showing to one rater. Its random id is the only id that reaches the browser."""

    class State(models.TextChoices):
        OPEN = "open"
        RELEASED = "released"
        ANSWERED = "answered"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    participant = models.ForeignKey(Participant, models.PROTECT, related_name="+", db_index=False)
    purpose = models.CharField(max_length=20, choices=Purpose)
    slot = models.ForeignKey(Slot, models.PROTECT, null=True, related_name="+", db_index=False)
    unit = models.ForeignKey(Unit, models.PROTECT, null=True, related_name="+", db_index=False)
    gold = models.ForeignKey(Gold, models.PROTECT, null=True, related_name="+", db_index=False)
    order = models.JSONField()
    rubric_hash = models.CharField(max_length=64, help_text="The revision that its page last showed.")
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    rater = models.ForeignKey(Rater, models.PROTECT, related_name="+", db_index=False)
    served_at = models.DateTimeField()
    leased_until = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["rater"], condition=models.Q(state="open"), name="one_open_task")
        ]
        indexes = [
            models.Index(fields=["participant", "gold"], condition=models.Q(gold__isnull=False), name="gold_shown")
        ]

    def __str__(self) -> str:
        return str(self.pk)

    @property
    def looks_like_work(self) -> bool:
        return self.purpose in (Purpose.WORK, Purpose.HIDDEN_GOLD)
