"""A review queue's intake, the order of its work, and what its raters are told."""

import json

import pytest

from studies.models import Case
from tests.support import samples
from tests.support.pages import Rater
from tests.support.queue import QUIET, open_queue, passing, trace
from tests.support.studies import CATEGORY


def outputs_of(study):
    return [json.loads(line) for line in study.call("GET", "downloads/outputs.jsonl").text.splitlines()]


def prompts_served(rater):
    return [page.prompt for page in rater.work(passing) if page.step == "task"]


def test_traces_need_no_case_and_no_system_and_none_is_queued_twice(team):
    study = open_queue(team)
    rows = [trace("Why?"), trace("Why?", output="It is in production."), trace("Why?", time="2027-01-01T10:00Z")]
    assert study.add(rows)["judgments"] == 3
    again = [rows[0] | {"priority": 5}, rows[1], trace("Why?", time="1 Jan 2027 11:00 +01:00")]
    assert [study.add(again)[count] for count in ("added", "already_present", "judgments")] == [0, 3, 0]
    assert study.upload("additions", [trace("Why?")])["added"] == 0
    assert {row["system"] for row in outputs_of(study)} == {"production"}
    assert "It is in production." in [page.outputs[0] for page in study.rater().work(passing) if page.step == "task"]


def test_a_trace_id_names_the_case(team):
    study = open_queue(team)
    assert study.add([trace("Why?", trace_id="a"), trace("Why?", trace_id="b")])["added"] == 2
    assert sorted(row["case"] for row in outputs_of(study)) == ["a", "b"]


def test_a_trace_with_no_system_goes_to_the_only_one_and_is_refused_among_several(team):
    study = open_queue(team)
    study.add([trace("One?", system="v1")])
    assert study.add([trace("Two?")])["systems_added"] == []
    study.add([trace("Three?", system="v2")])
    assert "system" in str(study.add([trace("Four?")], expect=400))


def test_urgent_work_comes_first_also_for_a_rater_who_is_under_way(team):
    study = open_queue(team)
    study.add([trace("last", priority=-2), trace("late", priority=-1), *(trace(f"plain {n}") for n in range(6))])
    rater = study.rater()
    assert all(rater.answer("pass").prompt.startswith("plain") for _ in range(3))
    study.add([trace("fourth", due="in 2 days"), trace("third", due="in 2 hours"), trace("second", priority=1)])
    study.add([trace("first")], priority=1, due="2100-01-01T00:00Z")
    served = [prompt.split()[0] for prompt in prompts_served(rater)]
    assert served == ["first", "second", "third", "fourth", *["plain"] * 3, "late", "last"]


def test_a_drafts_rows_keep_their_priority(team):
    study = team.draft(criteria=[CATEGORY], design={"ongoing": True}, **QUIET)
    study.upload("outputs", samples.as_csv([trace(str(number), priority=number) for number in range(1, 6)]))
    study.call("POST", "open/")
    assert prompts_served(study.rater()) == ["5", "4", "3", "2", "1"]


def test_an_ambiguous_due_date_adds_nothing(team):
    study = open_queue(team)
    refusal = study.add([trace("One?", due="2027-04-03"), trace("Two?", due="03/04/2027")], expect=400)
    assert "could mean 2027-04-03 or 2027-03-04" in str(refusal)
    assert study.progress()["slots"] == 0


def test_raters_wait_for_work_under_the_same_link(team):
    study = open_queue(team)
    rater = study.rater()
    assert "come back to it later" in rater.look().text
    study.add([trace("One?")])
    task, *_ = rater.work(passing)
    assert ("Task 1" in task.text, "Task 1 of" in task.text) == (True, False)
    assert "come back to it later" in rater.look().text
    study.add([trace("Two?")])
    assert prompts_served(rater) == ["Two?"]
    newcomer = Rater(team.new_session(), study.links(1)[0], "").look()
    assert "New tasks come from time to time" in newcomer.text and "at most" not in newcomer.text


@pytest.mark.parametrize("times", [("02/01/2020", "28.12.2019 10:00"), ("1/2/2020", "12/28/2019 10:00")])
def test_one_date_shows_how_a_file_writes_the_others(team, rows, times):
    traces = [
        {"prompt": time, "output": "Yes.", "time": time, "priority": priority}
        for time, priority in zip(times, ("5.0", "−3"), strict=True)
    ]
    open_queue(team).add(traces)
    read = [(str(case.arrived_at.date()), case.priority) for case in Case.objects.order_by("pk")]
    assert read == [("2020-01-02", 5), ("2019-12-28", -3)]


def test_a_trace_may_give_its_time_as_a_timestamp_but_not_in_the_future(team, rows):
    study, trace = open_queue(team), {"prompt": "Hi", "output": "Hello."}
    assert "is in the future" in study.add([trace | {"time": "2199-01-01"}], expect=400)["detail"]
    study.add([trace | {"Timestamp": "2020-12-20T10:00Z", "chance": "10%"}])
    assert [(str(case.arrived_at.date()), case.chance) for case in Case.objects.all()] == [("2020-12-20", 0.1)]
