from datetime import UTC, datetime

import pytest
import time_machine
from django.core import signals
from django.db import close_old_connections, connection
from hypothesis import HealthCheck, settings
from rest_framework.test import RequestsClient

from tenancy.models.scoping import within
from tenancy.organizations import accounts, members, tokens
from tests.support.installation import Installation
from tests.support.judges import Endpoint
from tests.support.mail import mail_server
from tests.support.team import Team

settings.register_profile(
    "quick", max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """What axe-core finds on a page does not depend on the database."""
    for item in items:
        if {"db", "installation", "fresh"} & set(item.fixturenames) and "inspector" not in item.fixturenames:
            item.add_marker("database")


@pytest.fixture
def new_team(db):
    """Makes organizations that are served in this process, inside a transaction that is rolled back."""
    # Between requests Django would close the connection that holds that transaction.
    signals.request_started.disconnect(close_old_connections)
    signals.request_finished.disconnect(close_old_connections)

    def make(slug):
        member = members.create_organization(slug, f"owner@{slug}.example", actor="test")
        _, token = tokens.create_token(member, "Test", actor="test")
        team = Team("http://testserver", RequestsClient, slug, token, accounts.sign_in_url(member.user))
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
    with Installation(tmp_path_factory.mktemp("installation")) as running:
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
