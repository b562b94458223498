"""Designs as the server follows them."""

from collections import Counter

import pytest

from tests.support import samples
from tests.support.studies import SCALE, by_merit, systems_on

SINGLE = {"criteria": [SCALE]}


@pytest.mark.parametrize(
    ("protocol", "design", "most"),
    [
        (SINGLE, {"exposure": "between"}, 1),
        (SINGLE, {"exposure": "blocks"}, 2),
        ({}, {"exposure": "between"}, 2),
        ({}, {"exposure": "between", "pairs": {"baseline": "Vega"}}, 2),
    ],
)
def test_no_rater_sees_what_the_design_forbids_and_the_promised_number_can_finish(team, protocol, design, most):
    study = team.open_study(cases=3, systems=samples.QUALITY, per_unit=2, design=design, **protocol)
    needed = study.progress()["new_raters_needed"]
    assert needed == study.call("GET", "checklist/")["raters_needed"]
    for rater in study.raters(needed):
        assert not study.progress()["complete"]
        pages = rater.work(by_merit if protocol else samples.better_side)[:-1]
        assert len(frozenset().union(*map(systems_on, pages))) == most
    assert study.progress()["complete"]
    assert len({(judgment["rater"], judgment["block"]) for judgment in study.judgments()}) == needed


def test_trial_runs(team):
    study = team.draft(design={"exposure": "between", "judgments_per_unit": 2}, pay={"per_task": "1"}, **SINGLE)
    study.upload("outputs", samples.outputs(1))
    console = team.console()
    assert [len(console.visit(f"{study.home}preview/").outputs) for _ in range(3)] == [1] * 3
    study.call("POST", "open/")
    raters = study.raters(4)
    assert Counter(by_merit(rater.look()) for rater in raters) == {3: 2, 2: 2}
    for rater in raters:
        rater.work(by_merit)
    assert len(study.judgments()) == len(study.ledger()) == 4
    assert study.results()["criteria"]["overall"]["counts"]["judgments"] == 4


def test_a_rater_stops_at_their_share(team):
    study = team.open_study(cases=5, design={"max_per_rater": 2})
    assert study.progress()["new_raters_needed"] == 3
    *tasks, last = study.rater().work()
    assert (len(tasks), last.step) == (2, "done")
    assert "Task 1 of up to 2" in tasks[0].text and "Task 2 of 2" in tasks[1].text
    assert study.progress()["new_raters_needed"] == 2


@pytest.mark.parametrize("hidden", [0, 2])
def test_capped_raters_finish_the_study_even_one_after_another(team, hidden):
    rules = {"design": {"max_per_rater": 6}, "exam": {"items": 0}, "checks": {"hidden_gold": 0.5}}
    study = team.open_study(cases=9, per_unit=3, gold=samples.gold(hidden=hidden), **rules)
    for rater in study.raters(study.progress()["new_raters_needed"]):
        rater.work()
    assert study.progress()["complete"]


def test_the_checklist_shows_the_balance_and_whether_comparisons_connect(team):
    study = team.draft(design={"pairs": {"baseline": "Lyra"}})
    study.upload("outputs", samples.outputs(4, samples.QUALITY))
    plan = study.call("GET", "checklist/")["plan"]
    assert {share["system"]: share["judgments"] for share in plan["balance"]} == {"Lyra": 24, "Orion": 12, "Vega": 12}
    assert (plan["slots"], len(plan["groups"])) == (24, 1)
    assert "The comparisons connect all 3 systems" in team.console().visit(study.home).text
    study.call("PATCH", json={"design": {"pairs": {"random": 1}, "sample": {"cases": 1}}})
    assert any("do not connect" in warning for warning in study.call("GET", "checklist/")["warnings"])


@pytest.mark.parametrize(
    ("design", "units"),
    [
        ({}, 3 + 3 + 1),
        ({"empty_outputs": "exclude"}, 3 + 1 + 1),
        ({"missing_outputs": "exclude_case"}, 3 + 3),
        ({"missing_outputs": "exclude_case", "empty_outputs": "exclude"}, 3),
    ],
)
def test_missing_and_empty_outputs_follow_their_rule(team, design, units):
    study, rows = team.draft(design=design), samples.outputs(3, samples.QUALITY)[:-1]
    rows[3]["output"] = ""
    study.upload("outputs", rows)
    study.call("POST", "open/")
    assert study.progress()["slots"] == 3 * units
    assert "The files lacked 1 output" in " ".join(study.results()["study"]["facts"])


@pytest.mark.parametrize(
    ("protocol", "said"),
    [
        ({"design": {"slices": ["topik"]}}, "“topik”, which no case has. The cases' further columns are ms and topic"),
        ({"design": {"cluster": "ms"}}, "“ms” differs between the rows of case"),
        ({"design": {"pairs": {"baseline": "orion"}}}, "names “orion”, and the systems are Lyra and Orion"),
        ({"design": {"sample": {"cases": 1, "by": "topic"}}}, "cannot hold a case from each of the 2 groups"),
        ({"criteria": [{"key": "overall", "form": "ranking"}]}, "No case has outputs from three systems"),
        ({"criteria": [{"key": "overall", "form": "checklist"}]}, "It has no checklist"),
    ],
)
def test_a_design_that_the_files_do_not_bear_out_does_not_open(team, protocol, said):
    study = team.draft(**protocol)
    study.upload("outputs", [row | {"topic": row["case"], "ms": ms} for ms, row in enumerate(samples.outputs(2))])
    assert said in study.call("POST", "open/", expect=409)["detail"]


def test_a_rare_system_is_dealt_in_and_what_is_left_out_is_named(team):
    rows = [{"prompt": f"Q{case}", "system": system, "output": system} for case in range(4) for system in "BCDEFG"]
    rows.append({"prompt": "Q0", "system": "A", "output": "A"})
    dealt, against = (team.draft(design={"pairs": pairs}) for pairs in ({"random": 1}, {"baseline": "A"}))
    dealt.upload("outputs", rows)
    assert dealt.call("GET", "checklist/")["plan"]["balance"][0] == {"system": "A", "units": 1, "judgments": 3}
    against.upload("outputs", [*rows, {"prompt": "Q1", "system": "H", "output": "H"}])
    against.call("POST", "open/")
    caveats = against.caveats()
    assert ("3 cases" in caveats["cases_left_out"], "no rater H" in caveats["never_shown"]) == (True, True)


def test_a_declared_field_is_no_system_in_a_wide_file(team):
    stored = team.draft(design={"cluster": "customer"}).upload("outputs", "prompt,Customer,Orion,Lyra\nHi,c1,a,b")
    assert stored["systems"] == ["Lyra", "Orion"]
