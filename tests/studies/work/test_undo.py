import re
from datetime import timedelta
from itertools import pairwise

import pytest

from analytics.tasks import watch_raters
from studies.exchange import integrity
from studies.models import Study
from tests.support import samples
from tests.support.samples import better_side, worse_side
from tests.support.studies import RANKING, in_order

PAY = {"per_task": "0.10"}
NO_EXAM = {"exam": {"items": 0}}


def faults(study):
    return list(integrity.find_faults(Study.objects.get(pk=study.id)))


def earned(study):
    return [entry["amount"] for entry in study.ledger() if entry["amount"] != "0.00"]


def test_a_slip_is_replaced_and_stays_on_record(team, rows):
    study = team.open_study(cases=3, pay=PAY)
    rater = study.rater()
    slipped = rater.answer(worse_side, **{"overall.rationale": "It is fuller."})
    waiting = rater.look()
    again = waiting.send("#undo")
    assert (again.step, again.prompt, again.outputs) == ("task", slipped.prompt, slipped.outputs)
    assert (again.fields()["overall"], again.fields()["overall.rationale"]) == (worse_side(again), "It is fuller.")
    after = again.send(overall=better_side(again))
    assert (after.fields()["_task"], "Task 2 of" in after.text) == (waiting.fields()["_task"], True)
    first, second = study.judgments()
    assert (first["flags"], second["flags"]) == (["superseded"], [])
    assert (first["unit"], first["batch"], first["position"]) == (second["unit"], second["batch"], second["position"])
    assert (earned(study), study.progress()["filled"], faults(study)) == (["0.10"], 1, [])
    overall = study.results()["criteria"]["overall"]
    assert (overall["counts"]["judgments"], overall["counts"][better_side(again)]) == (1, 1)
    assert [answer["taken_back"] for answer in rater.data()["studies"][0]["answers"]] == [True, False]


def test_the_first_answer_stands_until_a_new_one_is_sent(team):
    study = team.open_study(cases=2)
    rater = study.rater()
    answered = rater.answer()
    assert rater.undo().prompt == rater.look().prompt == answered.prompt
    assert [judgment["flags"] for judgment in study.judgments()] == [[]]
    assert rater.look().send("#keep").prompt != answered.prompt
    assert rater.undo().prompt == answered.prompt


def test_it_ends_with_the_next_answer_in_any_study(team):
    study, other = team.open_study(), team.open_study()
    rater = study.rater()
    assert not rater.look().html.select("#undo")
    rater.answer()
    stale = rater.look()
    rater.answer()
    assert "can no longer be changed" in stale.send("#undo").text
    again = rater.undo()
    other.invite(rater).consent().answer()
    assert "can no longer be changed" in again.send(overall="tie").text
    assert not rater.look().html.select("#undo")
    assert [judgment["flags"] for judgment in study.judgments()] == [[], []]


def test_clicking_twice_does_it_once(team):
    study = team.open_study(pay=PAY)
    rater = study.rater()
    rater.answer("first")
    page = rater.look()
    again, twice = page.send("#undo"), page.send("#undo")
    assert again.fields() == twice.fields()
    for sent in (again.send(overall="tie"), twice.send(overall="tie")):
        assert not sent.html.select(".notice.error")
    assert ([judgment["labels"]["overall"] for judgment in study.judgments()], earned(study)) == (
        ["first", "tie"],
        ["0.10"],
    )


def test_it_counts_once_toward_a_batch_and_does_not_lengthen_the_break(team, clock):
    study = team.open_study(breaks={"batch_size": 2, "minutes": 5}, pay={"per_hour": "60"})
    rater = study.rater()
    rater.answer("first")
    assert rater.undo().send(overall="tie").step == "task"
    rater.answer("first")
    assert rater.look().step == "break"
    clock.shift(timedelta(minutes=4))
    assert rater.undo().send(overall="second").step == "break"
    clock.shift(timedelta(minutes=1))
    assert (rater.look().step, study.every("raters/")[0]["earned"]) == ("task", "5.00")


def test_the_last_answer_of_a_study_can_be_taken_back_until_it_closes(team):
    study = team.open_study(cases=1)
    rater = study.rater()
    rater.answer("first")
    assert rater.undo().send(overall="tie").step == "done"
    again = rater.undo()
    study.call("POST", "close/")
    assert "can no longer be changed" in again.send(overall="second").text
    assert [judgment["labels"]["overall"] for judgment in study.judgments()] == ["first", "tie"]


@pytest.mark.parametrize(
    ("labels", "filled", "pay"),
    [
        (["abstain", "first"], 1, ["0.10"]),
        (["first", "abstain"], 0, ["0.10"]),
        (["first", "abstain", "second"], 1, ["0.10"]),
        (["abstain", "first", "abstain", "tie"], 1, ["0.10"]),
        (["abstain", "abstain"], 0, []),
    ],
)
def test_the_slot_follows_the_final_answer_and_the_task_is_paid_once(team, rows, labels, filled, pay):
    study = team.open_study(cases=1, pay=PAY)
    rater, other = study.raters(2)
    rater.answer(labels[0])
    for label in labels[1:]:
        rater.undo().send(overall=label)
    assert (study.progress()["filled"], earned(study), faults(study)) == (filled, pay, [])
    assert len(other.work()) == 2 - filled
    assert (study.progress()["complete"], faults(study)) == (True, [])


