"""Writing many rows at once."""

import json
from collections.abc import Sequence
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models

WIDE = (models.JSONField, models.TextField, models.CharField)
NEXT_IDS = "SELECT nextval((SELECT pg_get_serial_sequence(%s, %s)::regclass)) FROM generate_series(1, %s)"


def insert_all(model: Any, rows: Sequence[dict[str, Any]]) -> int:
    """Each row has plain values by column, and is given its `id`. On PostgreSQL, that is much faster than Django."""
    connection, meta = connections[DEFAULT_DB_ALIAS], model._meta
    if not rows:
        return 0
    fields = meta.concrete_fields
    if connection.vendor != "postgresql":
        made = [model(**{one.attname: row[one.attname] for one in fields if one.attname in row}) for row in rows]
        for row, one in zip(rows, model._base_manager.bulk_create(made), strict=True):
            row["id"] = one.pk
        return len(rows)
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if meta.auto_field:
            cursor.execute(NEXT_IDS, [meta.db_table, meta.auto_field.column, len(rows)])
            for row, (pk,) in zip(rows, cursor.fetchall(), strict=True):
                row["id"] = pk
        names = ", ".join(f'"{one.column}"' for one in fields)
        with cursor.cursor.copy(f'COPY "{meta.db_table}" ({names}) FROM STDIN') as copy:
            for values in zip(*(_column(one, rows) for one in fields), strict=True):
                copy.write_row(values)
    return len(rows)


def _column(field: Any, rows: Sequence[dict[str, Any]]) -> list[Any]:
    name = field.attname
    values = [row[name] for row in rows] if name in rows[0] else [field.get_default() for _ in rows]
    return (
        [None if one is None else json.dumps(one) for one in values] if isinstance(field, models.JSONField) else values
    )


def tell_the_planner(*grown: type[models.Model]) -> None:
    """Until PostgreSQL has noticed that a table has grown, it may plan to read all of it for one row."""
    connection = connections[DEFAULT_DB_ALIAS]
    if connection.vendor == "postgresql":
        for meta in (model._meta for model in grown):
            columns = ", ".join(f'"{one.column}"' for one in meta.concrete_fields if not isinstance(one, WIDE))
            with connection.cursor() as cursor:
                cursor.execute(f"ANALYZE (SKIP_LOCKED) {meta.db_table} ({columns})")
