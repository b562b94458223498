"""Excluding and reinstating judgments from a case's page."""

import pytest

from tests.support import samples
from tests.support.studies import settle

GATED = {"candidate": "Orion", "baseline": "Lyra"}
QUICK = {"breaks": {"minutes": 0}, "checks": {"repeats": 0, "senior_review": 0}}


def counted(study):
    return study.results()["criteria"]["overall"]["counts"]["judgments"]


def owed(study):
    return sum(row["replaced"] for row in study.every("exclusions/"))


def test_one_judgment_is_excluded_asked_again_and_reinstated(team):
    study = team.open_study(cases=2, per_unit=2, pay={"per_task": "1"})
    for rater in study.raters(2):
        rater.work()
    paid = study.ledger()
    page = team.console().visit(f"{study.home}cases/read/?case=q1")
    page = page.send("form:has([name=judgments])", reason="The wrong language.")
    assert "1 judgment on this case is excluded" in page.text
    assert (counted(study), owed(study), study.ledger()) == (3, 1, paid)
    assert "The wrong language." in study.call("GET", "report/").text
    page = page.send("[action$='/lift/']", reason="It was right.")
    assert (counted(study), "is excluded" in page.text, page.prompt) == (4, False, "Question 1?")


def test_a_whole_case_is_excluded_without_being_asked_again(team):
    study = team.open_study(cases=2, per_unit=2)
    first, second = study.raters(2)
    first.work(), second.work()
    page = team.console().visit(f"{study.home}cases/read/?case=q1").send("#exclude-case form", reason="It is broken.")
    assert (counted(study), owed(study), page.html.select("#exclude-case")) == (2, 0, [])
    assert "undeclared_exclusions" in study.caveats()

    # An exclusion that covers other cases too outlasts the case's own.
    study.call("POST", "exclusions/", json={"rater": second.name, "reason": "Not a native reader."})
    page = page.send("[action$='exclusions/reinstate/']", reason="It was not.")
    assert ("1 judgment reinstated" in page.text, "See the decision" in page.text, counted(study)) == (True, True, 2)
    study.call("POST", "exclusions/reinstate/", json={"case": "q1", "reason": "Again."}, expect=409)
    for wrong in ({"case": "unheard-of"}, {"case": "q1", "rater": first.name}):
        study.call("POST", "exclusions/", json=wrong | {"reason": "x"}, expect=400)


def exclude_and_ask_the_gate(study, cases, **grounds):
    for case in cases:
        study.call("POST", "exclusions/", json={"case": case, "reason": "Unwelcome.", "ask_again": False} | grounds)
    study.results()
    return study.call("GET", "gate/")


def loses_the_first(count):
    return lambda page: (samples.worse_side if int(page.prompt[9:-1]) <= count else samples.better_side)(page)


def test_the_gate_says_when_it_rests_on_declared_exclusions_and_refuses_other_ones(team):
    rules = {"exclude": [{"key": "broken", "when": "The prompt is broken."}], "too_fast": {"seconds": 0}}
    study = team.open_study(20, analysis=GATED, rules=rules, **QUICK)
    for rater in study.raters(5):
        for _ in range(4):
            rater.answer(loses_the_first(7))
    gate = exclude_and_ask_the_gate(study, [f"q{n}" for n in range(1, 8)], rule="broken")
    assert (gate["status"], "rests on exclusions" in gate["reason"]) == ("pass", True)
    assert not team.console().visit(f"{study.home}cases/read/?case=q8").html.select("[name=rule]")
    gate = exclude_and_ask_the_gate(study, ["q8"])
    assert (gate["status"], "did not declare" in gate["reason"]) == ("undecided", True)


def test_excluding_resolved_items_does_not_take_their_final_answers_from_the_gate(team):
    rules = {"adjudicate": "any_disagreement", "too_fast": {"seconds": 0}}
    study = team.open_study(20, per_unit=2, analysis=GATED | {"generalize_to": ["cases"]}, rules=rules, **QUICK)
    first, second = study.raters(2)
    first.work(), second.work(lambda page: "tie" if int(page.prompt[9:-1]) <= 7 else samples.better_side(page))
    for dispute in study.call("GET", "disputes/")["results"]:
        settle(study, dispute, labels={"overall": "second" if "merit 3" in dispute["outputs"][0] else "first"})
    assert exclude_and_ask_the_gate(study, [])["status"] == "undecided"
    gate = exclude_and_ask_the_gate(study, [f"q{n}" for n in range(1, 8)])
    assert (gate["status"], "did not declare" in gate["reason"]) == ("undecided", True)


