"""Excluding and reinstating judgments from a case's page."""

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
