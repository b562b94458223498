"""What every command does first."""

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


def set_up_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "juryroom.settings"
    django.setup()
    app.set_current()


def migrate() -> None:
    with one_process_at_a_time():
        if not is_migrated():
            call_command("migrate", verbosity=0, skip_checks=True)


def is_migrated() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


@contextmanager
def one_process_at_a_time() -> Iterator[None]:
    """A server and its workers are often started together."""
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
