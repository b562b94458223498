"""A form that is sent again after what it did was undone is not taken for a double click."""

from tests.support.pages import Page


def form(route):
    return f"form[action$='/{route}/']"


def test_a_study_can_be_paused_and_resumed_from_pages_left_open(team):
    study, console = team.open_study(), team.console()
    while_open = console.visit(study.home)
    while_paused = while_open.send(form("pause"))
    for _ in range(2):
        while_paused.send(form("resume"))
        assert study.call("GET")["state"] == "open"
        while_open.send(form("pause"))
        assert study.call("GET")["state"] == "paused"


def test_a_colleagues_undoing_counts_too(team):
    study = team.open_study()
    page = team.console().visit(f"{study.home}raters/")
    page.send(form("sign-up/open"))
    study.call("POST", "sign-up/close/")
    page.send(form("sign-up/open"))
    assert study.call("GET", "sign-up/")["url"]


def test_a_link_that_was_reissued_can_be_revoked_again(team):
    study = team.open_study()
    rater = study.rater()
    page = team.console().visit(f"{study.home}raters/")
    page.send(form("revoke"))
    url = study.call("POST", f"raters/{rater.name}/reissue/")["url"]
    assert Page.open(team.new_session(), url).status == 200
    page.send(form("revoke"))
    assert Page.open(team.new_session(), url).status != 200


def test_a_clone_that_was_deleted_is_made_again_once(team):
    page = team.console().visit(team.open_study().home)
    page.send(form("clone")).send(form("delete"))
    assert [page.send(form("clone")).status for _ in range(2)] == [200, 200]
    assert len(team.every("studies/")) == 2


def test_an_edit_that_was_overwritten_is_not_said_to_be_saved(team):
    page = team.console().visit("/o/acme/pool/")
    page.send(form("retention"), days="30")
    team.call("POST", "pool/retention/", json={"days": 60})
    assert "your edit was not saved" in page.send(form("retention"), days="30").text
    assert team.call("GET", "pool/retention/")["contact_days"] == 60


def test_a_reload_neither_shows_nor_renews_a_withdrawn_invitation(team):
    page = team.console().visit("/o/acme/team/")
    page.send(form("invite"), email="new@acme.example").send(form("withdraw"))
    reloaded = page.send(form("invite"), email="new@acme.example")
    assert (reloaded.status, "has been undone since" in reloaded.text) == (409, True)
    assert team.every("member-invitations/") == []


def test_undoing_something_else_leaves_a_repeat_a_repeat(team):
    namesake = team.call("POST", "tokens/", json={"name": "CI"})
    page = team.console().visit("/o/acme/tokens/")
    first = page.send("form:has([name=name])", name="CI")
    team.call("DELETE", f"tokens/{namesake['id']}/")
    assert page.send("form:has([name=name])", name="CI").copyable() == first.copyable()


def test_a_call_that_is_retried_does_not_overrule_a_later_one(team):
    study = team.open_study()
    study.call("POST", "pause/", headers={"Idempotency-Key": "a"})
    study.call("POST", "resume/")
    study.call("POST", "pause/", headers={"Idempotency-Key": "a"})
    assert study.call("GET")["state"] == "open"
