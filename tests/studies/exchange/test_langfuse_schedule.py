"""A review queue pulls traces from a local server that plays Langfuse."""

from datetime import timedelta

import pytest

from studies.tasks import sweep_schedules
from tests.studies.exchange.test_langfuse import langfuse, outputs_of, run  # noqa: F401
from tests.support.growth import dossier, sound
from tests.support.langfuse import KEYS
from tests.support.queue import open_queue, passing


def scheduled(team, server, **schedule):
    study = open_queue(team)
    study.call("POST", "langfuse/connect/", json={"address": server.url, **KEYS})
    study.call("POST", "langfuse/schedule/", json=schedule)
    return study


def pull(study):
    sweep_schedules(), study.team.run_jobs()
    return {row["case"] for row in outputs_of(study)}


@pytest.mark.parametrize("older", [False, True])
def test_matching_traces_are_queued_once_and_get_their_scores(team, langfuse, clock, older):  # noqa: F811
    langfuse.older = older
    study = scheduled(team, langfuse, by="tag", values=["Orion"], every_minutes=30)
    assert pull(study) == {"trace-0", "trace-3", "trace-6"}
    langfuse.add("Orion", None, "Question 1?", "A later reply.")
    langfuse.traces[-1]["output"] = "Edited since."
    assert len(pull(study)) == 3
    clock.shift(timedelta(minutes=31))
    assert (len(pull(study)), study.progress()["slots"]) == (4, 4)
    assert {row["arrived_at"][:10] for row in dossier(study).rows("cases")} == {"2026-03-02"}
    study.raters(1, population="internal")[0].work(passing), sound(study), run(study, "send")
    assert len(langfuse.scores) == 4


def test_a_sample_carries_its_chance_and_a_stopped_schedule_pulls_nothing(team, langfuse, clock):  # noqa: F811
    for number in range(60):
        langfuse.add("Orion", None, f"Question {number}?", "A reply.")
    study = scheduled(team, langfuse, rate=0.5)
    drawn = pull(study)
    clock.shift(timedelta(hours=2))
    assert 10 < len(drawn) < 60 and pull(study) == drawn
    assert {row["chance"] for row in dossier(study).rows("cases")} == {0.5}
    page = team.console().visit(f"{study.home}langfuse/")
    assert "The next pull is at" in page.text and "No more traces" in page.send("#stop-pulls").text
    calls = len(langfuse.calls)
    clock.shift(timedelta(hours=2)), pull(study)
    assert len(langfuse.calls) == calls


def test_the_console_takes_the_share_as_a_percentage(team, langfuse):  # noqa: F811
    study = scheduled(team, langfuse, rate=0.5)
    page, form = team.console().visit(f"{study.home}langfuse/"), "form:has([name=rate])"
    assert page.fields(form)["rate"] == "50"
    assert "at most 100%" in page.send(form, rate="250").text
    assert "The schedule is saved" in page.send(form, rate="2,5%").text
    assert study.call("GET", "langfuse/")["schedule"]["rate"] == 0.025


def test_only_a_queue_takes_a_schedule(team):
    assert "Only a review queue" in team.open_study().call("POST", "langfuse/schedule/", json={}, expect=409)["detail"]
