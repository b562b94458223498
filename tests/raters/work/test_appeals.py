import pytest

from tests.support import samples


def exclude(study, rater, reason="You built Orion."):
    study.call("POST", "exclusions/", json={"rater": rater.name, "reason": reason})
    return study.team.every("decisions/")[-1]["id"]


def lift(team, decision, expect=None, reason="We were wrong."):
    return team.call("POST", f"decisions/{decision}/lift/", json={"reason": reason}, expect=expect)


def flags(study):
    return [one["flags"] for one in study.judgments("work")]


def test_a_rater_reads_the_reason_appeals_once_and_reads_the_answer(team):
    study = team.open_study()
    rater = study.rater()
    rater.answer()
    exclude(study, rater)
    assert (rater.look().step, "You built [system]." in rater.look().text) == ("stopped", True)
    form = rater.account()
    assert form.send(appeal=" ").status == 400
    form.send(appeal="<i>I did not.</i>")
    inbox = team.console().visit("/o/acme/inbox/")
    assert "<i>I did not.</i>" in inbox.text
    [decision] = team.every("decisions/")
    team.call("POST", f"decisions/{decision['id']}/refuse-appeal/", json={"reason": " "}, expect=400)
    team.call("POST", f"decisions/{decision['id']}/refuse-appeal/", json={"reason": "The commits are yours."})
    assert "The commits are yours." in rater.account().text
    assert (form.send(appeal="Again.").status, team.call("GET", "inbox/")["appeals"]) == (400, 0)


def test_nobody_appeals_for_another(team):
    study = team.open_study()
    excluded, other = study.raters(2)
    other.session.post(f"{other.url}account/", data={"decision": exclude(study, excluded), "appeal": "Mine."})
    assert team.every("decisions/")[0]["appeal"] is None


def test_a_successful_appeal_restores_the_work_and_makes_its_replacement_surplus(team):
    study = team.open_study(cases=3, pay={"per_task": "1"})
    rater, other = study.raters(2)
    rater.work()
    decision = exclude(study, rater)
    other.answer()
    in_flight = other.look()
    rater.account().send(appeal="I did not.")
    lift(team, decision, 400, reason="")
    team.console().visit("/o/acme/inbox/").send("[data-appeal] form", reason="We were wrong.")
    in_flight.send(overall="first")
    assert flags(study) == [[]] * 3 + [["surplus"]] * 2
    assert (study.progress()["complete"], study.results()["criteria"]["overall"]["counts"]["judgments"]) == (True, 3)
    assert (len(study.ledger()), "Your appeal was upheld" in rater.account().text) == (5, True)
    assert "undeclared_exclusions" not in study.caveats()
    lift(team, decision, 409)


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_unit_keeps_its_count_when_the_replacement_was_excluded_too(team, order):
    study = team.open_study(cases=1)
    raters, decisions = study.raters(3), []
    for rater in raters[:2]:
        rater.work()
        decisions.append(exclude(study, rater))
    raters[2].work()
    for number in order:
        lift(team, decisions[number])
        assert flags(study).count([]) == 1
    assert flags(study) == [[], ["surplus"], ["surplus"]]


def test_lifting_one_decision_leaves_another_standing(team):
    study = team.open_study(cases=2)
    rater = study.rater()
    rater.answer()
    study.call("POST", "exclusions/", json={"judgments": [study.judgments()[0]["id"]], "reason": "A slip."})
    [slip] = team.every("decisions/")
    whole = exclude(study, rater)
    lift(team, slip["id"])
    assert (flags(study), rater.look().step) == ([["excluded"]], "stopped")
    lift(team, whole)
    assert (flags(study), rater.look().step, study.progress()["filled"]) == ([[]], "task", 1)


def test_a_lifted_pause_forgives_a_failed_retraining(team):
    study = team.open_study(gold=samples.gold(exam=1), exam={"items": 1, "attempts": 1})
    rater = study.rater()
    rater.work(until=["task"])
    made = study.call("POST", f"raters/{rater.name}/pause/", json={"reason": "Your reasons are copied."})
    rater.look().send()
    assert rater.work(samples.worse_side)[-1].step == "stopped"
    lift(team, made["decision"])
    assert rater.look().step == "task"
