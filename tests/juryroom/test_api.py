"""What every call shares."""

import io

import pytest
from django.core.management import call_command


def test_health_and_the_schema_need_no_token(team):
    session = team.new_session()
    assert session.get(f"{team.url}/healthz").json() == {"status": "ok"}
    paths = session.get(f"{team.url}/api/v1/schema/").json()["paths"]
    calls = ("outputs", "gold", "ratings", "open", "close", "invitations", "judgments", "results")
    assert {f"/api/v1/studies/{{study_id}}/{call}/" for call in calls} | {"/api/v1/ledger/"} <= set(paths)


def test_the_schema_is_valid_and_describes_every_call(db):
    printed = io.StringIO()
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=printed)
    assert "scheme: bearer" in printed.getvalue()


def test_the_models_have_their_migrations(db):
    printed = io.StringIO()
    call_command("makemigrations", "--check", "--dry-run", stdout=printed)
    assert printed.getvalue() == "No changes detected\n"


def test_lists_page_by_cursor(team):
    created = [team.draft().id for _ in range(3)]
    first = team.call("GET", "studies/?page_size=2")
    assert set(first) == {"next", "results"}
    assert [study["id"] for study in first["results"] + team.every(first["next"])] == created


@pytest.mark.parametrize(
    ("method", "path", "sent", "status"),
    [
        ("POST", "studies/", {"data": "{", "headers": {"Content-Type": "application/json"}}, 400),
        ("POST", "studies/", {"data": "[" * 100_000, "headers": {"Content-Type": "application/json"}}, 400),
        ("POST", "studies/", {"json": []}, 400),
        ("POST", "studies/", {"json": {"title": "\ud800", "criteria": [{"key": "a"}]}}, 400),
        ("POST", "studies/", {"data": {"title": "A form"}}, 415),
        ("POST", "studies/{}/outputs/", {"files": {"upload": ("a.csv", "x")}}, 400),
        ("POST", "studies/{}/invitations/", {"json": {"count": 0}}, 400),
        ("POST", "studies/{}/invitations/", {"json": {"count": 1, "email": "a@example.org"}}, 400),
        ("POST", "studies/{}/invitations/", {"json": [1]}, 400),
        ("GET", "studies/{}/results/?source=both", {}, 400),
        ("GET", "studies/{}/judgments/?cursor=nonsense", {}, 404),
        ("GET", "studies/{}/judgments/?cursor=cD14", {}, 404),
        ("GET", "studies/?cursor=cD14", {}, 404),
        ("GET", "studies/{}/downloads/all.zip", {}, 404),
        ("GET", "ledger/?study=7", {}, 400),
        ("GET", "studies/7/", {}, 404),
        ("GET", "studies/", {"headers": {"Authorization": "Bearer é"}}, 401),
        ("PUT", "studies/", {}, 405),
        ("OPTIONS", "studies/{}/unseal/", {}, 405),
    ],
)
def test_every_mistake_gets_one_shape_of_answer(team, method, path, sent, status):
    answer = team.call(method, path.format(team.draft().id), expect=status, **sent)
    assert answer["errors"][0]["message"] in answer["detail"]
    assert set(answer["errors"][0]) == {"message", "line", "field"}
