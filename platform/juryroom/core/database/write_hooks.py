"""Running a check or a note in the same transaction as whatever a view writes."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from django.db import connection

WRITE = re.compile(r'\s*(?:INSERT(?: OR IGNORE)? INTO|UPDATE|DELETE FROM) "?(\w+)')
# These change even when a request is refused, and hold none of anyone's work.
BOOKKEEPING_TABLES = ("cache", "django_session", "tenancy_receipt")


def before_each_write(callback: Callable[[], None]) -> AbstractContextManager[None]:
    """Calls `callback` just before each statement that changes data. If it raises, the statement is not run."""

    def wrapper(execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        write = WRITE.match(sql)
        if write and write[1] not in BOOKKEEPING_TABLES:
            callback()
        return execute(sql, *arguments)

    return connection.execute_wrapper(wrapper)
