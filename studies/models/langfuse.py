"""A study's ties to a Langfuse project."""

import uuid

from django.db import models

from studies.models.evidence import Judgment
from studies.models.material import Study
from tenancy.models.scoping import Owned


class LangfuseProject(Owned):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    study = models.OneToOneField(Study, models.CASCADE, related_name="langfuse")
    address = models.CharField(max_length=500)
    public_key = models.CharField(max_length=200)
    encrypted_secret = models.TextField(blank=True, help_text="Empty once it is disconnected.")
    remote_id = models.CharField(max_length=200)
    name = models.CharField(max_length=200)
    schedule = models.JSONField(default=dict, help_text="Which traces an ongoing study pulls, and how often.")
    pulled_until = models.DateTimeField(null=True, help_text="When the last pull that succeeded began.")
    next_pull_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name


class LangfuseTrace(Owned):
    """Where an output came from. It is kept apart from the output, so that it is never a slice and never shown."""

    project = models.ForeignKey(LangfuseProject, models.CASCADE, related_name="traces", db_index=False)
    case = models.CharField(max_length=200)
    system = models.CharField(max_length=200)
    digest = models.CharField(max_length=64, help_text="Of the output: another text gets none of this trace's scores.")
    trace_id = models.CharField(max_length=200)
    observation_id = models.CharField(max_length=200, blank=True)
    environment = models.CharField(max_length=40, blank=True, help_text="Empty until Langfuse has been asked for it.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "case", "system", "digest"], name="one_trace_per_output")
        ]

    def __str__(self) -> str:
        return self.trace_id


class LangfuseScore(Owned):
    """Each state is stored before the call that it stands for, so a crash never leaves a score unaccounted for."""

    class State(models.TextChoices):
        SENDING = "sending"
        SENT = "sent"
        WITHDRAWING = "withdrawing"
        WITHDRAWN = "withdrawn"

    project = models.ForeignKey(LangfuseProject, models.PROTECT, related_name="scores")
    judgment = models.ForeignKey(Judgment, models.PROTECT, related_name="langfuse_scores", db_index=False)
    name = models.CharField(max_length=200)
    system = models.CharField(max_length=200)
    state = models.CharField(max_length=12, choices=State, default=State.SENDING)
    withdrawals = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["judgment", "name", "system"], name="one_score_per_answer")]

    def __str__(self) -> str:
        return self.name
