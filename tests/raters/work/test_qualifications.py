from datetime import timedelta

import pytest

from tests.support import samples
from tests.support.studies import CATEGORY


def examined(team, items=5, **protocol):
    exam = {"items": items, **protocol.pop("exam", {})}
    return team.open_study(
        gold=protocol.pop("gold", None) or samples.gold(training=1, exam=items), exam=exam, **protocol
    )


def missing(*numbers):
    return lambda page: (
        samples.worse_side(page) if any(f"{n}?" in page.prompt for n in numbers) else samples.better_side(page)
    )


def test_a_failed_exam_leads_through_review_and_retraining_to_a_retake(team):
    rater = examined(team, 2, exam={"attempts": 2}).rater()
    sitting = ["training", "review", "exam", "exam", "review"]
    assert [page.step for page in rater.work(samples.worse_side)] == [*sitting, *sitting, "stopped"]


def test_the_lead_sees_the_odds_for_a_guesser_and_a_good_rater(team):
    study = team.draft()
    study.upload("outputs", samples.outputs(1)), study.upload("gold", samples.gold(exam=20))
    odds = study.call("GET", "checklist/")["exam_odds"]
    assert [round(one["at_once"], 3) for one in odds] == [0.006, 0.238, 0.63, 0.957]
    assert "A guesser 50% 0.6% 1.8%" in team.console().visit(study.home).text


def test_a_guesser_gives_the_commonest_answer(team):
    study = team.draft(criteria=[CATEGORY], exam={"items": 10})
    study.upload("outputs", samples.outputs(1))
    study.upload(
        "gold",
        [{"prompt": f"P{n}", "output": "O", "answer": "pass" if n else "fail", "use": "exam"} for n in range(10)],
    )
    checklist = study.call("GET", "checklist/")
    assert checklist["exam_odds"][0]["accuracy"] == 0.9
    assert any("A guesser has" in warning for warning in checklist["warnings"])


@pytest.mark.parametrize(
    ("change", "days", "step"),
    [
        ({}, 179, "task"),
        ({}, 180, "training"),
        ({"exam": {"valid_days": 30}}, 31, "training"),
        ({"exam": {"pass_mark": 0.9}}, 0, "training"),
        ({"instructions": "Another rubric."}, 0, "training"),
    ],
)
def test_a_qualification_carries_over_while_it_is_good_enough(team, clock, change, days, step):
    rater = examined(team).rater()
    rater.work(missing(9002))
    clock.shift(timedelta(days=days))
    assert examined(team, **change).invite(rater).consent().look().step == step


def test_one_that_expires_during_a_study_is_renewed_with_all_attempts(team, clock):
    study = examined(team, 1, exam={"valid_days": 1, "attempts": 1})
    rater = study.rater()
    rater.work(until=["task"]), rater.answer()
    clock.shift(timedelta(days=1))
    assert [page.step for page in rater.work(until=["task"])] == ["training", "review", "exam", "review", "task"]


def test_revoking_holds_in_every_study_until_it_is_lifted(team):
    rater = examined(team).rater()
    rater.work()
    later = examined(team).invite(rater).consent()
    [exam] = team.call("GET", f"raters/{rater.name}/")["exams"]
    team.call("POST", f"qualifications/{exam['id']}/revoke/", json={"reason": ""}, expect=400)
    made = team.call("POST", f"qualifications/{exam['id']}/revoke/", json={"reason": "It was sat by someone else."})
    assert (later.look().step, "someone else" in later.account().text) == ("training", True)
    later.work(samples.worse_side)
    team.call("POST", f"decisions/{made['decision']}/lift/", json={"reason": "It was them."})
    assert later.look().step == "task"


def test_gold_seen_in_one_study_is_no_check_in_another(team):
    gold = samples.gold(exam=2)
    rater = team.open_study(gold=gold, exam={"items": 2}).rater()
    rater.work()
    study = team.open_study(
        gold=[item | {"use": "hidden"} for item in gold], exam={"items": 0}, checks={"hidden_gold": 0.5}
    )
    assert not any(map(samples.is_gold, study.invite(rater).consent().work()[:-1]))
    assert [alert["kind"] for alert in study.alerts()] == ["gold_ran_out"]


def test_gold_that_good_raters_miss_is_flagged_and_retiring_it_rescores_those_it_hurt(team):
    study = examined(team, cases=1, per_unit=9, exam={"attempts": 1})
    *good, hurt, careless = study.raters(5)
    [rater.work(missing(9002)) for rater in good]
    assert [hurt.work(missing(9002, 9003))[-1].step, careless.work(missing(9002, 9003, 9004))[-1].step] == [
        "stopped"
    ] * 2
    [alert] = study.alerts()
    assert (alert["kind"], alert["subject"]) == ("suspect_gold", study.every("gold/items/")[0]["item"])

    page = team.console().visit(f"{study.home}gold/items/?item={alert['subject']}")
    assert page.prompt == "Question 9002?"
    assert "lets 1 rater pass" in page.send("form[action$='retire/']", reason="Its answer is wrong.").text
    assert (hurt.look().step, careless.look().step, study.alerts()) == ("task", "stopped", [])
    assert "Question 9002?" not in [page.prompt for page in study.rater().work() if page.step == "exam"]
    assert "retired_gold" in study.caveats()


def test_retiring_an_item_under_a_raters_hands_moves_them_on(team):
    study = team.open_study(gold=samples.gold(exam=2), exam={"items": 2})
    rater = study.rater()
    rater.answer(), rater.look()
    unanswered, answered = sorted(study.every("gold/items/"), key=lambda item: item["raters"])
    study.call("POST", f"gold/{unanswered['item']}/retire/", json={"reason": "Unclear."})
    assert "You got 1 of 1 right" in rater.look().text
    study.call("POST", f"gold/{answered['item']}/retire/", json={"reason": "Unclear."}, expect=409)


def test_skips_neither_shorten_the_exam_nor_end_it(team):
    rater = examined(team, 4, exam={"pass_mark": 0.75}).rater()
    rater.work(until=["exam"])
    rater.answer(), rater.answer()
    undecided = rater.look().send("form:has([name=_skip])").send("form:has([name=_skip])")
    assert ("not decided" in undecided.text, "Exam item 3 of 4" in undecided.send().text) == (True, True)
    rater.answer()
    assert "3 of 3" in rater.look().send("form:has([name=_skip])").text
    assert rater.work(until=["task"])[-1].step == "task"


def test_a_pause_holds_the_qualification_back_in_a_study_already_joined(team):
    first, second = examined(team, 2), examined(team, 2)
    (rater := first.rater()).work(until=["task"])
    (elsewhere := second.invite(rater).consent()).answer()
    paused = first.call("POST", f"raters/{rater.name}/pause/", json={"reason": "A reason."})
    assert (elsewhere.look().step, "See why, or appeal" in elsewhere.look().text) == ("training", True)
    assert team.call("GET", f"raters/{rater.name}/")["exams"][0]["status"] == "held back"
    team.call("POST", f"decisions/{paused['decision']}/lift/", json={"reason": "A mistake."})
    assert elsewhere.look().step == "task"
