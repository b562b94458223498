"""Withdrawing cases and systems from an opened study, and removing them from a draft."""

from tests.support import samples
from tests.support.crowd import NO_BREAKS, case_of
from tests.support.growth import codes, counted, sound
from tests.support.studies import RANKING, in_order
from tests.support.team import Study

THREE = ("Orion", "Lyra", "Vega")


def withdraw(study, kind, *names, expect=200, **options):
    return study.call("POST", f"{kind}/withdraw/", json={kind: names, "reason": "Faulty.", **options}, expect=expect)


def variants(results):
    return [row["variant"] for row in results["criteria"]["overall"]["sensitivity"]]


def test_a_withdrawn_case_leaves_the_results_and_keeps_its_pay(team):
    study = team.open_study(cases=3, per_unit=2, pay={"per_task": "0.10", "currency": "USD"})
    first, second = study.raters(2)
    first.work()
    on_screen = second.look()
    case = f"q{case_of(on_screen)}"
    preview = withdraw(study, "cases", case, dry_run=True)
    assert (preview["judgments_withdrawn"], preview["cancelled"], study.every("changes/")) == (1, 1, [])
    assert withdraw(study, "cases", case)["number"] == 1
    assert withdraw(study, "cases", case)["already_withdrawn"] == 1
    on_screen.send(overall="first"), second.work()
    results = sound(study)
    assert (counted(results), len(study.ledger()), "withdrawn" in codes(results)) == (4, 6, True)
    assert variants(results) == ["as_reported", "with_withdrawn"]
    assert (study.progress()["filled"], study.progress()["slots"]) == (5, 5)
    assert study.add(samples.outputs(3, THREE))["judgments"] == 8  # Nothing on the withdrawn case.


def test_a_pass_that_rests_on_a_withdrawal_is_undecided(team):
    analysis = {"candidate": "Orion", "baseline": "Lyra", "generalize_to": ["cases"]}
    study = team.open_study(cases=24, analysis=analysis, **NO_BREAKS)
    study.rater().work(lambda page: (samples.better_side if case_of(page) > 10 else samples.worse_side)(page))
    study.results()
    withdraw(study, "cases", *(f"q{case}" for case in range(1, 11)))
    results = sound(study)
    assert (results["primary"]["status"], results["gate"]["status"]) == ("ahead", "undecided")
    assert "rests on a withdrawal" in results["gate"]["reason"]
    assert counted(results["as_preregistered"]) == 24
    assert "cannot be withdrawn" in withdraw(study, "systems", "Lyra", expect=409)["detail"]


def test_a_ranking_keeps_its_votes_between_the_other_systems(team):
    study = team.open_study(cases=3, systems=THREE, criteria=[RANKING])
    study.rater().work(in_order)
    withdraw(study, "systems", "Vega")
    overall = sound(study)["criteria"]["overall"]
    assert ([row["system"] for row in overall["ranking"]], overall["counts"]["pairs"]) == (["Orion", "Lyra"], 3)
    assert "Vega" not in study.call("GET", "downloads/votes.csv").text


def test_a_withdrawn_system_gets_no_further_work(team):
    study = team.open_study(cases=2, systems=THREE)
    assert withdraw(study, "systems", "Vega")["cancelled"] == 4
    added = study.add(samples.outputs(3, THREE))
    assert added["judgments"] == 1 and "withdrawn or retired" in added["notes"][0]
    study.rater().work()
    assert counted(sound(study)) == 3
    assert "too few systems" in withdraw(study, "systems", "Lyra", expect=409)["detail"]


def test_an_unknown_name_or_no_reason_withdraws_nothing(team):
    study = team.open_study(cases=2)
    assert "“q9”" in withdraw(study, "cases", "q1", "q9", expect=400)["detail"]
    withdraw(study, "cases", "q1", reason=" ", expect=400)
    assert study.every("changes/") == []


def test_a_draft_simply_loses_them(team):
    study = team.draft()
    study.upload("outputs", samples.outputs(3, THREE))
    page = team.console().visit(study.home)
    asked = page.visit(f"{study.home}withdrawal/?of_systems=yes&systems=Vega")
    assert "Removed 1 system." in asked.send("#withdrawal form").text
    assert withdraw(study, "cases", "q1", reason="")["removed"]
    study.call("POST", "open/")
    assert (study.progress()["slots"], study.every("changes/")) == (2 * 3, [])


def test_the_console_withdraws_ticked_cases_after_saying_what_that_does(team):
    study = team.open_study(cases=3)
    study.rater().work(), study.results()
    page = team.console().visit(f"{study.home}withdrawal/?cases=q1&cases=q2")
    assert "Withdraw 2 cases?" in page.text and "2 judgments. Raters keep their pay" in page.text
    assert "Withdrew 2 cases." in page.send("#withdrawal form", reason="Duplicates.").text
    assert "This case is withdrawn" in page.visit(f"{study.home}cases/read/?case=q1").text
    assert counted(sound(study)) == 1


def test_the_list_of_cases_marks_those_that_are_withdrawn(team):
    study = team.open_study(cases=3)
    study.call("POST", "cases/withdraw/", json={"cases": ["q2"], "reason": "It is cut off."})
    rows = team.console().visit(f"{study.home}cases/").html.select("tr[data-case]")
    assert [row["data-case"] for row in rows if "Withdrawn" in row.text] == ["q2"]


def test_adding_a_withdrawn_case_again_says_why_nothing_comes_of_it(team):
    study = team.open_study(cases=2)
    study.call("POST", "cases/withdraw/", json={"cases": ["q1"], "reason": "It is cut off."})
    assert "stays withdrawn" in study.add(samples.outputs(1))["notes"][0]
    mended = [row | {"prompt": "The whole prompt?"} for row in samples.outputs(1)]
    assert "“q1” was withdrawn" in study.add(mended, expect=400)["detail"]


def test_a_clone_leaves_out_what_was_withdrawn(team):
    study = team.open_study(cases=3, systems=("Orion", "Lyra", "Vega"))
    study.call("POST", "cases/withdraw/", json={"cases": ["q1"], "reason": "It is cut off."})
    study.call("POST", "systems/withdraw/", json={"systems": ["Vega"], "reason": "The wrong run."})
    copy = Study(team, study.call("POST", "clone/")["id"])
    copy.call("POST", "open/"), copy.rater().work()
    judged = sorted((row["case"], *sorted(row["systems"])) for row in copy.judgments("work"))
    assert judged == [("q2", "Lyra", "Orion"), ("q3", "Lyra", "Orion")]
