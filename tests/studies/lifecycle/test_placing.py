"""A leaderboard's entrants are placed step by step. The raters are simulated, and read each output's merit."""

from collections import Counter

from analytics.tasks import compute_results
from studies.models import Unit
from tenancy.models.scoping import within
from tests.support import samples
from tests.support.crowd import NO_BREAKS, one_task
from tests.support.growth import faults

MERITS = {"Orion": 7, "Lyra": 5, "Vega": 3, "Mira": 1, "Deneb": 6, "Rigel": 4}


def outputs(cases, *systems):
    return [
        {"case": f"q{case}", "prompt": f"Question {case}?", "system": system, "output": f"{case}, merit {merit}."}
        for case in range(cases)
        for system, merit in MERITS.items()
        if system in systems
    ]


def open_board(team, cases, *systems, opponents=1, **protocol):
    design = {"pairs": "leaderboard", "judgments_per_unit": 1, "opponents": opponents}
    study = team.draft(
        design=design, checks={"repeats": 0}, rules={"too_fast": {"seconds": 0}}, **NO_BREAKS, **protocol
    )
    if systems:
        study.upload("outputs", outputs(cases, *systems))
    study.call("POST", "open/")
    return study


def judge_all(study, raters):
    """Raters take turns, and the worker has its turn whenever they all wait."""
    while True:
        results = study.results()
        if not results["provisional"]:
            return results
        while "task" in {one_task(rater, samples.better_side) for rater in raters}:
            pass


def entrant(results, name):
    return next(row for row in results["entrants"] if row["system"] == name)


def units_bought(study):
    with within(study.team.id):
        return Counter(frozenset(unit.outputs) for unit in Unit.objects.filter(study=study.id))


def test_an_entrant_is_placed_in_steps_within_what_its_preview_said(team):
    study = open_board(team, 8, "Orion", "Lyra", "Vega", "Mira", opponents=2)
    raters = study.raters(4)
    before = judge_all(study, raters)["criteria"]["overall"]["counts"]["judgments"]
    preview = study.add(outputs(8, "Deneb"), dry_run=True)
    assert (preview["judgments"], len(study.results()["entrants"])) == (17, 4)  # Two a case, and a tenth on old items.

    study.add(outputs(8, "Deneb"))
    waiting = entrant(study.results(), "Deneb")
    assert (waiting["placed"], waiting["outcome"], waiting["joined"]["change"]) == (False, None, 1)
    assert [step["judgments"] for step in waiting["steps"]] == [12]

    results = judge_all(study, raters)
    placed, overall = entrant(results, "Deneb"), results["criteria"]["overall"]
    assert (placed["placed"], placed["outcome"], placed["judgments_to_come"]) == (True, "spent", 0)
    assert [(step["judgments"], step["judged_again"]) for step in placed["steps"]] == [(12, 1), (4, 0)]
    assert overall["counts"]["judgments"] == before + 17
    assert [row["system"] for row in overall["ranking"]] == ["Orion", "Deneb", "Lyra", "Vega", "Mira"]
    assert set(units_bought(study).values()) == {1}
    assert faults(study) == []


def test_the_worker_asks_for_a_step_once_however_often_it_runs(team):
    study = open_board(team, 30, "Orion")
    study.add(outputs(30, "Lyra"))
    for _ in range(3):
        compute_results(team.id, study.id)
        study.results()
    assert len(units_bought(study)) == 12
    assert study.progress()["slots"] == 30


def test_an_entrant_meets_the_baseline_that_its_addition_names(team):
    study = open_board(team, 3, "Orion", "Lyra", "Vega", "Mira")
    refused = study.add(outputs(3, "Deneb"), baseline="Altair", expect=400)
    assert "“Altair” is not among the systems" in str(refused)
    study.add(outputs(3, "Deneb"), baseline="Vega")
    assert "Vega" in entrant(study.results(), "Deneb")["steps"][0]["opponents"]


def test_only_a_leaderboard_takes_a_baseline(team):
    refused = team.open_study().add(samples.outputs(4, ["Vega"]), baseline="Lyra", expect=400)
    assert "Only an addition to a leaderboard" in str(refused)


def test_systems_that_join_an_empty_board_together_meet_each_other_once(team):
    study = open_board(team, 0)
    assert study.add(outputs(2, "Orion", "Lyra", "Vega"))["judgments"] == 4
    results = judge_all(study, study.raters(2))
    assert [row["placed"] for row in results["entrants"]] == [True] * 3
    assert list(units_bought(study).values()) == [1] * 4
    assert faults(study) == []


def test_a_new_case_is_dealt_among_the_systems_at_once(team):
    study = open_board(team, 1, "Orion", "Lyra", "Vega", "Mira")
    assert study.add(outputs(3, "Orion", "Lyra", "Vega", "Mira"))["judgments"] == 4
    assert len(units_bought(study)) == 6


def test_an_entrant_that_is_brought_back_is_placed_with_the_rest_of_its_allowance(team):
    study = open_board(team, 20, "Lyra", "Vega", opponents=2)
    raters = study.raters(2)
    judge_all(study, raters)
    quoted = study.add(outputs(20, "Rigel"))["judgments"]
    study.results()
    owed = study.progress()["slots"]
    cancelled = study.call("POST", "systems/retire/", json={"systems": ["Rigel"]})["cancelled"]
    assert study.progress()["slots"] == owed - cancelled
    judge_all(study, raters)
    assert 0 < study.call("POST", "systems/return/", json={"systems": ["Rigel"]})["judgments"] <= quoted
    placed = entrant(judge_all(study, raters), "Rigel")
    assert (placed["outcome"] != "left", len(placed["steps"]) > 1, faults(study)) == (True, True, [])


def test_an_entrant_with_no_rival_is_told_so_and_placed_once_one_is_back(team):
    study = open_board(team, 4, "Lyra")
    study.call("POST", "systems/retire/", json={"systems": ["Lyra"]})
    assert "cannot be placed" in study.add(outputs(4, "Vega"))["notes"][0]
    assert study.call("POST", "systems/return/", json={"systems": ["Lyra"]})["judgments"] == 4
    assert entrant(judge_all(study, study.raters(1)), "Vega")["placed"]