def study_with_open_disputes(team, **rules):
    """Returns a study whose second rater dissents on seven cases, and the ids of those judgments."""
    rules |= {"adjudicate": "any_disagreement", "too_fast": {"seconds": 0}}
    study = team.open_study(20, per_unit=2, analysis=GATED | {"generalize_to": ["cases"]}, rules=rules, **QUICK)
    first, second = study.raters(2)
    first.work(), second.work(lambda page: "tie" if int(page.prompt[9:-1]) <= 7 else samples.better_side(page))
    return study, [row["id"] for row in study.judgments("work") if row["labels"]["overall"] == "tie"]


@pytest.mark.parametrize("whole_cases", [False, True])
@pytest.mark.parametrize(("winner", "status"), [("Orion", "pass"), ("Lyra", "undecided")])
def test_an_undeclared_exclusion_ends_no_dispute_that_the_gate_waits_for(team, whole_cases, winner, status):
    study, dissenting = study_with_open_disputes(team)
    if not whole_cases:
        study.call("POST", "exclusions/", json={"judgments": dissenting, "reason": "Unwelcome.", "ask_again": False})
    gate = exclude_and_ask_the_gate(study, [f"q{n}" for n in range(1, 8)] if whole_cases else [])
    assert (gate["status"], "resolve the disputes on 7 items" in gate["reason"]) == ("undecided", True)

    for dispute in study.call("GET", "disputes/")["results"]:
        favoured_is_first = ("merit 3" in dispute["outputs"][0]) == (winner == "Orion")
        settle(study, dispute, labels={"overall": "first" if favoured_is_first else "second"})
    gate = exclude_and_ask_the_gate(study, [])
    assert (gate["status"], gate["final"]) == (status, True)


def test_a_declared_exclusion_ends_a_dispute(team):
    study, dissenting = study_with_open_disputes(team, exclude=[{"key": "asleep", "when": "The rater was asleep."}])
    grounds = {"rule": "asleep", "reason": "Snoring.", "ask_again": False}
    study.call("POST", "exclusions/", json={"judgments": dissenting} | grounds)
    assert exclude_and_ask_the_gate(study, [])["status"] == "pass"


def test_later_judgments_on_an_excluded_case_are_paid_and_do_not_count(team):
    study = team.open_study(cases=2, per_unit=3, pay={"per_task": "1"})
    first, second, third = study.raters(3)
    first.work()
    study.call("POST", "exclusions/", json={"case": "q1", "reason": "Orion's output is cut off."})
    second.work()
    assert (counted(study), len(study.every("exclusions/")), len(study.ledger())) == (2, 2, 4)
    assert {row["reason"] for row in team.call("GET", "decisions/")["results"]} == {"[system]'s output is cut off."}

    page = team.console().visit(f"{study.home}cases/read/?case=q1")
    assert "later do not count either" in page.text
    page = page.send("[action$='exclusions/reinstate/']", reason="It was whole.")
    third.work()
    assert (counted(study), "later do not count" in page.text) == (6, False)


def test_a_case_can_be_excluded_and_reinstated_before_anyone_has_judged_it(team):
    study = team.open_study(cases=3, per_unit=1)
    page = team.console()
    for case in ("q1", "q2"):
        page = page.visit(f"{study.home}cases/read/?case={case}").send("#exclude-case form", reason="Broken.")
    page.send("[action$='exclusions/reinstate/']", reason="It was not.")
    study.rater().work()
    assert [row["case"] for row in study.judgments("work") if "excluded" in row["flags"]] == ["q1"]


def test_a_case_that_is_asked_again_counts_its_new_judgments(team):
    study = team.open_study(cases=2, per_unit=1)
    study.rater().work()
    study.call("POST", "exclusions/", json={"case": "q1", "reason": "Misread.", "ask_again": True})
    study.rater().work()
    assert counted(study) == 2
