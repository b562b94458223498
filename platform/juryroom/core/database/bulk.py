"""Writing many rows at once."""

import json
from collections.abc import Sequence
from typing import Any

from django.db import connection, models

from juryroom.core.database.internals import copy_rows

WIDE_FIELDS = (models.JSONField, models.TextField, models.CharField)
NEXT_IDS = "SELECT nextval((SELECT pg_get_serial_sequence(%s, %s)::regclass)) FROM generate_series(1, %s)"


def insert_all(model: Any, rows: Sequence[dict[str, Any]]) -> int:
    """Inserts rows of plain values by column, and gives each its `id`. On PostgreSQL, that is faster than Django."""
    if not rows:
        return 0
    meta, fields = model._meta, model._meta.concrete_fields
    if connection.vendor != "postgresql":
        names = [field.attname for field in fields]
        instances = [model(**{name: row[name] for name in names if name in row}) for row in rows]
        for row, instance in zip(rows, model.objects.bulk_create(instances), strict=True):
            row["id"] = instance.pk
        return len(rows)
    if meta.auto_field:
        with connection.cursor() as cursor:
            cursor.execute(NEXT_IDS, [meta.db_table, meta.auto_field.column, len(rows)])
            for row, (pk,) in zip(rows, cursor.fetchall(), strict=True):
                row["id"] = pk
    columns = ", ".join(f'"{field.column}"' for field in fields)
    values = zip(*(_column_values(field, rows) for field in fields), strict=True)
    copy_rows(f'COPY "{meta.db_table}" ({columns}) FROM STDIN', values)
    return len(rows)


def _column_values(field: Any, rows: Sequence[dict[str, Any]]) -> list[Any]:
    name = field.attname
    values = [row[name] for row in rows] if name in rows[0] else [field.get_default() for _ in rows]
    if isinstance(field, models.JSONField):
        return [None if value is None else json.dumps(value) for value in values]
    return values


def analyze_tables(*grown: type[models.Model]) -> None:
    """Updates PostgreSQL's statistics. Until it knows that a table has grown, it may scan all of it for one row."""
    if connection.vendor == "postgresql":
        for meta in (model._meta for model in grown):
            columns = ", ".join(
                f'"{field.column}"' for field in meta.concrete_fields if not isinstance(field, WIDE_FIELDS)
            )
            with connection.cursor() as cursor:
                cursor.execute(f"ANALYZE (SKIP_LOCKED) {meta.db_table} ({columns})")
