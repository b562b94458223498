"""Adding cases, systems and gold to a study that has opened."""

import pytest

from studies.exchange import additions
from studies.models import Case
from tests.support import samples
from tests.support.crowd import NO_BREAKS
from tests.support.growth import codes, counted, dossier, faults, sound

GATE = {"candidate": "Orion", "baseline": "Lyra", "generalize_to": ["cases"]}


def test_cases_and_a_system_are_added_judged_and_chained(team):
    study = team.open_study(cases=2)
    rater = study.rater()
    rater.work()
    rows = samples.outputs(3, ("Orion", "Lyra", "Vega"))
    assert study.add(rows, dry_run=True, expect=200)["judgments"] == 7
    added = study.add(rows, expect=201)
    assert (added["added"], added["already_present"], added["judgments"], added["number"]) == (1, 2, 7, 1)
    assert study.add(rows, expect=200)["number"] is None
    study.amend(claim="Orion wins.")
    rater.work()
    assert len(study.judgments("work")) == 9
    assert faults(study) == []
    assert [change["kind"] for change in dossier(study).changes] == ["addition", "amendment"]
    assert study.results()["current"]


def test_an_ongoing_study_opens_with_no_cases(team):
    study = team.draft(design={"ongoing": True, "judgments_per_unit": 1}, pay={"per_task": "0.10", "currency": "USD"})
    study.call("POST", "open/")
    assert study.results()["current"]
    assert study.add(samples.outputs(2, ("Orion", "Lyra")))["cost"]["currency"] == "USD"
    study.rater().work()
    assert len(study.judgments("work")) == 2
    assert faults(study) == []


def test_a_rater_who_was_done_finds_the_new_work_with_no_new_consent(team):
    study = team.open_study(cases=1, pay={"per_task": "0.10", "currency": "USD"})
    assert (rater := study.rater()).work()[-1].step == "done"
    added = study.add(samples.outputs(3))
    assert float(added["cost"]["amount"]) == pytest.approx(0.20)
    assert [page.step for page in rater.work()] == ["task", "task", "done"]
    assert [row["summary"] for row in study.every("additions/")] == ["Added 2 cases and 4 outputs."]
    assert [row["summary"] for row in sound(study)["study"]["changes"]] == ["Added 2 cases and 4 outputs."]


def test_another_text_for_a_stored_output_is_refused_and_nothing_is_added(team):
    study = team.open_study(cases=1)
    rows = samples.outputs(2)
    rows[0]["output"] = "Something else."
    study.add(rows, expect=400)
    assert (study.every("changes/"), study.progress()["slots"]) == ([], 1)


def test_a_reopened_study_keeps_its_final_answer_and_the_result_on_its_original_cases(team):
    study = team.open_study(cases=12, analysis=GATE, **NO_BREAKS)
    (rater := study.rater()).work()
    study.call("POST", "close/")
    assert study.results()["gate"]["status"] == "pass"
    assert "reason" in study.add(samples.outputs(24), expect=400)["detail"]
    assert study.add(samples.outputs(24), reason="More cases.")["reopens"]
    rater.work(samples.worse_side)
    results, gate = sound(study), study.call("GET", "gate/")
    assert (gate["status"], [row["status"] for row in gate["earlier"]]) == ("undecided", ["pass"])
    assert "final answer was “pass”" in gate["reason"]
    assert {"gate_changed", "extended", "always_valid"} <= codes(results)
    original = results["as_preregistered"]
    assert (original["on_original_material"], original["primary"]["status"]) == (True, "ahead")
    assert (counted(original), counted(results)) == (12, 24)


def test_added_gold_becomes_hidden_checks_and_raters_are_told(team):
    study = team.open_study(cases=6, checks={"hidden_gold": 0.5})
    (rater := study.rater()).answer()
    gold = samples.gold(undeclared=3)
    added = study.call("POST", "additions/", json={"gold": gold}, expect=201)
    assert (added["added"], added["needs_new_consent"], rater.look().step) == (3, True, "consent")
    again = study.call("POST", "additions/", files={"gold_file": ("gold.csv", samples.as_csv(gold))}, expect=200)
    assert (again["added"], again["already_present"]) == (0, 3)
    rater.consent().work()
    assert study.judgments("hidden_gold") and counted(sound(study)) == 6
    assert (
        "without an exam"
        in study.call("POST", "additions/", json={"gold": samples.gold(exam=4)[3:]}, expect=409)["detail"]
    )


