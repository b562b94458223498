"""Writing many rows at once."""

from collections.abc import Sequence
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models

WIDE = (models.JSONField, models.TextField, models.CharField)
NEXT_IDS = "SELECT nextval((SELECT pg_get_serial_sequence(%s, %s)::regclass)) FROM generate_series(1, %s)"


def insert_all(rows: Sequence[Any]) -> int:
    """As `bulk_create`, in a third of its time on PostgreSQL."""
    connection = connections[DEFAULT_DB_ALIAS]
    if not rows:
        return 0
    if connection.vendor != "postgresql":
        return len(type(rows[0])._base_manager.bulk_create(rows))
    meta = rows[0]._meta
    fields, columns = meta.concrete_fields, ", ".join(f'"{one.column}"' for one in meta.concrete_fields)
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if meta.auto_field:
            cursor.execute(NEXT_IDS, [meta.db_table, meta.auto_field.column, len(rows)])
            for row, (pk,) in zip(rows, cursor.fetchall(), strict=True):
                row.pk = pk
        with cursor.cursor.copy(f'COPY "{meta.db_table}" ({columns}) FROM STDIN') as copy:
            for row in rows:
                copy.write_row([one.get_db_prep_save(getattr(row, one.attname), connection) for one in fields])
    return len(rows)


def tell_the_planner(*grown: type[models.Model]) -> None:
    """Until PostgreSQL has noticed that a table has grown, it may plan to read all of it for one row."""
    connection = connections[DEFAULT_DB_ALIAS]
    if connection.vendor == "postgresql":
        for meta in (model._meta for model in grown):
            columns = ", ".join(f'"{one.column}"' for one in meta.concrete_fields if not isinstance(one, WIDE))
            with connection.cursor() as cursor:
                cursor.execute(f"ANALYZE (SKIP_LOCKED) {meta.db_table} ({columns})")
