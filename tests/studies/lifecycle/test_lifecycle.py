import pytest

from juryroom.core.errors import Conflict
from studies.lifecycle import states
from studies.models import Slot, Study
from tests.support import samples


def test_a_draft_is_edited_by_merging(team):
    study = team.draft(exam={"items": 5, "attempts": 1})
    edited = study.call("PATCH", json={"title": "Renamed", "exam": {"items": None, "pass_mark": 0.9}})
    assert (edited["title"], edited["protocol"]["exam"]) == (
        "Renamed",
        {"items": 20, "pass_mark": 0.9, "attempts": 1, "valid_days": 180},
    )
    assert study.call("PATCH", json={"titel": "Other"}, expect=400)["errors"][0]["field"] == "titel"
    assert study.call("GET") == edited


def test_opening_freezes_the_protocol_and_the_files(team):
    study = team.open_study()
    frozen = study.call("GET")
    study.call("PATCH", json={"title": "Other"}, expect=409)
    study.upload("outputs", samples.outputs(9), expect=409)
    study.upload("gold", samples.gold(exam=1), expect=409)
    for path in ("", "outputs/", "gold/"):
        study.call("DELETE", path, expect=409)
    assert study.call("POST", "open/") == study.call("GET") == frozen


def test_the_hash_follows_the_content_and_nothing_else(team):
    def opened(outputs, gold, **protocol):
        study = team.draft(exam={"items": 2}, **protocol)
        study.upload("outputs", outputs)
        study.upload("gold", gold)
        return study.call("POST", "open/")["protocol_hash"]

    outputs, gold = samples.outputs(3), samples.gold(undeclared=6)
    original = opened(outputs, gold)
    assert opened(outputs[::-1], gold[::-1], design={"lease_minutes": 30.0}) == original
    changed = [
        opened([outputs[0] | {"output": "Other."}, *outputs[1:]], gold),
        opened(outputs, [gold[0] | {"answer": "tie"}, *gold[1:]]),
        opened(outputs, gold, instructions="Be strict."),
    ]
    assert len({original, *changed}) == 4


def test_a_study_with_nothing_to_compare_does_not_open(team):
    study = team.draft()
    assert "Upload the outputs" in study.call("POST", "open/", expect=409)["detail"]
    study.upload("outputs", samples.outputs(2, ["Orion"]))
    assert "Only Orion has outputs here" in study.call("POST", "open/", expect=409)["detail"]
    study.upload("outputs", [{"case": "apart", "prompt": "Another?", "system": "Lyra", "output": "Yes."}])
    assert "No case has outputs from two systems" in study.call("POST", "open/", expect=409)["detail"]


def test_too_little_gold_is_offered_a_shorter_exam(team):
    study = team.draft()
    study.upload("outputs", samples.outputs(2))
    study.upload("gold", samples.gold(undeclared=6))
    assert "set exam.items to 6" in study.call("POST", "open/", expect=409)["detail"]
    assert study.call("POST", "open/", json={"shorter_exam": True})["protocol"]["exam"]["items"] == 6


def test_a_study_with_no_gold_opens_and_its_results_say_so(team):
    assert {"no_exam", "no_hidden_gold"} <= {caveat["code"] for caveat in team.open_study().results()["caveats"]}


def test_closing_is_final_and_may_be_repeated(team):
    study = team.open_study()
    closed = study.call("POST", "close/")
    assert closed["state"] == "closed"
    assert study.call("POST", "close/") == closed
    study.call("POST", "open/", expect=409)
    study.call("POST", "invitations/", json={"count": 1}, expect=409)


def test_deleting_a_draft_ends_its_links(team):
    study = team.draft()
    study.upload("outputs", samples.outputs(2))
    [link] = study.links(1)
    study.call("DELETE", expect=204)
    assert (team.every("studies/"), team.new_session().get(link).status_code) == ([], 404)


@pytest.fixture
def half_opened(team, rows):
    """A draft whose opening died after laying out some of the work."""
    study = team.draft(design={"judgments_per_unit": 600})
    study.upload("outputs", samples.outputs(3))
    with pytest.raises(ZeroDivisionError):
        states.open_study(Study.objects.get(), actor="test", progress=lambda share: 1 / 0)
    assert (study.call("GET")["state"], study.progress()["filled"], Slot.objects.count()) == ("draft", 0, 600)
    return study


def test_an_interrupted_opening_starts_afresh(half_opened):
    half_opened.call("POST", "open/")
    assert Slot.objects.count() == half_opened.progress()["slots"] == 1800


@pytest.mark.parametrize("path", ["", "outputs/"])
def test_an_interrupted_opening_leaves_a_draft_that_can_be_emptied_or_deleted(half_opened, path):
    half_opened.call("DELETE", path, expect=204)
    assert not Slot.objects.exists()


def test_a_draft_that_changes_while_it_opens_stays_a_draft(half_opened):
    def edit(share):
        half_opened.call("PATCH", json={"instructions": "Changed."})

    with pytest.raises(Conflict, match="changed while it was being opened"):
        states.open_study(Study.objects.get(), actor="test", progress=edit)
    assert half_opened.call("GET")["state"] == "draft"


def test_a_name_that_is_invited_again_keeps_its_link(team):
    study = team.open_study()
    first, again = (
        study.call("POST", "invitations/", json={"names": names})["urls"] for names in (["Lead"], ["New", "lead"])
    )
    assert (again[1], study.progress()["raters_invited"]) == (first[0], 2)
    study.call("POST", "invitations/", json={"names": ["Twin", "twin"]}, expect=400)
