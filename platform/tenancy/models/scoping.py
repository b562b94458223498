"""Tenancy fails closed: a query on an organization's rows raises unless it runs `within` that organization."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, ClassVar, Self

from django.db import models
from django_scopes import ScopedManager, scope


class Owned(models.Model):
    """A row that belongs to one organization."""

    # No index of its own: every query narrows by something more selective, and inserts stay cheap.
    organization = models.ForeignKey("tenancy.Organization", models.PROTECT, related_name="+", db_index=False)

    if TYPE_CHECKING:
        objects: ClassVar[models.Manager[Self]] = models.Manager()
    else:
        objects = ScopedManager(organization="organization")

    class Meta:
        abstract = True


def within(organization_id: int) -> AbstractContextManager[None]:
    # django-scopes reads None as "every tenant"; int() refuses it.
    return scope(organization=int(organization_id))
