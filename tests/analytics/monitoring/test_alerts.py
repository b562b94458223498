"""An alert's life: its count, its return, the range that it offers, and its decisions. All raters are simulated."""

import re
from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps

from analytics.models import AlertDecision
from analytics.stats.drift import careless_spell
from tests.analytics.monitoring.test_monitoring import checked, watched
from tests.support import samples
from tests.support.pages import Rater

REASON = {"reason": "Careless."}


def timed(team, cases=60, **protocol):
    return team.open_study(cases=cases, rules={"too_fast": {"seconds": 2, "action": "flag"}}, **protocol)


def answer(study, rater, clock, count, seconds):
    for _ in range(count):
        rater.answer(samples.taking(clock, seconds))
        study.team.watch_raters()


def excluded(study):
    return [number for number, judgment in enumerate(study.judgments("work")) if "excluded" in judgment["flags"]]


def badges(console, query=""):
    card = console.visit(f"/o/acme/inbox/{query}").html.select_one("[data-alert=gold_drift]")
    return [badge.text for badge in card.select("h2 .badge")]


def test_an_open_alert_keeps_count_and_haste_after_its_closing_raises_another(team, clock):
    study = timed(team)
    rater = study.rater()
    answer(study, rater, clock, 21, seconds=1)
    [alert] = study.alerts("too_fast")
    assert (alert["count"], len(alert["chart"]["points"])) == (21, 21)
    assert alert["message"].endswith("Has answered 13 more as fast since, which makes 21.")
    team.call("POST", f"alerts/{alert['id']}/close/")
    answer(study, rater, clock, 7, seconds=1)
    assert study.alerts("too_fast") == []
    answer(study, rater, clock, 11, seconds=1)
    [again] = study.alerts("too_fast")
    assert (again["count"], again["range"]["judgments"]) == (18, 39)
    assert [closed["count"] for closed in team.every("alerts/?state=closed")] == [21]


def test_flagged_drift_stays_one_alert_until_it_is_closed(team):
    study = checked(team, cases=20, rules={"gold_drift": "flag"})
    rater = study.rater()
    for _ in range(24):
        rater.answer(watched(study, samples.worse_side))
    [alert] = study.alerts("gold_drift")
    assert alert["count"] == len(study.judgments("hidden_gold")) >= 10
    team.call("POST", f"alerts/{alert['id']}/close/")
    rater.work(samples.worse_side)
    assert len(study.alerts("gold_drift")) == 1


def test_a_rule_that_was_amended_to_pause_acts_although_a_flag_is_open(team, clock):
    study = timed(team)
    rater = study.rater()
    answer(study, rater, clock, 9, seconds=1)
    study.amend(rules={"too_fast": {"seconds": 2, "action": "pause"}})
    answer(study, rater.consent(), clock, 8, seconds=1)
    assert rater.look().step == "stopped"
    assert "Hasty answers to date: 8." in team.console().visit("/o/acme/inbox/").text


@pytest.mark.parametrize(("goes_on", "alerts"), [(True, 1), (False, 0)])
def test_a_closed_flag_returns_only_if_the_later_answers_show_the_same(team, goes_on, alerts):
    study = team.open_study(cases=42)
    rater = study.rater()
    for _ in range(28):
        rater.answer("first")
    [alert] = study.alerts("one_sided")
    team.call("POST", f"alerts/{alert['id']}/close/")
    rater.answer("first")
    assert study.alerts("one_sided") == []
    for number in range(12):
        rater.answer("first" if goes_on or number % 2 else "second")
    assert len(study.alerts("one_sided")) == alerts
    assert len(team.every("alerts/?state=closed")) == 1


def test_the_range_reaches_into_the_batch_before_and_excludes_what_was_shown(team, clock):
    study = timed(team, breaks={"batch_size": 10, "minutes": 0})
    rater = study.rater()
    answer(study, rater, clock, 14, seconds=20)
    answer(study, rater, clock, 10, seconds=1)
    [alert] = study.alerts("too_fast")
    assert (alert["batch_judgments"], alert["range"]["judgments"], alert["range"]["batches"]) == (4, 10, [2, 3])
    inbox = team.console().visit("/o/acme/inbox/")
    assert "Exclude 10 judgments since their work changed" in inbox.text
    assert "Exclude 4 judgments in this batch" in inbox.text
    answer(study, rater, clock, 1, seconds=1)
    assert "10 judgments excluded" in inbox.send("form[action$='exclude-range/']", **REASON).text
    assert excluded(study) == list(range(14, 24))
    assert team.call("POST", f"alerts/{alert['id']}/exclude-range/", json=REASON)["excluded"] == 1


def test_careful_work_after_a_spell_is_left_and_a_second_spell_gets_its_own_alert(team, clock):
    study = timed(team, breaks={"minutes": 0})
    rater = study.rater()
    for count, seconds in ((8, 1), (40, 20), (8, 1)):
        answer(study, rater, clock, count, seconds)
    for expected in ([*range(8)], [*range(8), *range(48, 56)]):
        [alert] = study.alerts("too_fast")
        team.call("POST", f"alerts/{alert['id']}/exclude-range/", json=REASON)
        assert excluded(study) == expected
    assert study.alerts("too_fast") == []


