import pytest

from tests.support import samples
from tests.support.crowd import GATED, NO_BREAKS, case_of, mostly, rate_to_the_end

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
    running = seen.results()
    assert (running["provisional"], running["primary"]["status"]) == (True, "undecided")
    gate = seen.call("GET", "gate/")
    assert (gate["status"], "lead" in gate, "%" in gate["markdown"]) == ("undecided", False, False)
    for study in (seen, sealed):
        study.call("POST", "close/"), study.results()
    assert [study.call("GET", "gate/")["status"] for study in (seen, sealed)] == ["undecided", "pass"]
    assert seen.results()["primary"]["status"] == "undecided"
    assert "cannot be told apart" in seen.every("history/")[0]["verdict"]


def test_exclusions_that_were_not_declared_cannot_make_a_pass(team):
    study = team.open_study(40, analysis=GATED, **NO_BREAKS)
    rate_to_the_end(study, evenly)
    study.call("POST", "close/")
    lost = [one["id"] for one in study.judgments("work") if int(one["case"][1:]) % 2]
    study.call("POST", "exclusions/", json={"judgments": lost, "reason": "Unwelcome."}), study.results()
    gate = study.call("GET", "gate/")
    assert (gate["status"], gate["lead"]["value"], "did not declare" in gate["reason"]) == ("undecided", 1, True)


def test_a_lead_that_is_shown_to_be_too_small_fails(team):
    study = team.open_study(120, analysis=GATED | {"smallest_difference": 0.9}, **NO_BREAKS)
    rate_to_the_end(
        study, lambda page: (samples.worse_side if case_of(page) % 4 == 0 else samples.better_side)(page), 20
    )
    gate = study.call("GET", "gate/")
    assert (gate["primary"]["status"], gate["status"]) == ("ahead", "fail")


def test_a_study_that_was_closed_before_its_first_look_is_final(team):
    study = team.open_study(40, analysis=GATED | {"looks": 2})
    study.call("POST", "close/"), study.results()
    gate = study.call("GET", "gate/")
    assert (gate["status"], gate["final"]) == ("undecided", True)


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
    team.call("PATCH", f"studies/{create('One', 200)['id']}/", json={"analysis": GATED})
    create("One", 409)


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
    page = team.console().visit(f"{first.home}history/")
    rows = page.html.select("[data-version]")
    assert [row["data-version"] for row in rows] == [third.id, second.id, first.id]
    assert "On “Which response is better?”, Orion is better than Lyra." in rows[2].text
    assert "+100 " in rows[2].text and "percentage points" in rows[2].text
    by_lead = [row["data-version"] for row in page.visit("?sort=-lead").html.select("[data-version]")]
    assert by_lead.index(first.id) < by_lead.index(second.id)
