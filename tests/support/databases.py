"""Databases for tests. Migrating takes many seconds, so most are copies of one that Juryroom has migrated."""

import atexit
import hashlib
import os
import re
import secrets
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import django
import psycopg
import redis
from django.apps import apps
from filelock import FileLock

from tests.support.needs import absent

TEMPLATES = Path(__file__).parents[2] / ".pytest_cache" / "databases"
MIGRATE = """
from django.db import connection
from juryroom import startup
startup.set_up_django()
startup.migrate()
connection.close()  # Moves what is in SQLite's write-ahead log into the file itself.
"""


def copy_migrated_sqlite(connection):
    """Fills an open SQLite database with every table and trigger, and no organization."""
    with closing(sqlite3.connect(_sqlite_template())) as template:
        template.backup(connection)


@contextmanager
def postgresql_database(name=None, *, migrated):
    """Yields the URL of a new database on the server at DATABASE_URL. Then it drops that, and its queue in Redis."""
    url, name = os.environ["DATABASE_URL"], name or f"juryroom_test_{secrets.token_hex(4)}"
    with ExitStack() as cleanup:
        try:
            server = cleanup.enter_context(psycopg.connect(url, autocommit=True))
        except psycopg.OperationalError as error:
            absent(f"PostgreSQL does not answer at DATABASE_URL: {error}")
        template = _postgresql_template() if migrated else "template1"
        server.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        cleanup.callback(server.execute, f"DROP DATABASE {name} WITH (FORCE)")
        if "REDIS_URL" in os.environ:
            broker = redis.Redis.from_url(os.environ["REDIS_URL"])
            try:
                broker.ping()
            except redis.ConnectionError as error:
                absent(f"Redis does not answer at REDIS_URL: {error}")
            cleanup.callback(lambda: [broker.delete(key) for key in broker.scan_iter(f"juryroom:{name}:*")])
        yield urlsplit(url)._replace(path=name).geturl()


@cache
def _sqlite_template():
    """Returns a migrated file, which later runs use too until a migration changes."""
    TEMPLATES.mkdir(parents=True, exist_ok=True)
    template = TEMPLATES / f"{_digest_of_migrations()}.sqlite3"
    with FileLock(TEMPLATES / "lock"):
        if not template.exists():
            with tempfile.TemporaryDirectory(dir=TEMPLATES) as folder:
                _migrate(folder, database_url="")
                Path(folder, "juryroom.sqlite3").rename(template)
    return template


@cache
def _postgresql_template():
    """Returns the name of a migrated database, which is dropped when this process ends."""
    cleanup = ExitStack()
    atexit.register(cleanup.close)
    url = cleanup.enter_context(postgresql_database(migrated=False))
    with tempfile.TemporaryDirectory() as folder:
        _migrate(folder, database_url=url)
    return urlsplit(url).path.removeprefix("/")


def _migrate(folder, database_url):
    env = os.environ | {"JURYROOM_DATA": folder, "DATABASE_URL": database_url}
    subprocess.run([sys.executable, "-c", MIGRATE], env=env, check=True)


def _digest_of_migrations():
    """Covers each migration and the modules that it imports from, such as the one that writes the triggers."""
    migrations = [file for app in apps.get_app_configs() for file in sorted(Path(app.path).glob("migrations/*.py"))]
    source = "".join(file.name + file.read_text("utf-8") for file in migrations)
    digest = hashlib.sha256((django.__version__ + source).encode())
    for name in sorted(set(re.findall(r"^from (\w[\w.]*) import", source, re.MULTILINE))):
        module = find_spec(name)
        if module.has_location:
            digest.update(Path(module.origin).read_bytes())
    return digest.hexdigest()[:16]
