from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from juryroom.core.database.internals import deferred_transactions


@contextmanager
def snapshot() -> Iterator[None]:
    """Every read inside sees the database as it was at one moment, and keeps no writer waiting."""
    if not transaction.get_autocommit():
        yield
    elif connection.vendor == "postgresql":
        with transaction.atomic():
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            # A subquery for each row makes a long reading look costly, and compiling it takes longer than running it.
            connection.cursor().execute("SET LOCAL jit = off")
            yield
    else:
        with deferred_transactions(), transaction.atomic():
            yield
