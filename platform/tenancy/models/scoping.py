"""Tenancy fails closed: a query on an organization's rows raises unless it runs `within` that organization."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, ClassVar, Self, TypeVar

from django.db import models
from django_scopes import ScopedManager, scope

Row = TypeVar("Row", bound=models.Model, covariant=True)

# django-scopes makes its manager's class inside a function, where mypy cannot see it.
if TYPE_CHECKING:
    from django.db.models import Manager
else:
    Manager = type(ScopedManager(organization="organization"))


class OwnedManager(Manager[Row]):
    """Sees only the organization in scope. Related managers, such as `study.cases`, are subclasses of it."""


class Owned(models.Model):
    """A row that belongs to one organization."""

    # No index of its own: every query narrows by something more selective, and inserts stay cheap.
    # No reverse name either: `within` an organization, `objects` already is its rows.
    organization = models.ForeignKey("tenancy.Organization", models.PROTECT, related_name="+", db_index=False)

    objects: ClassVar[OwnedManager[Self]] = OwnedManager()

    class Meta:
        abstract = True


def within(organization_id: int) -> AbstractContextManager[None]:
    # django-scopes reads None as "every tenant"; int() refuses it.
    return scope(organization=int(organization_id))
