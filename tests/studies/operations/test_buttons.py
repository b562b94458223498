"""Buttons that share their operation with a call: what their forms send, what they say, and where they lead."""

from urllib.parse import urlsplit

from tests.support import samples
from tests.support.studies import reviewed_study


def press(page, route, **values):
    return page.send(f"form[action$='/{route}']", **values)


def path_of(page):
    return urlsplit(page.response.url).path


def test_a_pilot_takes_a_typed_number_and_leads_to_its_raters(team):
    draft = team.draft()
    draft.upload("outputs", samples.outputs(3))
    page = press(team.console().visit(draft.home), "pilots/", cases="a few")
    assert (path_of(page), "A pilot takes 1 to" in page.text) == (draft.home, True)
    page = press(page, "pilots/", cases="２")
    [pilot] = draft.every("pilots/")
    assert (path_of(page), "The pilot is open." in page.text) == (f"/o/acme/studies/{pilot['id']}/raters/", True)


def test_a_copy_keeps_only_the_systems_that_are_ticked(team):
    study = team.open_study()
    page = press(team.console().visit(study.home), "clone/", systems=[])
    assert (path_of(page), "Keep one or more of Lyra and Orion." in page.text) == (study.home, True)
    page = press(page, "clone/", systems=["Lyra"])
    copy = team.every("studies/")[1]["id"]
    assert (path_of(page), "This is the copy." in page.text) == (f"/o/acme/studies/{copy}/", True)
    assert team.call("GET", f"studies/{copy}/checklist/")["systems"] == ["Lyra"]


def test_each_step_leads_back_to_the_studys_home(team):
    study = team.open_study(analysis={"sealed": True})
    page = team.console().visit(study.home)
    for route, state in (("pause/", "paused"), ("resume/", "open")):
        page = press(page, route)
        assert (path_of(page), study.call("GET")["state"]) == (study.home, state)
    page = press(page.visit(f"{study.home}results/"), "unseal/", reason="The budget ran out.")
    assert (path_of(page), study.call("GET")["sealed"]) == (study.home, False)


def test_judgments_are_excluded_by_the_ids_in_one_text(team):
    study = team.open_study()
    study.rater().work()
    first, second, *_ = (judgment["id"] for judgment in study.judgments())
    page = press(team.console().visit(f"{study.home}review/"), "exclude/", judgments="the first", reason="A slip.")
    assert "Give the judgments by their ids" in page.text
    page = press(page, "exclude/", judgments=f"{first}, {second}", reason="A slip.")
    assert (path_of(page), "2 judgments excluded" in page.text) == (f"{study.home}review/", True)


def test_a_draft_adopts_gold_removes_it_and_is_deleted(team):
    earlier, draft = reviewed_study(team), team.draft()
    page = press(team.console().visit(draft.home), "gold/adopt/", study=earlier.id)
    assert (path_of(page), "1 gold item added" in page.text) == (draft.home, True)
    page = press(page, "gold/remove/")
    assert (path_of(page), draft.call("GET", "checklist/")["gold"]) == (draft.home, 0)
    assert path_of(press(page, "delete/")) == "/o/acme/"
    draft.call("GET", expect=404)