def test_the_range_of_a_drift_leaves_the_work_after_retraining(team, clock):
    study = checked(team, cases=14, exam=1)
    rater = study.rater()
    paused = rater.work(watched(study, samples.worse_side))[-1]
    careless = len(study.judgments("work"))
    clock.shift(timedelta(minutes=1))
    paused.send()
    rater.work(until=["task"])
    for _ in range(4):
        rater.answer()
    [alert] = study.alerts("gold_drift")
    team.call("POST", f"alerts/{alert['id']}/exclude-range/", json=REASON)
    assert excluded(study) == list(range(careless))


def test_a_range_that_makes_no_sense_is_refused(team, clock):
    study = timed(team)
    rater = study.rater()
    for _ in range(14):
        rater.answer(samples.taking(clock, 1, lambda page: "first"))
    [haste], [one_sided] = study.alerts("too_fast"), study.alerts("one_sided")
    team.call("POST", f"alerts/{one_sided['id']}/exclude-range/", json=REASON, expect=409)
    team.call("POST", f"alerts/{haste['id']}/exclude-range/", json=REASON | {"first": 5, "last": 4}, expect=400)
    team.call("POST", f"alerts/{haste['id']}/exclude-range/", json=REASON | {"last": 10**30}, expect=400)
    assert excluded(study) == []


def test_with_no_evidence_between_two_checks_the_change_is_put_halfway():
    careful, unchecked, miss = [-9.0], [0.0] * 10, [9.0]
    assert careless_spell(careful * 3 + unchecked + miss + unchecked, alarm_at=13) == range(8, 24)


@pytest.mark.parametrize(
    ("lifted", "shown", "step"),
    [
        ("answers", ["paused by the rule", "exclusion lifted"], "stopped"),
        ("pause", ["pause lifted", "work excluded by the team"], "task"),
    ],
)
def test_a_pause_and_an_exclusion_on_one_alert_are_lifted_apart(team, lifted, shown, step):
    study = checked(team)
    rater = study.rater()
    rater.work(watched(study, samples.worse_side))
    [alert] = study.alerts("gold_drift")
    team.call("POST", f"alerts/{alert['id']}/exclude-range/", json=REASON)
    [closed] = team.every("alerts/?state=closed")
    decisions = {decision["kind"]: decision["id"] for decision in closed["decisions"]}
    console = team.console()
    console.visit("/o/acme/inbox/?closed=1").send(f"form[action*='{decisions[lifted]}']", **REASON)
    assert (badges(console, "?closed=1"), rater.look().step) == (shown, step)
    assert bool(excluded(study)) == (lifted == "pause")


def test_an_alert_and_the_appeal_against_its_pause_are_one_card(team):
    study = checked(team)
    rater = study.rater()
    rater.work(watched(study, samples.worse_side))
    rater.account().send(appeal="My screen was mirrored.")
    inbox = team.console().visit("/o/acme/inbox/")
    [card] = inbox.html.select("[data-appeal]")
    assert (card["data-alert"], "My screen was mirrored." in card.text) == ("gold_drift", True)
    assert "Lift the pause" not in card.text

    inbox.send("[data-appeal] form", reason="That explains it.")
    assert badges(inbox) == ["pause lifted"]


def test_a_lifted_pause_does_not_hide_a_later_one(team):
    study = checked(team)
    rater = study.rater()
    rater.work(watched(study, samples.worse_side))
    [alert] = study.alerts("gold_drift")
    team.call("POST", f"decisions/{alert['decision']}/lift/", json=REASON)
    study.call("POST", f"raters/{rater.name}/pause/", json=REASON)
    assert badges(team.console()) == ["pause lifted", "paused by another decision"]


def test_retiring_gold_undoes_both_the_pause_and_the_exclusion(team):
    study = checked(team, rules={"gold_drift": "flag"})
    rater = study.rater()
    for _ in range(10):
        rater.answer(samples.worse_side)
    [alert] = study.alerts("gold_drift")
    for action in ("pause", "exclude-range"):
        team.call("POST", f"alerts/{alert['id']}/{action}/", json=REASON)
    study.call("POST", f"gold/{study.judgments('hidden_gold')[0]['unit']}/retire/", json={"reason": "It is wrong."})
    assert (excluded(study), rater.look().step) == ([], "task")


def test_the_upgrade_finds_a_pause_that_an_exclusion_had_overwritten(team, rows):
    study = checked(team)
    study.rater().work(watched(study, samples.worse_side))
    [alert] = study.alerts("gold_drift")
    team.call("POST", f"alerts/{alert['id']}/exclude-batch/", json=REASON)
    AlertDecision.objects.all().delete()
    import_module("analytics.migrations.0006_link_alert_decisions").link_decisions(apps, None)
    assert badges(team.console(), "?closed=1") == ["paused by the rule", "work excluded by the team"]


def test_the_inbox_sorts_its_alerts(team, clock):
    for title, name in (("Study 2", "Bo"), ("Study 10", "Al"), ("Study 1", "Cy")):
        study = timed(team, cases=12, title=title)
        [url] = study.call("POST", "invitations/", json={"names": [name]})["urls"]
        answer(study, Rater(team.new_session(), url).consent(), clock, 10, 0.5)

    console = team.console()

    def names(order):
        page = console.visit(f"/o/acme/inbox/?kind=too_fast&order={order}")
        return " ".join(re.findall(r"\b(Al|Bo|Cy)\b", card.get_text(" "))[0] for card in page.html.select("article"))

    assert [names(order) for order in ("", "oldest", "study", "rater", "kind")] == [
        "Cy Al Bo",
        "Bo Al Cy",
        "Cy Bo Al",
        "Al Bo Cy",
        "Cy Al Bo",
    ]
