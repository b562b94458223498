"""Refusing an edit that started from values which have changed since.

A version is a digest of the values that an edit can overwrite, so a change to anything else leaves it as it is. A form
carries the version that it showed, through the `edit_version` tag, and an API call may send one as `If-Match`.
"""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import QuerySet
from django.utils.crypto import salted_hmac
from django.utils.functional import Promise
from django.utils.translation import gettext as _
from typing_extensions import TypedDict

from juryroom.core.database.write_hooks import before_each_write
from juryroom.core.errors import Conflict
from juryroom.core.messages import Text
from tenancy.models import Member

EDITABLES: dict[str, "Editable"] = {}


class Stale(Conflict):
    status = 412

    def __init__(self, editable: "Editable") -> None:
        self.editable = editable
        super().__init__(_("This was changed after you opened it, so your edit was not saved."))


@dataclass(frozen=True)
class Editable:
    """A kind of thing that can be edited. `load` and `lock` take the member, and the ids in the edit's route."""

    name: str
    attributes: Mapping[str, Any]  # The type of each value that an edit overwrites, by its name.
    load: Callable[..., Any]  # Returns an object with those attributes, or None if nothing is saved yet.
    lock: Callable[..., QuerySet[Any]]  # The row on which its edits take turns.
    # The labels of the form's fields. A field with no label is never shown.
    labels: Mapping[str, Text | Promise] = field(default_factory=dict)

    def __post_init__(self) -> None:
        EDITABLES[self.name] = self

    @property
    def values_type(self) -> object:
        """The type of what `values_of` returns, for the OpenAPI schema."""
        types = {name: kind | None for name, kind in self.attributes.items()}
        return TypedDict(f"Saved{self.name.title().replace(' ', '')}", types)  # type: ignore[operator]

    def values_of(self, subject: object) -> dict[str, Any]:
        """Returns the editable values by name. A missing subject is None from a view, and "" from a template."""
        return {name: getattr(subject, name) if subject else None for name in self.attributes}

    def version_of(self, subject: object) -> str:
        # Something that is not saved yet has the same version as the blank form that stands for it.
        values = {name: value for name, value in self.values_of(subject).items() if value}
        text = json.dumps(values, sort_keys=True, cls=DjangoJSONEncoder)
        return salted_hmac(f"version of {self.name}", text, algorithm="sha256").hexdigest()[:32]

    def saved_version(self, member: Member, **ids: object) -> str:
        return self.version_of(self.load(member, **ids))


@contextmanager
def require_unchanged(editable: Editable, versions: Collection[str], member: Member, **ids: object) -> Iterator[None]:
    """Raises `Stale` unless the saved version is one of `versions`. The edit inside must write in one transaction.

    The check that counts is made under a lock within that transaction, just before its first write. So no other edit
    can come between the two, and no lock is held while an edit first asks another service.
    """
    is_locked = False

    def check() -> None:
        if editable.saved_version(member, **ids) not in versions:
            raise Stale(editable)

    def lock_and_check() -> None:
        nonlocal is_locked
        if not is_locked:
            is_locked = True
            list(editable.lock(member, **ids).select_for_update(no_key=True))
            check()

    check()  # Before the edit's own checks, whose refusals would mislead if it is stale.
    with before_each_write(lock_and_check):
        yield
