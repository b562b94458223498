"""What a member keeps, and loses, on being removed or made a viewer."""

from importlib import import_module

import pytest
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from tenancy.organizations import members
from tests.support.pages import Rater


def rate_it_yourself(study, page):
    return Rater(study.team.new_session(), page.visit(study.home).send("form[action$='/raters/me/']").response.url)


def path_of(team, role):
    return next(f"members/{member['id']}/" for member in team.every("members/") if member["role"] == role)


@pytest.mark.parametrize("method", ["DELETE", "PATCH"])
def test_their_own_links_end_and_their_work_stays_paid(team, new_team, method):
    study, unbegun = team.open_study(pay={"per_task": "1"}), team.open_study()
    _, page = team.colleague("manager")
    own, unused, other = rate_it_yourself(study, page).consent(), rate_it_yourself(unbegun, page), study.rater()
    signed_in = Rater(page.session, study.links(1)[0]).consent()
    elsewhere = new_team("other").open_study().call("POST", "invitations/", json={"names": ["manager@acme.example"]})
    own.answer()
    on_screen = own.look()

    team.call(method, path_of(team, "manager"), json={"role": "viewer"})
    assert on_screen.send(overall="tie").status == 404
    assert [rater.look().status for rater in (own, unused, signed_in)] == [404] * 3
    assert len(study.judgments()) == len(study.ledger()) == 1
    payout = team.call("POST", "payouts/prepare/")["id"]
    assert "1.00" in team.call("GET", f"payouts/{payout}/files/payout.csv").text
    assert team.new_session().get(elsewhere["urls"][0]).status_code == 200
    other.work()
    assert study.progress()["complete"]  # The task that was on their screen went to someone else.


def test_a_link_outlives_a_change_to_a_role_that_may_rate(team):
    _, page = team.colleague("manager")
    own, member = rate_it_yourself(team.open_study(), page).consent(), path_of(team, "manager")
    for role in ("owner", "manager"):
        team.call("PATCH", member, json={"role": role})
    assert own.look().step == "task"


def test_a_manager_who_comes_back_is_told_how_to_rate_again(team):
    study, (_, page) = team.open_study(), team.colleague("manager")
    rate_it_yourself(study, page)
    member = path_of(team, "manager")
    for role in ("viewer", "manager"):
        team.call("PATCH", member, json={"role": role})
    assert "Your link is revoked" in page.visit(study.home).send("form[action$='/raters/me/']").text


def test_the_report_links_that_a_removed_member_made_end(team):
    study, (manager, _) = team.open_study(), team.colleague("manager")
    urls = [maker.call("POST", f"studies/{study.id}/shared-links/add/")["url"] for maker in (manager, team)]
    team.call("DELETE", path_of(team, "manager"))
    assert [team.new_session().get(url).status_code for url in urls] == [404, 200]


@pytest.mark.parametrize("method", ["DELETE", "PATCH"])
def test_an_upgrade_ends_the_links_of_those_who_left_before_it(team, monkeypatch, method):
    study, later, (_, page) = team.open_study(), team.open_study(), team.colleague("manager")
    own, owners = (rate_it_yourself(study, console).consent() for console in (page, team.console()))
    for signal in (members.removed, members.made_a_viewer):
        monkeypatch.setattr(signal, "send", lambda *_, **__: None)
    team.call(method, path_of(team, "manager"), json={"role": "viewer"})
    [invited_since] = later.call("POST", "invitations/", json={"names": ["manager@acme.example"]})["urls"]
    assert own.look().status == 200

    migration = import_module("studies.migrations.0011_former_members_links")
    migration.revoke_former_members_links(MigrationLoader(connection).project_state().apps, None)
    assert [team.new_session().get(url).status_code for url in (own.url, owners.url, invited_since)] == [404, 200, 200]
