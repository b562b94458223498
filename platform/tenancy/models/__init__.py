import uuid
from typing import Any, ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.db import models
from django.utils import timezone

from juryroom.core.errors import Problem
from juryroom.core.wording import reworded, say
from tenancy.models.scoping import Owned
from tenancy.models.worded import Worded


class User(AbstractBaseUser, PermissionsMixin):
    """A member of organizations, or the installation's operator. Raters have no account."""

    email = models.EmailField(unique=True)
    is_active = models.BooleanField(default=True)
    is_staff = models.BooleanField("operator", default=False)
    unproven = models.BooleanField(default=False, help_text="Made through an invitation, which its sender also held.")

    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()

    USERNAME_FIELD = "email"


class Organization(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    contact_days = models.PositiveIntegerField(default=365, help_text="How long idle raters’ contact details are kept.")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class Role(models.TextChoices):
    # From least to most: each may do all that the ones before it may.
    VIEWER = "viewer", say("Viewer")
    MANAGER = "manager", say("Manager")
    OWNER = "owner", say("Owner")


# As they stand within a sentence.
ROLE_NOUNS: dict[str, str] = {Role.VIEWER: say("viewer"), Role.MANAGER: say("manager"), Role.OWNER: say("owner")}


class Member(Owned):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    role = models.CharField(max_length=10, choices=Role)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organization", "user"], name="one_membership")]

    def __str__(self) -> str:
        return self.user.email

    def holds(self, role: Role) -> bool:
        return Role.values.index(self.role) >= Role.values.index(role)

    @property
    def can_manage(self) -> bool:
        return self.holds(Role.MANAGER)

    @property
    def is_owner(self) -> bool:
        return self.holds(Role.OWNER)


class MemberInvitation(Owned):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    email = models.EmailField()
    role = models.CharField(max_length=10, choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    invited_by = models.ForeignKey(Member, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.email


class ApiToken(Owned):
    """Ties one of knox's hashed tokens to a member, whose role it acts with."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    credential = models.OneToOneField("knox.AuthToken", models.CASCADE, related_name="+")
    name = models.CharField(max_length=100)
    read_only = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class KeyMark(models.Model):
    """One row, by which a command knows whether it has the installation's secret key."""

    digest = models.CharField(max_length=64)

    def __str__(self) -> str:
        return "The mark of the secret key"


class SignInLink(models.Model):
    """A one-time link. With no user, it sets up the installation's first organization."""

    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Sign-in link for {self.user or 'the first owner'}"


class Receipt(models.Model):
    """The record that a POST was received, by which a repeat of it is recognized. It names no user or organization."""

    digest = models.CharField(max_length=64, unique=True)
    page = models.CharField(max_length=64, db_index=True, help_text="The same for all that one loaded form sends.")
    made_changes = models.BooleanField(default=False)
    failed = models.BooleanField(default=False)
    saved_version = models.CharField(max_length=64, blank=True, help_text="For an edit, the version that it left.")
    encrypted_response = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    finished_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Receipt {self.pk}"


class AuditEntry(Owned):
    actor = models.CharField(max_length=254)
    action = models.CharField(max_length=50)
    subject = models.CharField(max_length=254)
    details = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "audit entries"
        indexes = [models.Index(fields=["organization", "id"], name="audit_by_organization")]

    def __str__(self) -> str:
        return f"{self.action} {self.subject}"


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

    job = models.ForeignKey(Job, models.CASCADE, related_name="+")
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
    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="+")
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


class Erasure(models.Model):
    """The record that an organization was erased, and by whom. While it is unfinished, its evidence can be deleted."""

    organization_id = models.BigIntegerField()
    slug = models.CharField(max_length=50)
    actor = models.CharField(max_length=254)
    asked_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Erasure of {self.slug}"
