import pytest

from tests.deciding.crowd import GATED, NO_BREAKS, case_of, mostly, rate_to_the_end
from tests.support import samples

GUARDED = {
    "criteria": [{"key": "overall"}, {"key": "safety"}],
    "analysis": GATED | {"guardrails": [{"criterion": "safety", "margin": 0.2}]},
}


def evenly(page):
    return (samples.better_side, samples.worse_side)[case_of(page) % 2](page)


@pytest.mark.parametrize(
    ("overall", "safety", "status"),
    [
        (samples.better_side, samples.better_side, "pass"),
        (samples.better_side, samples.worse_side, "fail"),
        (samples.worse_side, samples.better_side, "fail"),
        (samples.better_side, evenly, "undecided"),
        (evenly, samples.better_side, "undecided"),
    ],
)
def test_it_takes_the_primary_criterion_and_every_guardrail(team, overall, safety, status):
    study = team.open_study(24, **GUARDED)
    rate_to_the_end(study, lambda page: {"overall": overall(page), "safety": safety(page)})
    gate = study.call("GET", "gate/")
    assert (gate["status"], gate["final"]) == (status, True)
    assert "| safety | Guardrail: at least −20.0% |" in gate["markdown"] and "simulated raters" in gate["markdown"]


def test_polling_it_is_not_peeking_and_nor_is_closing_early(team):
    seen, sealed = (team.open_study(400, analysis=GATED | {"sealed": one}, **NO_BREAKS) for one in (False, True))
    for study in (seen, sealed):
        crowd, choose = study.raters(20), mostly(0.8)
        for turn in range(60):
            crowd[turn % 20].answer(choose)
    assert seen.results()["primary"]["status"] == "ahead"
    gate = seen.call("GET", "gate/")
    assert (gate["status"], "lead" in gate, "%" in gate["markdown"]) == ("undecided", False, False)
    for study in (seen, sealed):
        study.call("POST", "close/"), study.results()
    assert [study.call("GET", "gate/")["status"] for study in (seen, sealed)] == ["undecided", "pass"]


def test_it_goes_by_the_frozen_candidate(team):
    study = team.open_study(24, analysis={"candidate": "Lyra", "baseline": "Orion"})
    rate_to_the_end(study)
    study.amend(analysis=GATED), study.results()
    gate = study.call("GET", "gate/")
    assert (gate["candidate"], gate["status"]) == ("Lyra", "fail")
    team.open_study().call("GET", "gate/", expect=409)


def test_names_stay_text_in_its_markdown(team):
    name = "@all [x](https://example.org) | <b>"
    study = team.draft(title=name, analysis={"candidate": name, "baseline": "Lyra"})
    study.results()
    markdown = study.call("GET", "gate/")["markdown"]
    assert not any(raw in markdown for raw in ("@all", "[x]", "https://example", " | ", "<b>"))


def test_creating_can_be_retried(team):
    def create(title, expect):
        body = {"title": title, "criteria": [{"key": "overall"}]}
        return team.call("POST", "studies/", json=body, headers={"Idempotency-Key": "build-7"}, expect=expect)

    assert create("One", 201)["id"] == create("One", 200)["id"]
    create("Another", 409)
    assert len(team.every("studies/")) == 1


def test_clones_make_a_history(team):
    first, _ = team.open_study(24, analysis=GATED), team.open_study()
    rate_to_the_end(first)
    second = type(first)(team, first.call("POST", "clone/", json={})["id"])
    third = type(first)(team, second.call("POST", "clone/", json={})["id"])
    second.call("POST", "open/")
    rate_to_the_end(second, samples.worse_side)
    history = third.every("history/")
    assert [(one["id"], one["gate"]) for one in history] == [(first.id, "pass"), (second.id, "fail"), (third.id, None)]
    assert ([one["lead"]["value"] for one in history[:2]], first.every("history/")) == ([1, -1], history)
    assert len(team.console().visit(f"{first.home}history/").html.select("[data-version]")) == 3
