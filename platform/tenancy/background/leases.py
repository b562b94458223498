"""Leases, by which one worker at a time has a row's work: a job, or a study's results.

The row's `lease_until` is the whole mechanism. If its worker dies, that time passes and a sweep finds the row again.
"""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import timedelta

from django.db import DEFAULT_DB_ALIAS, Error, connections
from django.db.models import QuerySet
from django.utils import timezone

from tenancy.models.scoping import Row


def unleased(rows: QuerySet[Row]) -> QuerySet[Row]:
    return rows.filter(lease_until__lte=timezone.now())


def take(row: QuerySet[Row], length: timedelta, **changes: object) -> bool:
    """Leases the row and makes the changes, in one statement. Returns False if another worker has it."""
    return extend(unleased(row), length, **changes)


def extend(row: QuerySet[Row], length: timedelta, **changes: object) -> bool:
    """Keeps other workers off the row for this long from now. Returns False if the query no longer matches it."""
    return bool(row.update(lease_until=timezone.now() + length, **changes))


@contextmanager
def auto_extend(row: QuerySet[Row], length: timedelta) -> Iterator[None]:
    """Extends a lease from a thread, so that it can be short even if the work is long and reports no progress."""
    done = threading.Event()

    def keep_extending() -> None:
        with closing(connections[DEFAULT_DB_ALIAS]), suppress(Error):
            while not done.wait(length.total_seconds() / 3):
                extend(row, length)

    thread = threading.Thread(target=keep_extending, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
