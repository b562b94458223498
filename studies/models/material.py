"""A study and what it puts before raters. All of it is frozen when the study opens."""

import uuid
from dataclasses import dataclass
from functools import cached_property

from django.db import models
from django.utils import timezone

from studies.protocol import Protocol
from tenancy.scoping import Owned


@dataclass(frozen=True)
class Plan:
    """What a study's protocol and files come to."""

    units: int = 0
    slots: int = 0
    training_gold: int = 0
    exam_gold: int = 0
    hidden_gold: int = 0
    units_kept_for_gold: int = 0
    outputs_naming_system: int = 0


class Study(Owned):
    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        CLOSED = "closed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    title = models.CharField(max_length=200)
    document = models.JSONField("protocol")
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    revision = models.PositiveIntegerField(default=0, help_text="Counts every change but a rater's answer.")
    protocol_hash = models.CharField(max_length=64, blank=True)
    rubric_hash = models.CharField(max_length=64, blank=True)
    frozen_plan = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)
    changed_at = models.DateTimeField(auto_now=True)
    opened_at = models.DateTimeField(null=True)
    closed_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.title

    @cached_property
    def protocol(self) -> Protocol:
        return Protocol.model_validate(self.document)

    @property
    def plan(self) -> Plan:
        return Plan(**self.frozen_plan)

    @property
    def is_draft(self) -> bool:
        return self.state == self.State.DRAFT

    @property
    def is_open(self) -> bool:
        return self.state == self.State.OPEN


class System(Owned):
    study = models.ForeignKey(Study, models.CASCADE, related_name="+", db_index=False)
    name = models.CharField(max_length=200)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_system_per_name")]

    def __str__(self) -> str:
        return self.name


class Prompted(Owned):
    """What a rater sees above the outputs, which is alike for a case and for gold."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+", db_index=False)
    prompt = models.JSONField()
    materials = models.JSONField(default=dict)
    layout = models.CharField(max_length=60)
    prompt_digest = models.CharField(max_length=64)

    class Meta:
        abstract = True


class Case(Prompted):  # type: ignore[django-manager-missing]
    key = models.CharField(max_length=200)
    slices = models.JSONField(default=dict)
    digest = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="one_case_per_key")]

    def __str__(self) -> str:
        return self.key


class Output(Owned):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    case = models.ForeignKey(Case, models.CASCADE, related_name="outputs", db_index=False)
    system = models.ForeignKey(System, models.CASCADE, related_name="+")
    content = models.JSONField()
    fields = models.JSONField(default=dict, help_text="Further columns, where they differ from the case's slices.")
    digest = models.CharField(max_length=64)
    length = models.PositiveIntegerField(help_text="Characters that a rater sees.")
    names_its_system = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["case", "system"], name="one_output_per_system")]

    def __str__(self) -> str:
        return str(self.pk)


class Gold(Prompted):
    class Use(models.TextChoices):
        TRAINING = "training"
        EXAM = "exam"
        HIDDEN = "hidden"

    outputs = models.JSONField()
    answers = models.JSONField()
    explanation = models.TextField(blank=True)
    use = models.CharField(max_length=10, choices=Use, blank=True, help_text="If empty, opening deals it out.")
    digest = models.CharField(max_length=64)

    class Meta:
        verbose_name_plural = "gold"
        constraints = [models.UniqueConstraint(fields=["study", "digest"], name="one_gold_per_unit")]

    def __str__(self) -> str:
        return f"gold-{self.pk}"
