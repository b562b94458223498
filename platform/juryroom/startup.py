"""What every command does first."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from juryroom.celery import app
from juryroom.data_folder import data_folder

MIGRATION_LOCK = 0x4A555259
NO_DATA = (
    "This installation is empty: it has no account and no organization. Check DATABASE_URL or JURYROOM_DATA, and "
    "that any restore has succeeded."
)


def set_up_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "juryroom.settings"
    # By default the collector runs so often that it slows loading, migrating and serving alike.
    gc.set_threshold(20_000)
    django.setup()
    app.set_current()


def migrate() -> None:
    with one_process_at_a_time():
        if not is_migrated():
            call_command("migrate", verbosity=0, skip_checks=True)


def is_migrated() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def has_data() -> bool:
    """Says whether anyone has ever set this installation up. Its tables may be any release's, or missing."""
    tables = {"tenancy_user", "tenancy_organization", "tenancy_erasure"} & set(connection.introspection.table_names())
    with connection.cursor() as cursor:
        return any(cursor.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone() for table in tables)


@contextmanager
def one_process_at_a_time() -> Iterator[None]:
    """Holds the lock for migrating, as a server and its workers are often started together."""
    if connection.vendor == "sqlite":
        with FileLock(data_folder() / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])
