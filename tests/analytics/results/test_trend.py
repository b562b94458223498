"""A review queue's trend, its alerts and its threshold. The raters and the judge are simulated."""

import json
import re
from datetime import UTC, datetime, timedelta

import pytest

from analytics.tasks import sweep_daily_judges
from tenancy.tasks import deliver_webhooks
from tests.support import samples
from tests.support.crowd import NO_BREAKS
from tests.support.growth import codes, sound
from tests.support.queue import open_queue
from tests.support.studies import CATEGORY
from tests.tenancy.background.test_webhooks import hook, receiver  # noqa: F401

MONDAY = datetime(2026, 3, 2, 12, tzinfo=UTC)
PANEL = {"generalize_to": ["cases"]}


def traces(day, passes, fails, first=0, **columns):
    return [
        {
            "case": f"{day}-{number}",
            "prompt": f"Question {number}?",
            "output": f"A reply of merit {3 if number < first + passes else 1}.",
            "time": (MONDAY + timedelta(days=day)).isoformat(),
            **columns,
        }
        for number in range(first, first + passes + fails)
    ]


def truly(page):
    return "pass" if samples.qualities(page) == [3] else "fail"


def means(points):
    return [(point["period"], round(point["mean"]["value"], 3)) for point in points]


def test_the_trend_is_by_day_week_and_slice_and_weighs_each_case_by_its_chance(team):
    study = open_queue(team, design={"slices": ["topic"]}, **NO_BREAKS)
    study.add(traces(0, 3, 1, topic="Billing") + traces(7, 1, 1, topic="Delivery"))
    study.add(traces(1, 1, 0, chance=0.1, topic="Billing") + traces(1, 0, 2, first=1, chance=1, topic="Billing"))
    study.add(traces(1, 0, 3, first=3, chance="unknown", topic="Billing"))
    study.rater().work(truly)
    results = sound(study)
    overall = results["criteria"]["overall"]
    assert means(overall["trend"]) == [("2026-03-02", 0.75), ("2026-03-03", 0.833), ("2026-03-09", 0.5)]
    assert means(overall["weekly_trend"]) == [("2026-03-02", 0.812), ("2026-03-09", 0.5)]
    assert [(row["value"], len(row["by_day"])) for row in overall["slice_trends"]] == [("billing", 2), ("delivery", 1)]
    assert overall["trend"][0]["mean"]["low"] < 0.75 < overall["trend"][0]["mean"]["high"]
    assert overall["systems"][0]["mean"]["value"] == pytest.approx(14 / 18)
    assert (overall["apart_from_trend"][0]["mean"]["value"], "unknown_chance" in codes(results)) == (0, True)
    assert len(team.console().visit(f"{study.home}report/").html.select(".trend > figure circle")) == 3


def test_a_fall_raises_one_alert_and_one_webhook_with_its_cases(team, receiver):  # noqa: F811
    hook(team, receiver, "quality.alert")
    study = open_queue(team, **NO_BREAKS)
    rater = study.rater()
    study.add(traces(0, 57, 3)), rater.work(truly)
    assert study.alerts("quality_drop") == []
    study.add(traces(1, 4, 36)), rater.work(truly)
    [alert] = study.alerts("quality_drop")
    # Cases are served in a random order. If the first day's failures come last, they are part of the fall.
    assert re.fullmatch(r"Quality has fallen\. .* had been giving it (9[\d.]+|100)%\.", alert["message"])
    assert all(case.startswith("1-") for case in alert["cases"][:10])
    brief = sound(study)["brief"]
    assert brief["status"] == "Quality fell" and brief["sentence"].endswith("% lately, and 61% on all cases.")
    assert study.call("GET", "finish/")["when"] == "No end"
    assert "Cases behind it" in team.console().visit(f"/o/{team.slug}/inbox/").text
    team.call("POST", f"alerts/{alert['id']}/close/")
    study.add(traces(2, 1, 4)), rater.work(truly), study.results(), deliver_webhooks(team.id)
    [sent] = [json.loads(call.body) for call in receiver.calls]
    assert (sent["type"], sent["data"]["cases"], study.alerts("quality_drop")) == ("quality.alert", alert["cases"], [])


@pytest.mark.parametrize("sealed", [False, True])
def test_missing_the_threshold_raises_an_alert_on_the_first_day_unless_it_is_sealed(team, sealed):
    study = open_queue(team, analysis={"threshold": {"at_least": 0.85}, "sealed": sealed, **PANEL}, **NO_BREAKS)
    study.add(traces(0, 12, 18)), study.rater().work(truly)
    assert ["threshold of 85%" in alert["message"] for alert in study.alerts("quality_drop")] == [True] * (not sealed)
    assert study.call("GET", "gate/")["status"] == ("undecided" if sealed else "fail")


