"""Organizations, and the users who are their members."""

import uuid
from typing import ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.db import models
from django.utils import timezone
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from tenancy.models.scoping import Owned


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
    VIEWER = "viewer", _("Viewer")
    MANAGER = "manager", _("Manager")
    OWNER = "owner", _("Owner")


# As they stand within a sentence.
ROLE_NOUNS: dict[str, str | Promise] = {Role.VIEWER: _("viewer"), Role.MANAGER: _("manager"), Role.OWNER: _("owner")}


class Member(Owned):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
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
    invited_by = models.ForeignKey(Member, models.CASCADE, related_name="sent_invitations")
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.email
