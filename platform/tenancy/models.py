import uuid
from typing import ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.db import models
from django.utils import timezone

from tenancy.scoping import Owned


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
    VIEWER = "viewer"
    MANAGER = "manager"
    OWNER = "owner"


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
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class SignInLink(models.Model):
    """A one-time link. With no user, it sets up the installation's first organization."""

    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Sign-in link for {self.user or 'the first owner'}"


class AuditEntry(Owned):
    actor = models.CharField(max_length=254)
    action = models.CharField(max_length=50)
    subject = models.CharField(max_length=254)
    details = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "audit entries"

    def __str__(self) -> str:
        return f"{self.action} {self.subject}"


class Job(Owned):
    """Long work, as a row with a lease. The broker only says that the row is there."""

    class State(models.TextChoices):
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
    attempts = models.PositiveSmallIntegerField(default=0)
    lease_until = models.DateTimeField(default=timezone.now)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.title


class JobChunk(Owned):
    """Part of a job's file. It lives in the database so that a worker on another machine can read it."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="+")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"Part of {self.job_id}"
