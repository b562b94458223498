"""The order of `natural_key`, in both databases."""

from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Func, TextField

from juryroom.core.natural_order import DIGITS, natural_key


class NaturalOrder(Func):
    """What to sort a text by."""

    function = "natural_key"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: BaseDatabaseWrapper, **context: Any) -> Any:
        padded = rf"regexp_replace(lower(%(expressions)s), '([0-9]+)', '{'0' * DIGITS}\1', 'g')"
        template = rf"regexp_replace({padded}, '0*([0-9]{{{DIGITS},}})', '\1', 'g')"
        return self.as_sql(compiler, connection, template=template, **context)


def add_to_sqlite(connection: BaseDatabaseWrapper, **signal: object) -> None:
    if connection.vendor == "sqlite":
        connection.connection.create_function(
            NaturalOrder.function, 1, lambda text: text and natural_key(text), deterministic=True
        )