def test_an_answer_whose_slot_went_to_someone_else_meanwhile_is_paid_and_surplus(team, rows):
    study = team.open_study(cases=1, pay=PAY)
    rater, other = study.raters(2)
    rater.answer("abstain")
    other.answer()
    rater.undo().send(overall="first")
    assert [judgment["flags"] for judgment in study.judgments()] == [["superseded"], [], ["surplus"]]
    assert (earned(study), faults(study)) == (["0.10", "0.10"], [])


def test_it_is_no_way_out_of_an_exclusion(team, rows):
    study = team.open_study(cases=2)
    rater = study.rater()
    rater.answer("first")
    study.call("POST", "exclusions/", json={"judgments": [study.judgments()[0]["id"]], "reason": "A reason."})
    rater.undo().send(overall="tie")
    assert study.judgments()[1]["flags"] == ["excluded"]
    assert [row["judgments"] for row in study.results()["study"]["exclusions"]] == [1]
    team.call("POST", f"decisions/{team.every('decisions/')[0]['id']}/lift/", json={"reason": "It was fine."})
    assert (study.results()["criteria"]["overall"]["counts"]["tie"], study.progress()["filled"], faults(study)) == (
        1,
        1,
        [],
    )


def test_an_exam_answer_can_change_until_its_feedback_and_a_practice_answer_never(team):
    study = team.open_study(gold=samples.gold(training=1, exam=2), exam={"items": 2})
    rater = study.rater()
    rater.answer()
    assert not rater.look().html.select("#undo")
    assert not rater.look().send().html.select("#undo")
    rater.answer(worse_side)
    again = rater.undo()
    assert again.step == "exam"
    assert "Exam item 2 of 2" in again.send(overall=better_side(again)).text
    rater.answer()
    feedback = rater.look()
    assert ("You got 2 of 2 right" in feedback.text, feedback.html.select("#undo")) == (True, [])
    assert not feedback.send().html.select("#undo")


def test_a_ranking_comes_back_as_it_was_sent(team):
    rater = team.open_study(systems=("Orion", "Lyra", "Vega"), criteria=[RANKING]).rater()
    page = rater.look()
    again = page.send(**in_order(page)).send("#undo")
    assert {name: int(again.fields()[name]) for name in in_order(page)} == in_order(page)


def test_rules_go_by_the_final_answer(team, clock):
    study = team.open_study(cases=12, gold=samples.gold(hidden=12), checks={"hidden_gold": 0.5}, **NO_EXAM)
    rater = study.rater()
    while rater.look().step == "task":
        rater.answer(worse_side)
        watch_raters(team.id)
        again = rater.undo()
        again.send(overall=better_side(again))
    assert (rater.look().step, study.alerts("gold_drift")) == ("done", [])
    assert study.results()["raters"][0]["gold_accuracy"]["value"] == 1


def test_a_rule_that_pauses_leaves_time_to_mend_a_slip(team, clock):
    study = team.open_study(cases=12, gold=samples.gold(hidden=12), checks={"hidden_gold": 0.5}, **NO_EXAM)
    rater, misses = study.rater(), 0
    while misses < 5:
        misses += samples.is_gold(rater.answer(worse_side))
    watch_raters(team.id)
    assert (rater.look().step, team.every("decisions/")) == ("task", [])
    clock.shift(timedelta(seconds=11))
    watch_raters(team.id)
    page = rater.look()
    assert (page.step, page.html.select("#undo"), len(team.every("decisions/"))) == ("stopped", [], 1)


def test_neither_undo_nor_the_home_tells_hidden_gold_from_work(team, clock):
    checks = {"hidden_gold": 0.3, "repeats": 0.25}
    study = team.open_study(
        cases=24, per_unit=2, gold=samples.gold(hidden=12), checks=checks, pay=PAY, breaks={"minutes": 0}, **NO_EXAM
    )
    rater, frames, homes = study.rater(), set(), []

    def frame(page):
        ids_blanked = re.sub(r"[0-9a-f]{8}-[0-9a-f-]{27}", "", page.response.text)
        return re.sub(r"\d+", "0", ids_blanked), page.status, *page.response.headers

    def home():
        page = rater.home()
        numbers = re.findall(r"([\d.]+)(?= tasks at most| Of that)", page.text)
        return frame(page), [float(number) for number in numbers]

    for _ in range(28):
        sent = rater.answer("tie")
        waiting = rater.look()
        again = waiting.send("#undo")
        after = again.send(overall="both_bad")
        assert (again.prompt, after.prompt) == (sent.prompt, waiting.prompt)
        frames.add((frame(waiting), frame(again), frame(after)))
        homes.append(home())
    assert {judgment["purpose"] for judgment in study.judgments()} == {"work", "hidden_gold", "repeat"}
    assert len(frames) == len({page for page, _ in homes}) == 1
    # Every task, of whatever purpose, moves each figure on the home by the same step.
    steps = {(before[0] - after[0], round(after[1] - before[1], 2)) for (_, before), (_, after) in pairwise(homes)}
    assert steps == {(1, 0.1)}


@pytest.mark.parametrize(("after_an_undo", "hit"), [(False, None), (True, False)])
def test_to_abstain_on_hidden_gold_is_a_miss_only_if_it_keeps_the_pay(team, after_an_undo, hit):
    study = team.open_study(cases=6, gold=samples.gold(hidden=2), checks={"hidden_gold": 0.5}, pay=PAY, **NO_EXAM)
    rater = study.rater()
    while rater.look().step == "task":
        if after_an_undo:
            rater.answer(better_side)
            rater.look().send("#undo").send(overall="abstain")
        else:
            rater.answer("abstain")
    checks = [row for row in study.judgments() if row["purpose"] == "hidden_gold" and row["state"] == "abstained"]
    assert [row["hit"] for row in checks] == [hit, hit]
