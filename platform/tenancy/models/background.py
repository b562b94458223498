"""Work that is done outside a request: jobs, and the delivery of webhooks."""

import uuid
from typing import Any

from django.db import models
from django.utils import timezone

from juryroom.core.errors import Problem
from juryroom.core.wording import reworded
from tenancy.models.scoping import Owned
from tenancy.models.worded import Worded


class Job(Owned):
    """Long work, as a row with a lease. The broker only says that the row is there."""

    class State(models.TextChoices):
        HELD = "held"  # Its files wait for someone to confirm how they are read.
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    task = models.CharField(max_length=100)
    title = models.CharField(max_length=300)
    subject = models.UUIDField(db_index=True)
    arguments = models.JSONField(default=dict)
    actor = models.CharField(max_length=254)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    progress = models.FloatField(default=0)
    result = models.JSONField(null=True)
    errors = models.JSONField(default=list)
    recipes = models.JSONField(default=dict)
    attempts = models.PositiveSmallIntegerField(default=0)
    lease_until = models.DateTimeField(default=timezone.now)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.title

    @property
    def worded(self) -> dict[str, Any]:
        """Its title, result and errors, as a page shows them."""
        return reworded({"title": self.title, "result": self.result, "errors": self.errors}, self.recipes)

    @property
    def problems(self) -> list[Problem]:
        return [Problem(**one) for one in self.worded["errors"]]


class JobChunk(Owned):
    """Part of a job's file. It lives in the database so that a worker on another machine can read it."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="chunks")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"Part of {self.job_id}"


class Webhook(Owned):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    host = models.CharField(max_length=300)
    encrypted_url = models.TextField(help_text="A chat tool's address is its credential.")
    encrypted_secret = models.TextField()
    events = models.JSONField()
    enabled = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.host


class Delivery(Worded):
    """One event on its way to one webhook."""

    WORDED = ("outcome",)

    class State(models.TextChoices):
        WAITING = "waiting"
        DELIVERED = "delivered"
        FAILED = "failed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    event = models.CharField(max_length=40)
    subject = models.CharField(max_length=40, blank=True)
    body = models.TextField()
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    outcome = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [models.Index(fields=["due_at"], condition=models.Q(state="waiting"), name="deliveries_waiting")]

    def __str__(self) -> str:
        return self.event
