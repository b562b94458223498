import uuid

from django.urls import reverse

from tenancy.models import AuditEntry
from tests.support import samples
from tests.tenancy.test_isolation import ACTIONS, ROUTES, STUDY_CALLS, STUDY_PAGES, snapshot


def test_a_viewer_reads_and_changes_nothing(team):
    studies = [team.open_study(), team.draft()]
    [link] = studies[0].links(1)
    viewer, page = team.colleague("viewer")
    page.session.headers["X-CSRFToken"] = page.session.cookies["juryroom_csrf"]
    before = snapshot(team.id)
    for study in studies:
        for route in STUDY_PAGES.split():
            url = team.url + reverse(route, args=["acme", study.id])
            assert page.session.post(url, data={"count": 1}).status_code in (200, 403)
            assert link not in page.session.get(url).text
        for route in set(STUDY_CALLS.split()) - {"api-stop-rating"}:  # That is a viewer's own affair.
            url = team.url + reverse(route, args=[study.id])
            assert {viewer.api.request(method, url).status_code for method in ("POST", "PATCH", "DELETE")} == {403}
            assert link not in viewer.api.get(url).text
    after = snapshot(team.id)
    # What they take away is on record.
    assert {entry["action"] for entry in after.pop(AuditEntry)[len(before.pop(AuditEntry)) :]} == {"study.bundle"}
    assert after == before
    assert page.visit(f"{studies[0].home}results/").status == 200


def test_a_viewer_can_take_no_action(team):
    viewer, page = team.colleague("viewer")
    page.session.headers["X-CSRFToken"] = page.session.cookies["juryroom_csrf"]
    not_uuids = {"slug": "acme", "comment_id": 1, "team_id": 1, "announcement_id": 1}
    for name in " ".join(ACTIONS).split():
        for route, session in ((name, page.session), (f"api-{name}", viewer.api)):
            url = reverse(route, kwargs={part: not_uuids.get(part, uuid.uuid4()) for part in ROUTES[route]})
            assert session.post(team.url + url).status_code == 403, url


def test_a_manager_runs_studies_and_not_the_team(team):
    manager, page = team.colleague("manager")
    manager.call("POST", "pool/retention/", json={"days": 30}, expect=403)
    manager.draft().upload("outputs", samples.outputs(1))
    manager.call("POST", "member-invitations/", json={"email": "more@acme.example", "role": "owner"}, expect=403)
    for member in team.every("members/"):
        manager.call("PATCH", f"members/{member['id']}/", json={"role": "owner"}, expect=403)
    assert [token["member"] for token in manager.every("tokens/")] == ["manager@acme.example"]
    assert page.visit("/o/acme/team/invite/").status == 403


def test_a_token_follows_its_members_role_and_ends_with_them(team):
    manager, page = team.colleague("manager")
    member = f"members/{team.every('members/')[1]['id']}/"
    team.call("PATCH", member, json={"role": "viewer"})
    manager.call("POST", "studies/", json={}, expect=403)
    team.call("DELETE", member)
    manager.call("GET", "studies/", expect=401)
    assert page.visit("/o/acme/").status == 404


def test_a_revoked_token_stops_working(team):
    team.call("DELETE", f"tokens/{team.every('tokens/')[0]['id']}/")
    assert team.call("GET", "studies/", expect=401)["detail"] == "Invalid token."


def test_the_last_owner_stays(team):
    owner = f"members/{team.every('members/')[0]['id']}/"
    assert "needs an owner" in team.call("DELETE", owner, expect=409)["detail"]
    team.call("PATCH", owner, json={"role": "manager"}, expect=409)
