"""Typed numbers, and answers to a task that has one already. The keys are tested in tests/browser."""

from datetime import timedelta

import pytest

from tests.support import samples
from tests.support.studies import CHECKLIST, OUTCOME, RANKING, SCALE, in_order, reported, ticked

NOT_STORED = "You had already answered that task"


def test_minutes_are_read_in_any_script_and_with_any_decimal_mark(team):
    typed = {"4,5": 4.5, " 4.5 ": 4.5, "٤٫٥": 4.5, "۱۲": 12, "４．５": 4.5, "4。5": 4.5, "4，5": 4.5, "४.५": 4.5}
    typed |= {",5": 0.5, "0,125": 0.125, "12.345": 12.345, "1000": 1000, "1,25": 1.25}
    study = team.open_study(cases=len(typed), criteria=[OUTCOME])
    rater = study.rater()
    for minutes in typed:
        page = rater.look()
        assert page.send(**reported(page) | {"overall.minutes": minutes, "overall.corrections": "٢"}).status == 200
    stored = [judgment["labels"]["overall"] for judgment in study.judgments()]
    assert [label["minutes"] for label in stored] == list(typed.values())
    assert {label["corrections"] for label in stored} == {2}


def test_a_number_that_could_mean_two_things_is_refused_and_kept(team):
    study = team.open_study(criteria=[OUTCOME])
    page = study.rater().look()
    refused = [
        *(("minutes", text, "could mean 1200 or 1.2.") for text in ("1,200", "1.200", "١,٢٠٠")),
        *(
            ("minutes", text, "as a number")
            for text in ("4:30", "4 5", "4-5", "1e2", "4²", "4½", "1,2,3", "١٬٢٠٠", ".")
        ),
        *(("corrections", text, "whole number") for text in ("1,5", "1.000", "-1", "2²")),
    ]
    for name, text, message in refused:
        again = page.send(**reported(page) | {f"overall.{name}": text})
        assert (again.status, again.fields()[f"overall.{name}"]) == (400, text)
        assert message in again.text
    assert study.judgments() == []


@pytest.mark.parametrize(
    ("criteria", "choose", "change"),
    [
        ([{"key": "overall"}], lambda page: {"overall": "first"}, {"overall": "second"}),
        ([{"key": "overall"}], lambda page: {"overall": "first"}, {"overall.rationale": "On second thought."}),
        ([{"key": "overall"}], lambda page: {"overall": "first"}, {"overall": ""}),
        ([SCALE], lambda page: {"overall": 2, "overall.quote": "merit"}, {"overall": 3}),
        ([RANKING], in_order, {"overall": "unknown"}),
        ([CHECKLIST], ticked, {"overall": "abstain"}),
        ([OUTCOME], reported, {"overall.minutes": "99"}),
        (
            [{"key": "overall"}, SCALE | {"key": "tone"}],
            lambda page: {"overall": "tie", "tone.a": 1, "tone.b": 2},
            {"tone.a": 2, "tone.b": 1},
        ),
    ],
)
def test_only_a_different_second_answer_is_told_that_it_was_not_stored(team, criteria, choose, change):
    study = team.open_study(systems=samples.QUALITY, criteria=criteria)
    page = study.rater().look()
    answer = choose(page)
    assert [NOT_STORED in page.send(**answer).text for _ in range(2)] == [False, False]
    stored = study.judgments()
    told = page.send(**answer | change)
    assert (told.step, study.judgments()) == ("task", stored)
    assert NOT_STORED in told.html.select_one("[role=alert]").text
    assert NOT_STORED not in told.send(**choose(told)).text


def test_a_skip_and_an_answer_differ_whichever_came_first(team):
    rater = team.open_study(cases=2).rater()
    skip = "form:has([name=_skip])"
    skipped = rater.look()
    assert [NOT_STORED in skipped.send(skip).text for _ in range(2)] == [False, False]
    assert NOT_STORED in skipped.send(skip, _report="yes").text
    assert NOT_STORED in skipped.send(overall="abstain").text
    assert NOT_STORED in rater.answer().send(skip).text


def test_a_second_answer_is_told_on_the_page_of_feedback_too(team):
    rater = team.open_study(gold=samples.gold(training=1), exam={"items": 0}).rater()
    told = rater.answer("first").send(overall="second")
    assert (told.step, NOT_STORED in told.text) == ("review", True)


def test_an_old_page_of_a_unit_that_was_served_again_is_compared_with_the_stored_answer(team, clock):
    study = team.open_study(cases=1, per_unit=1)
    rater, other = study.raters(2)
    old = rater.look()
    clock.shift(timedelta(days=1))
    other.look()
    assert rater.look().step == "wait"
    clock.shift(timedelta(days=1))
    assert rater.answer().fields()["_task"] != old.fields()["_task"]
    assert NOT_STORED not in old.send(overall=samples.better_side(old)).text
    assert NOT_STORED in old.send(overall=samples.worse_side(old)).text
    assert len(study.judgments()) == 1
