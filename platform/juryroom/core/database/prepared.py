"""Statements that are compiled once and run often. Building a query costs Django several times what running it does.

`@PreparedQuery` and `@PreparedUpdate` decorate an ordinary function that builds a queryset. The function is called
once, with a placeholder for each positional argument, so it may branch only on None and on keyword arguments.
Like any query, the statement sees only the organization in scope, and raises if there is none.
"""

import uuid
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache
from typing import Any, Generic, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django_scopes import ScopeError, get_scope, scope

from juryroom.core.database import internals

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")
Kinds = tuple[type, ...]  # Of the positional arguments.
Variant = tuple[tuple[str, Any], ...]  # The keyword arguments.
FIELD_FOR: dict[type, Any] = {
    int: models.BigIntegerField,
    float: models.FloatField,
    str: models.TextField,
    uuid.UUID: models.UUIDField,
    datetime: models.DateTimeField,
}


class Placeholder(models.Expression):
    """Stands for the argument at `place` or, with no place, for the organization in scope."""

    def __init__(self, kind: type, place: int | None = None) -> None:
        super().__init__(FIELD_FOR[kind]())
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]

    def value_in(self, values: Sequence[Any], connection: Any) -> Any:
        if self.place is not None:
            return self.output_field.get_db_prep_value(values[self.place], connection, prepared=True)
        if "organization" not in (current := get_scope()):
            raise ScopeError("A scope on dimension(s) organization needs to be active for this query.")
        return current["organization"]


class PreparedQuery(Generic[Arguments, Row]):
    """Its function returns a queryset of instances, or of tuples."""

    def __init__(self, build: Callable[Arguments, models.QuerySet[Any, Row]]) -> None:
        self.build = build

    def all(self, *values: Arguments.args, **variant: Arguments.kwargs) -> list[Row]:
        statement, parameters, read = _compiled_select(self.build, tuple(map(type, values)), tuple(variant.items()))
        return read(_execute(statement, parameters, values, fetch=True)[0])

    def first(self, *values: Arguments.args, **variant: Arguments.kwargs) -> Row | None:
        rows = self.all(*values, **variant)
        return rows[0] if rows else None


class PreparedUpdate(Generic[Arguments]):
    """Its function returns a queryset, and the changes to make to it. Calling it returns how many rows changed."""

    def __init__(self, build: Callable[Arguments, tuple[models.QuerySet[Any], dict[str, Any]]]) -> None:
        self.build = build

    def __call__(self, *values: Arguments.args, **variant: Arguments.kwargs) -> int:
        statement, parameters = _compiled_update(self.build, tuple(map(type, values)), tuple(variant.items()))
        return _execute(statement, parameters, values, fetch=False)[1]


def insert(row: models.Model) -> None:
    """Does what `row.save(force_insert=True)` does, for a model with no `auto_now` field, and sends no signal."""
    statement, fields = _insert_statement(type(row))
    [(key,)] = _write(row, statement, fields, fetch=True)
    row.pk = row.pk or key
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def update(row: models.Model, field_names: tuple[str, ...]) -> None:
    """Does what `row.save(update_fields=field_names)` does, with the same limits as `insert`."""
    _write(row, *_update_statement(type(row), field_names), fetch=False)


def _execute(statement: str, parameters: list[Any], values: Sequence[Any], *, fetch: bool) -> tuple[list[Any], int]:
    connection = connections[DEFAULT_DB_ALIAS]
    bound = [
        parameter.value_in(values, connection) if isinstance(parameter, Placeholder) else parameter
        for parameter in parameters
    ]
    return internals.execute(connection, statement, bound, fetch=fetch)


def _write(row: models.Model, statement: str, fields: list[Any], *, fetch: bool) -> list[Any]:
    connection = connections[DEFAULT_DB_ALIAS]
    values = [field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields]
    return internals.execute(connection, statement, values, fetch=fetch)[0]


def _call_with_placeholders(build: Callable[..., Any], kinds: Kinds, variant: Variant) -> Any:
    placeholders = [None if kind is type(None) else Placeholder(kind, place) for place, kind in enumerate(kinds)]
    with scope(organization=Placeholder(int)):
        return build(*placeholders, **dict(variant))


@cache
def _compiled_select(build: Any, kinds: Kinds, variant: Variant) -> tuple[str, list[Any], internals.RowReader]:
    statement, parameters, read = internals.compile_select(_call_with_placeholders(build, kinds, variant))
    return *internals.prepare_statement(statement, parameters), read


@cache
def _compiled_update(build: Any, kinds: Kinds, variant: Variant) -> tuple[str, list[Any]]:
    return internals.prepare_statement(*internals.compile_update(*_call_with_placeholders(build, kinds, variant)))


@cache
def _insert_statement(model: Any) -> tuple[str, list[Any]]:
    meta = model._meta
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns, places = ", ".join(f'"{field.column}"' for field in fields), ", ".join(["%s"] * len(fields))
    statement = f'INSERT INTO "{meta.db_table}" ({columns}) VALUES ({places}) RETURNING "{meta.pk.column}"'
    return internals.prepare_statement(statement, fields)


@cache
def _update_statement(model: Any, field_names: tuple[str, ...]) -> tuple[str, list[Any]]:
    meta = model._meta
    fields = [meta.get_field(name) for name in field_names]
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    statement = f'UPDATE "{meta.db_table}" SET {changes} WHERE "{meta.pk.column}" = %s'
    return internals.prepare_statement(statement, [*fields, meta.pk])
