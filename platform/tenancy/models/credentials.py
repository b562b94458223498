"""The ways to prove who is asking, other than a password."""

import uuid

from django.db import models
from django.utils import timezone

from tenancy.models.organizations import Member, User
from tenancy.models.scoping import Owned


class ApiToken(Owned):
    """Ties one of knox's hashed tokens to a member, whose role it acts with."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="api_tokens")
    credential = models.OneToOneField("knox.AuthToken", models.CASCADE, related_name="api_token")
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

    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="sign_in_links")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Sign-in link for {self.user or 'the first owner'}"
