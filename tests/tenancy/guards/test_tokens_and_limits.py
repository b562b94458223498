from dataclasses import replace
from datetime import timedelta

import pytest
from knox.models import AuthToken

from tenancy.guards import rate_limits
from tests.support.team import Team
from tests.tenancy.organizations.test_sign_in import PASSWORD, visit
from tests.tenancy.test_isolation import snapshot


def with_token(team, **options):
    token = team.call("POST", "tokens/", json={"name": "Another", **options})["token"]
    return Team(team.url, team.new_session, team.slug, token, None)


def test_a_token_expires_and_is_stored_only_as_a_hash(team, clock):
    brief = with_token(team, days=2)
    assert brief.token not in f"{list(AuthToken.objects.values())} {snapshot(team.id)}"
    clock.shift(timedelta(hours=47))
    brief.call("GET", "studies/", expect=200)
    clock.shift(timedelta(hours=2))
    brief.call("GET", "studies/", expect=401)


def test_a_token_makes_none_that_outlives_it(team):
    made = (brief := with_token(team, days=2)).call("POST", "tokens/", json={"name": "For good"}, expect=400)
    assert "so must one that it makes" in made["detail"]
    brief.call("POST", "member-invitations/", json={"email": "me@example.org", "role": "owner"}, expect=400)


def test_a_read_only_token_gets_no_link_that_could_write(team):
    study, reader = team.open_study(), with_token(team, read_only=True)
    [link], page = study.links(1), study.call("POST", "sign-up/open/")["url"]
    assert link not in str(reader.call("GET", f"studies/{study.id}/raters/"))
    assert (link in str(study.call("GET", "raters/")), page.startswith("http")) == (True, True)


def test_guessing_locks_one_account_and_not_the_office(team):
    team.colleague("viewer")
    form = visit(team, "/accounts/login/")
    answers = [form.send(login="owner@acme.example", password=f"guess {n}").text for n in range(7)]
    assert ["Too many" in answer for answer in answers] == [False] * 5 + [True] * 2
    assert form.send(login="viewer@acme.example", password=PASSWORD).response.url.endswith("/o/acme/")


def test_the_api_limits_each_token_and_says_when_to_come_back(team, clock, monkeypatch):
    other = with_token(team)
    clock.shift(timedelta(minutes=1))
    monkeypatch.setattr(rate_limits, "API_CALLS", replace(rate_limits.API_CALLS, most=3))
    answers = [team.api.get(f"{team.url}/api/v1/studies/") for _ in range(4)]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
    other.call("GET", "studies/", expect=200)
    clock.shift(timedelta(seconds=int(answers[-1].headers["Retry-After"])))
    team.call("GET", "studies/", expect=200)


def test_invitations_are_limited(team, clock):
    study = team.open_study()
    rate_limits.RATER_INVITATIONS.spend(team.id, 19_999), rate_limits.MEMBER_INVITATIONS.spend(team.id, 200)
    assert "20,000" in study.call("POST", "invitations/", json={"count": 2}, expect=429)["detail"]
    team.call("POST", "member-invitations/", json={"email": "more@acme.example", "role": "viewer"}, expect=429)
    rate_limits.LINK_TRIES.spend("127.0.0.1", 600)
    assert "Try again" in visit(team, team.sign_in_url).text


@pytest.mark.parametrize(("proxies", "address"), [(0, "127.0.0.1"), (1, "192.0.2.2"), (2, "192.0.2.1")])
def test_only_declared_proxies_are_believed(rf, settings, proxies, address):
    settings.PROXIES = proxies
    assert rate_limits.client_ip(rf.get("/", headers={"X-Forwarded-For": "192.0.2.1, 192.0.2.2"})) == address
