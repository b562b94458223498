"""Statements that PostgreSQL parses and plans once for each connection. Doing that costs it more than running them."""

from collections.abc import Sequence
from typing import Any

from django.db import InterfaceError, OperationalError, models
from django.db import connection as default_connection
from psycopg import RawCursor


def for_the_server(statement: str, parameters: Sequence[Any]) -> tuple[str, list[Any]]:
    """Expressions and fields stand for values to come. Constants go into the text, or no partial index would match."""
    if default_connection.vendor != "postgresql":
        return statement, list(parameters)
    places, to_come = [], []
    for one in parameters:
        if isinstance(one, models.Expression | models.Field):
            to_come.append(one)
            places.append(f"${len(to_come)}")
        else:
            places.append(default_connection.ops.compose_sql("%s", [one]))  # type: ignore[attr-defined]
    return statement % tuple(places), to_come


def run(connection: Any, statement: str, values: list[Any], *, fetch: bool) -> tuple[list[Any], int]:
    """Returns the rows, and how many were changed."""
    if connection.vendor != "postgresql":
        return _execute(connection, connection.cursor(), statement, values, fetch)
    # A request's first reading stands in for Django's check that a kept connection still works.
    if not (connection.health_check_done or connection.in_atomic_block) and statement.startswith("SELECT"):
        connection.health_check_done = True
        try:
            return run(connection, statement, values, fetch=fetch)
        except (OperationalError, InterfaceError):
            connection.close()
    connection.close_if_health_check_failed()
    connection.ensure_connection()
    # A cursor that runs the same statement again keeps what it has worked out about its columns.
    if statement not in (cursors := vars(connection.connection).setdefault("juryroom_cursors", {})):
        with connection.wrap_database_errors:
            cursors[statement] = connection.make_cursor(RawCursor(connection.connection))
    return _execute(connection, cursors[statement], statement, values, fetch)


def _execute(connection: Any, cursor: Any, statement: str, values: list[Any], fetch: bool) -> tuple[list[Any], int]:
    with connection.wrap_database_errors:
        cursor.execute(statement, values)
        return cursor.cursor.fetchall() if fetch else [], cursor.cursor.rowcount