def test_urgent_cases_that_are_judged_first_raise_no_alert(team):
    study = open_queue(team, analysis={"threshold": {"at_least": 0.85}, **PANEL}, **NO_BREAKS)
    study.add(traces(0, 0, 12, priority=9) + traces(0, 120, 0, first=12))
    rater = study.rater()
    for _ in range(12):
        rater.answer(truly)
    assert study.alerts("quality_drop") == [] and "urgent_only" in codes(study.results())
    for _ in range(12):
        rater.answer(truly)
    assert means(sound(study)["criteria"]["overall"]["trend"]) == [("2026-03-02", round(120 / 132, 3))]
    assert study.alerts("quality_drop") == []


@pytest.mark.parametrize(("passes", "status"), [(30, "pass"), (21, "undecided"), (9, "fail")])
def test_the_threshold_gates_a_study_of_one_system(team, passes, status):
    analysis = {"threshold": {"criterion": "overall", "at_least": 0.7}, **PANEL}
    study = team.draft(criteria=[CATEGORY], design={"judgments_per_unit": 1}, analysis=analysis, **NO_BREAKS)
    study.upload(
        "outputs",
        [
            {"case": row["case"], "prompt": row["prompt"], "output": row["output"], "system": "Orion"}
            for row in traces(0, passes, 30 - passes)
        ],
    )
    study.call("POST", "open/"), study.results()
    assert [study.call("GET", "gate/")[key] for key in ("status", "final")] == ["undecided", False]
    study.rater().work(truly)
    assert sound(study)["brief"]["next_step"].startswith("Ship") == (status == "pass")
    gate = study.call("GET", "gate/")
    assert (gate["status"], gate["candidate"], gate["baseline"]) == (status, "Orion", None)
    assert "Orion against its threshold" in gate["markdown"]


def test_the_home_shows_the_backlog_and_what_is_overdue(team, clock):
    study = open_queue(team)
    study.add(traces(0, 2, 0), due="in 1 hour"), study.add(traces(1, 1, 0)), study.results()
    clock.shift(timedelta(hours=2))
    backlog = study.progress()["backlog"]
    assert (backlog["waiting"], backlog["overdue"], backlog["oldest"][:10]) == (3, 2, "2026-03-02")
    home = team.console()
    assert "2 items are overdue." in home.text and "3 items waiting" in home.text
    assert "Age of the oldest" in home.visit(study.home).text


def label(study):
    for _ in range(30):
        sweep_daily_judges(), study.team.run_jobs()
    return study.call("GET", "judges/bot/")["daily"]


def test_a_judge_labels_new_cases_and_the_trend_combines_it_with_peoples_sample(team, endpoint):
    endpoint.model = lambda asked: "unknown" if asked.case < 4 else "pass" if asked.merits == [3] else "fail"
    study = open_queue(team, design={"people_share": 0.3}, analysis=PANEL, **NO_BREAKS)
    study.call("POST", "judges/", json=endpoint.settings(), expect=201)
    study.call("POST", "judges/bot/daily/", json={"cap": "5"})
    sampled = study.add(traces(0, 75, 45))["judgments"]
    assert 20 < sampled < 55 and label(study)["units_waiting"] == 0 and len(endpoint.calls) == 120
    study.rater().work(truly)
    assert {f"0-{number}" for number in range(4)} <= {row["case"] for row in study.judgments("work")}
    overall = sound(study)["criteria"]["overall"]
    [point] = overall["trend"]
    assert overall["trend_judge"] == "bot" and point["mean"]["value"] == pytest.approx(75 / 120, abs=0.04)
    assert point["mean"]["high"] - point["mean"]["low"] < point["people"]["high"] - point["people"]["low"]
    assert "It labels each new case by itself" in team.console().visit(f"{study.home}judges/bot/").text


def test_what_the_daily_cap_leaves_over_waits_for_the_next_day(team, endpoint, clock):
    endpoint.model = lambda asked: "pass"
    study = open_queue(team)
    study.call("POST", "judges/", json=endpoint.settings(max_tokens=100), expect=201)
    study.call("POST", "judges/bot/daily/", json={"cap": "0.01"})
    study.add(traces(0, 9, 0))
    today = label(study)
    assert 0 < today["units_waiting"] < 9 and float(today["spent_today"]) <= 0.01
    clock.shift(timedelta(days=1))
    assert label(study)["units_waiting"] < today["units_waiting"]
    study.call("POST", "judges/bot/daily/stop/")
    calls = len(endpoint.calls)
    study.add(traces(1, 2, 0))
    assert (label(study), len(endpoint.calls)) == (None, calls)
