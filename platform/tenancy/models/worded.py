from collections.abc import Collection
from typing import Any, ClassVar, Self

from django.db import models

from juryroom.core.wording import recipes_of, reworded
from tenancy.models.scoping import Owned


class Worded(Owned):
    """Its `WORDED` fields are stored in English. Where Juryroom wrote them, a page has them in its own language."""

    WORDED: ClassVar[tuple[str, ...]]

    recipes = models.JSONField(null=True, editable=False)

    class Meta:
        abstract = True

    @classmethod
    def from_db(cls, db: str | None, field_names: Collection[str], values: Collection[Any], **options: Any) -> Self:
        read = vars(row := super().from_db(db, field_names, values, **options))
        read |= {name: reworded(read[name], read.get("recipes")) for name in cls.WORDED if name in read}
        return row

    def save(self, **options: Any) -> None:
        self.recipes = recipes_of([getattr(self, name) for name in self.WORDED])
        super().save(**options)