def test_a_sample_draws_from_added_cases_at_its_own_rate(team):
    study = team.open_study(cases=8, design={"sample": {"cases": 2}})
    assert study.add(samples.outputs(16))["judgments"] == 2
    assert study.add(samples.outputs(16, ("Vega",)))["judgments"] == 8  # Against two others, on the four drawn.
    study.rater().work()
    assert [(row["available"], row["sampled"], row["judged"]) for row in sound(study)["study"]["strata"]] == [
        (16, 4, 4)
    ]


@pytest.mark.parametrize(
    ("protocol", "says"),
    [({"analysis": {"looks": 2}}, "interim checks"), ({"design": {"exposure": "between"}}, "no system can join")],
)
def test_a_design_that_cannot_grow_says_why(team, protocol, says):
    study = team.open_study(cases=40, **protocol)
    assert says in study.add(samples.outputs(40, ("Vega",)), expect=409)["detail"]


def test_an_addition_past_the_limit_is_refused(team, monkeypatch):
    monkeypatch.setattr(additions, "MAX_BYTES", 100)
    assert "Split it" in team.open_study(cases=1).add(samples.outputs(3), expect=413)["detail"]


@pytest.mark.usefixtures("rows")
def test_the_check_finds_an_added_case_that_was_altered(team):
    study = team.open_study(cases=1)
    study.add(samples.outputs(2))
    Case.objects.filter(key="q2").update(prompt="Another question?")
    assert faults(study) == ["The cases of change 1 are not those that were frozen."]


def test_adding_takes_as_many_queries_in_a_large_study(team, queries):
    small, large = team.open_study(cases=1), team.open_study(cases=120)
    new = samples.outputs(123)[-6:]
    assert queries(small.add, new) == queries(large.add, new)


def test_the_console_shows_the_cost_first_and_adds_once(team):
    study = team.open_study(cases=1, pay={"per_task": "0.10", "currency": "USD"})
    page = team.console().visit(f"{study.home}changes/")
    check = page.send("#upload-outputs", files={"file": ("more.csv", samples.as_csv(samples.outputs(3)))})
    assert "It asks for 2 judgments. The likely cost is" in check.text and study.progress()["slots"] == 1
    assert "is not a clear date" in check.send("#check-upload", store="", due="soonish").text
    check = check.visit(check.response.url)
    for _ in range(2):
        done = check.send("#check-upload", store="", reason="Thirty more.", priority="5", due="tomorrow")
    assert "Thirty more." in done.text and (study.progress()["slots"], len(study.every("changes/"))) == (3, 1)


def test_an_addition_that_has_grown_since_its_preview_is_shown_again(team):
    study = team.open_study(cases=1)
    page = team.console().visit(f"{study.home}changes/")
    check = page.send("#upload-outputs", files={"file": ("more.csv", samples.as_csv(samples.outputs(2)))})
    study.amend(design={"judgments_per_unit": 4})
    again = check.send("#check-upload", store="")
    assert "more than your preview said" in again.text and study.every("additions/") == []
    again.send("#check-upload", store="")
    assert study.progress()["slots"] == 8


def test_the_cases_that_lack_an_output_are_counted_as_the_study_grows(team):
    def left_out():
        rater.work()
        return [caveat["message"] for caveat in sound(study)["caveats"] if caveat["code"] == "cases_left_out"]

    study = team.open_study(cases=2)
    rater = study.rater()
    assert "No rater gets 3 cases until" in study.add(samples.outputs(5, ["Orion"]))["notes"][0]
    assert left_out() == ["This leaves out 3 cases without the outputs that the design needs."]
    study.add(samples.outputs(4))
    assert left_out() == ["This leaves out 1 case without the outputs that the design needs."]
    study.add(samples.outputs(5))
    assert left_out() == []
