"""Work that is done outside a request: jobs, and the delivery of webhooks."""

import uuid

from django.db import models
from django.utils import timezone

from juryroom.core.database.message_fields import MessageField
from juryroom.core.errors import Problem
from tenancy.models.scoping import Owned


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
    title = MessageField()
    subject = models.UUIDField(db_index=True)
    arguments = models.JSONField(default=dict)
    actor = models.CharField(max_length=254)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    progress = models.FloatField(default=0)
    result = MessageField(null=True)
    errors = MessageField(default=list)
    attempts = models.PositiveSmallIntegerField(default=0)
    lease_until = models.DateTimeField(default=timezone.now)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return str(self.title)

    @property
    def problems(self) -> list[Problem]:
        return [Problem(**error) for error in self.errors]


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


class Delivery(Owned):
    """One event on its way to one webhook."""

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
    outcome = MessageField(default=str, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [models.Index(fields=["due_at"], condition=models.Q(state="waiting"), name="deliveries_waiting")]

    def __str__(self) -> str:
        return self.event
