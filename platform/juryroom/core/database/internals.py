"""All that relies on parts of Django's database layer that are not public. Check it when upgrading Django."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import DEFAULT_DB_ALIAS, InterfaceError, OperationalError, connections, models
from django.db.models import sql
from django.db.models.base import ModelState
from psycopg import RawCursor

RowReader = Callable[[list[Any]], list[Any]]


def compile_select(queryset: models.QuerySet[Any, Any]) -> tuple[str, Sequence[Any], RowReader]:
    """Returns its SQL, its parameters, and a function that turns fetched rows into what the queryset would yield."""
    compiler: Any = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
    statement, parameters = compiler.as_sql()
    converters = compiler.get_converters([column for column, *_ in compiler.select])
    build: Callable[[list[Any]], Any] = tuple
    if compiler.query.default_cols:
        build = _instance_builder(compiler.klass_info, compiler.select, compiler.annotation_col_map)
    return statement, parameters, lambda rows: list(map(build, compiler.apply_converters(rows, converters)))


def _instance_builder(
    klass_info: dict[str, Any], columns: list[Any], annotations: Mapping[str, int]
) -> Callable[[list[Any]], Any]:
    """Fills an instance's attributes at once, as unpickling does. It follows only forward relations."""
    model, places = klass_info["model"], klass_info["select_fields"]
    names = [columns[place][0].target.attname for place in places]
    first, end = places[0], places[-1] + 1
    key = first + names.index(model._meta.pk.attname)
    related = {
        info["field"].cache_name: _instance_builder(info, columns, {})
        for info in klass_info.get("related_klass_infos", ())
    }

    def build(row: list[Any]) -> Any:
        if row[key] is None:
            return None
        instance, state = model.__new__(model), ModelState()
        state.db, state.adding = DEFAULT_DB_ALIAS, False
        state.fields_cache = {name: build_related(row) for name, build_related in related.items()}
        vars(instance).update(zip(names, row[first:end], strict=True), _state=state)
        for name, place in annotations.items():
            setattr(instance, name, row[place])
        return instance

    return build


def compile_update(queryset: models.QuerySet[Any], changes: dict[str, Any]) -> tuple[str, Sequence[Any]]:
    query: Any = queryset.query.chain(sql.UpdateQuery)
    query.add_update_values(changes)
    return query.get_compiler(DEFAULT_DB_ALIAS).as_sql()


def prepare_statement(statement: str, parameters: Sequence[Any]) -> tuple[str, list[Any]]:
    """Returns SQL for `execute`, and the expressions and fields among the parameters, which stand for later values.

    On PostgreSQL the other parameters go into the text, or no partial index would match. On SQLite they are kept.
    """
    connection: Any = connections[DEFAULT_DB_ALIAS]
    if connection.vendor != "postgresql":
        return statement, list(parameters)
    places, placeholders = [], []
    for parameter in parameters:
        if isinstance(parameter, models.Expression | models.Field):
            placeholders.append(parameter)
            places.append(f"${len(placeholders)}")
        else:
            places.append(connection.ops.compose_sql("%s", [parameter]))
    return statement % tuple(places), placeholders


def execute(connection: Any, statement: str, values: list[Any], *, fetch: bool) -> tuple[list[Any], int]:
    """Returns the rows, and how many were changed. PostgreSQL plans each statement once for each connection."""
    # A request's first reading stands in for Django's check that a kept connection still works.
    is_unchecked = connection.health_check_enabled and not (connection.health_check_done or connection.in_atomic_block)
    if is_unchecked and statement.startswith("SELECT"):
        connection.health_check_done = True
        try:
            return execute(connection, statement, values, fetch=fetch)
        except (OperationalError, InterfaceError):
            connection.close()
    with connection.wrap_database_errors:
        cursor = _cursor_for(connection, statement) if connection.vendor == "postgresql" else connection.cursor()
        cursor.execute(statement, values)
        return cursor.cursor.fetchall() if fetch else [], cursor.cursor.rowcount


def _cursor_for(connection: Any, statement: str) -> Any:
    """Returns the statement's own cursor, which keeps what it has worked out about the columns between runs."""
    connection.close_if_health_check_failed()
    if connection.connection is None:
        connection.ensure_connection()
    cursors = vars(connection.connection).setdefault("juryroom_cursors", {})
    if statement not in cursors:
        cursors[statement] = connection.make_cursor(RawCursor(connection.connection))
    return cursors[statement]


def copy_rows(statement: str, rows: Iterable[Sequence[Any]]) -> None:
    """Runs PostgreSQL's COPY FROM STDIN."""
    connection = connections[DEFAULT_DB_ALIAS]
    with connection.cursor() as cursor, connection.wrap_database_errors, cursor.cursor.copy(statement) as copy:
        for row in rows:
            copy.write_row(row)


@contextmanager
def deferred_transactions() -> Iterator[None]:
    """Lets a SQLite transaction that begins inside go without the write lock."""
    connection: Any = connections[DEFAULT_DB_ALIAS]
    connection.ensure_connection()
    usual, connection.transaction_mode = connection.transaction_mode, "DEFERRED"
    try:
        yield
    finally:
        connection.transaction_mode = usual
