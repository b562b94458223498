import gc
import os
from datetime import UTC, datetime

import pytest
import requests
import time_machine
from django.core import signals
from django.db import close_old_connections, connection
from hypothesis import HealthCheck, settings
from rest_framework.test import DjangoTestAdapter

from tenancy.models.scoping import within
from tenancy.organizations import accounts, members, tokens
from tests.support.databases import copy_migrated_sqlite, postgresql_database
from tests.support.installation import Installation
from tests.support.judges import Endpoint
from tests.support.mail import mail_server
from tests.support.team import Team

settings.register_profile(
    "quick", max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

# The collector's default is to go through every loaded module again and again, which takes a tenth of the time.
gc.set_threshold(50_000)

# A Juryroom worker gives way to other processes, so busy tests would starve it. At the lowest priority, all are equal.
if hasattr(os, "nice"):
    os.nice(19)

# The files that take longest start first, so that no core is left alone with one at the end.
SLOW_FIRST = ("tests/served/", "tests/released/", "tests/browser/", "tests/juryroom/cli/", "tests/analytics/planning/")


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """Marks the tests that use a database before `-m` chooses, and sorts them after pytest-django has."""
    for item in items:
        # What axe-core finds on a page does not depend on the database.
        if {"db", "installation", "fresh"} & set(item.fixturenames) and "inspector" not in item.fixturenames:
            item.add_marker("database")
    yield
    items.sort(key=place_in_queue)


def place_in_queue(item):
    return next((place for place, folder in enumerate(SLOW_FIRST) if item.nodeid.startswith(folder)), len(SLOW_FIRST))


@pytest.fixture(scope="session")
def django_db_setup(django_test_environment, django_db_blocker):
    """Replaces pytest-django's own, which would migrate in every process and on every run."""
    if connection.vendor == "sqlite":
        with django_db_blocker.unblock():
            connection.ensure_connection()
            copy_migrated_sqlite(connection.connection)
        yield
    else:
        with postgresql_database(connection.settings_dict["NAME"], migrated=True):
            yield


@pytest.fixture(scope="session")
def new_session():
    """Makes HTTP sessions with the application in this process. It is loaded once, as in a server."""
    application = DjangoTestAdapter()

    def make():
        session = requests.Session()
        session.trust_env = False  # No proxy is involved, and looking for one would slow every request.
        session.mount("http://", application)
        session.mount("https://", application)
        return session

    return make


@pytest.fixture
def new_team(db, new_session):
    """Makes organizations that are served in this process, inside a transaction that is rolled back."""
    # Between requests Django would close the connection that holds that transaction.
    signals.request_started.disconnect(close_old_connections)
    signals.request_finished.disconnect(close_old_connections)

    def make(slug):
        member = members.create_organization(slug, f"owner@{slug}.example", actor="test")
        _, token = tokens.create_token(member, "Test", actor="test")
        team = Team("http://testserver", new_session, slug, token, accounts.sign_in_url(member.user))
        team.id = member.organization_id
        return team

    yield make
    signals.request_started.connect(close_old_connections)
    signals.request_finished.connect(close_old_connections)


@pytest.fixture
def team(new_team):
    return new_team("acme")


@pytest.fixture
def rows(team):
    """Lets the test itself query the team's rows. Leave it out where a view's own scoping is the point."""
    with within(team.id):
        yield


@pytest.fixture
def queries(db):
    """Counts the SQL statements that a call makes, savepoints aside."""

    def count(call, *arguments, **named):
        statements = []

        def note(execute, sql, *rest):
            statements.append(sql)
            return execute(sql, *rest)

        with connection.execute_wrapper(note):
            call(*arguments, **named)
        return sum("SAVEPOINT" not in sql for sql in statements)

    return count


@pytest.fixture
def clock():
    with time_machine.travel(datetime.now(UTC), tick=False) as traveller:
        yield traveller


@pytest.fixture(scope="session")
def installation(tmp_path_factory):
    """A real server and worker, on SQLite or, with DATABASE_URL and REDIS_URL, on PostgreSQL and Redis."""
    with Installation(tmp_path_factory.mktemp("installation"), migrated=True) as running:
        running.serve()
        yield running


@pytest.fixture
def served_team(installation):
    return installation.new_team()


@pytest.fixture
def endpoint(settings):
    settings.ALLOW_PRIVATE_CALLS = True
    with Endpoint() as server:
        yield server


@pytest.fixture
def mailbox(settings):
    with mail_server() as box:
        settings.EMAIL_URL, settings.DEFAULT_FROM_EMAIL = f"smtp://127.0.0.1:{box.port}", "studies@acme.example"
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", box.port
        yield box
