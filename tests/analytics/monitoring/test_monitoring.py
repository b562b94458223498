"""The checks on raters at work, and what the declared rules do. All the raters here are simulated."""

import csv
import random
from collections import defaultdict
from datetime import timedelta
from statistics import median

import pytest

from analytics.monitoring import alarms, flags
from analytics.results.types.raters import RaterCounts, RaterResults, Timing
from studies.design.checks import is_sampled, repeat_is_due
from tests.support import samples
from tests.support.needs import shared
from tests.support.studies import SCALE, by_merit


def checked(team, cases=12, exam=0, **protocol):
    """Every other task is hidden gold, so five misses come soon."""
    gold = samples.gold(training=exam, exam=exam, hidden=30)
    return team.open_study(cases=cases, gold=gold, exam={"items": exam}, checks={"hidden_gold": 0.5}, **protocol)


def watched(study, choose):
    """With the worker's part done after each answer."""

    def answer(page):
        study.team.watch_raters()
        return samples.better_side(page) if page.step != "task" else choose(page)

    return answer


def test_drift_pauses_until_the_rater_has_retrained_and_they_start_afresh(team):
    study = checked(team, exam=1, pay={"per_task": "1"})
    rater = study.rater()
    paused = rater.work(watched(study, samples.worse_side))[-1]
    assert (paused.step, "You missed 5 of the last 5" in paused.text) == ("stopped", True)
    [alert] = study.alerts()
    assert (alert["action"], [score for score, _ in alert["chart"]["points"]]) == (
        "pause",
        [1.2, 2.41, 3.61, 4.82, 6.02],
    )
    assert len(team.console().visit("/o/acme/inbox/").html.select("[data-alert=gold_drift] svg circle.marked")) == 5
    assert len(study.ledger()) == len(study.judgments())
    assert checked(team, exam=1).invite(rater).consent().look().step == "training"

    assert paused.send().step == "training"
    slips = iter([samples.worse_side] * 4)
    pages = rater.work(watched(study, lambda page: next(slips, samples.better_side)(page)))
    assert [page.step for page in pages[:5]] + [pages[-1].step] == [
        "training",
        "review",
        "exam",
        "review",
        "task",
        "done",
    ]


def test_after_two_retrainings_only_the_lead_can_lift_a_pause(team):
    study = checked(team, cases=25, exam=1)
    rater, offers = study.rater(), []
    for _ in range(3):
        offers.append(bool((page := rater.work(watched(study, samples.worse_side))[-1]).html.select("form#next")))
        page.session.post(rater.url, data={"_retrain": "yes"})
    assert (offers, rater.look().step) == ([True, True, False], "stopped")


def test_the_rule_may_exclude_the_batch_instead_which_ends_it(team, clock):
    study = checked(team, cases=14, rules={"gold_drift": "exclude_batch"}, breaks={"batch_size": 14})
    rater = study.rater()
    rater.work()
    clock.shift(timedelta(minutes=5))
    [rater.answer(samples.worse_side) for _ in range(10)]
    [alert] = study.alerts("gold_drift")
    assert {(one["batch"], "excluded" in one["flags"]) for one in study.judgments("work")} == {(1, False), (2, True)}
    assert {(one["rule"], one["declared"], one["replaced"]) for one in study.every("exclusions/")} == {
        ("gold_drift", True, True)
    }
    assert (rater.look().step, "Answers left out" in rater.look().text) == ("break", True)
    team.call("POST", f"decisions/{alert['decision']}/lift/", json={"reason": "The gold was hard."})
    assert study.results()["criteria"]["overall"]["counts"]["judgments"] == study.progress()["filled"] == 12


def test_a_flag_does_nothing_until_the_lead_acts(team):
    study = checked(team, cases=7, rules={"gold_drift": "flag"})
    assert study.rater().work(watched(study, samples.worse_side))[-1].step == "done"
    [alert] = study.alerts("gold_drift")
    assert team.every("decisions/") == []
    team.call("POST", f"alerts/{alert['id']}/exclude-batch/", json={"reason": "It was guesswork."})
    assert (len(study.every("exclusions/")), study.alerts("gold_drift")) == (7, [])


def test_retiring_gold_undoes_a_pause_that_rested_on_it(team):
    study = checked(team)
    rater = study.rater()
    [rater.answer(samples.worse_side) for _ in range(10)]
    assert (len(study.alerts("gold_drift")), rater.look().step) == (1, "stopped")
    done = study.call(
        "POST", f"gold/{study.judgments('hidden_gold')[0]['unit']}/retire/", json={"reason": "It is wrong."}
    )
    assert (done["alarms_undone"], study.alerts("gold_drift"), rater.look().step) == (1, [], "task")
    # Their other four misses still count.
    assert rater.work(watched(study, samples.worse_side))[-1].step == "stopped"
    assert len(study.judgments("hidden_gold")) <= 7


@pytest.mark.parametrize(
    ("action", "last", "excluded"), [("flag", "done", 0), ("pause", "stopped", 0), ("exclude_batch", "break", 8)]
)
def test_answers_that_are_often_too_fast(team, clock, action, last, excluded):
    study = team.open_study(cases=12, per_unit=2, rules={"too_fast": {"seconds": 2, "action": action}})
    quick, steady = study.raters(2)
    assert steady.work(watched(study, samples.taking(clock, 2)))[-1].step == "done"
    assert quick.work(watched(study, samples.taking(clock, 1.9)))[-1].step == last
    assert [(one["rater"], one["action"]) for one in study.alerts("too_fast")] == [(quick.name, action)]
    assert {one["rater"] for one in study.judgments() if "too_fast" in one["flags"]} == {quick.name}
    assert len(study.every("exclusions/")) == excluded


def test_professional_raters_real_timings_raise_no_alarm():
    seconds = defaultdict(list)
    for row in csv.DictReader(shared("data/mqm-timings/judgments.csv").open()):
        seconds[row["rater"]].append(int(row["time_ms"]) / 1000)
    assert [alarms.haste_alarm([one < 2 for one in own], own, 2) for own in seconds.values()] == [None] * 10
    paces = [
        RaterResults.model_construct(
            rater=r,
            counts=RaterCounts(judgments=len(own), exam=0, hidden_gold=0),
            timing=Timing(median_seconds=median(own)),
        )
        for r, own in seconds.items()
    ]
    assert list(flags._slow_rater_flags(paces)) == []


def test_disagreeing_is_flagged_and_is_never_enough_for_a_pause(team):
    study = team.open_study(cases=16, per_unit=4)
    *others, contrary = study.raters(4)
    [rater.work() for rater in others]
    assert contrary.work(watched(study, samples.worse_side))[-1].step == "done"
    [alert] = study.alerts("disagreement")
    team.call("POST", f"alerts/{alert['id']}/pause/", json={"reason": "They differ."}, expect=409)
    assert (alert["rater"], team.every("decisions/")) == (contrary.name, [])
    team.call("POST", f"alerts/{alert['id']}/close/", json={"note": "A fair reading."})
    study.amend(claim="So that the results are computed again.")
    assert study.alerts("disagreement") == []


def test_one_side_and_great_slowness_are_flagged_with_a_chart(team, clock):
    study = team.open_study(cases=14, per_unit=3)
    lefty, slow, usual = study.raters(3)
    lefty.work(samples.taking(clock, 20, lambda page: "first"))
    slow.work(samples.taking(clock, 90)), usual.work(samples.taking(clock, 25))
    assert [[one["rater"] for one in study.alerts(kind)] for kind in ("one_sided", "too_slow")] == [
        [lefty.name],
        [slow.name],
    ]
    inbox = team.console().visit("/o/acme/inbox/")
    assert "Picked the first response 14 times in 14." in inbox.text
    assert all(card.select("figure svg") for card in inbox.html.select("[data-alert]"))


def test_one_level_for_everything_is_flagged_only_where_the_others_differ(team):
    study = team.open_study(cases=10, per_unit=2, criteria=[SCALE])
    flat, careful = study.raters(2)
    flat.work(lambda page: 3), careful.work(by_merit)
    assert [one["rater"] for one in study.alerts("one_sided")] == [flat.name]
    agreed = team.open_study(cases=10, per_unit=2, criteria=[SCALE])
    [rater.work(lambda page: 3) for rater in agreed.raters(2)]
    assert agreed.alerts() == []


def test_the_first_twenty_of_a_batch_are_held_against_the_last(team):
    study = team.open_study(cases=40, per_unit=2, breaks={"batch_size": 40})
    steady, tiring = study.raters(2)
    steady.work()
    [tiring.answer(samples.better_side if number < 25 else "tie") for number in range(40)]
    [batch] = next(one for one in study.results()["raters"] if one["rater"] == tiring.name)["batches"]
    assert (batch["first"]["agreement"], batch["last"]["agreement"], batch["change"]["value"]) == (1, 0.25, -0.75)
    assert batch["change"]["low"] < -0.75 < batch["change"]["high"] < 0
    assert tiring.name in [one["rater"] for one in study.alerts("tiring")]


def test_repeats_look_and_pay_like_work_fill_no_slot_and_measure_consistency(team):
    study = team.open_study(cases=24, per_unit=2, checks={"repeats": 0.25}, pay={"per_task": "0.10"})
    steady, lefty = study.raters(2)
    pages = steady.work()[:-1]
    lefty.work(lambda page: "first")
    most = int(pages[0].html.progress["max"])
    for done, page in enumerate(pages):
        total = f"up to {most}" if done + 1 < most else most
        assert f"Task {done + 1} of {total} Earned ${done / 10:.2f}" in page.text
    own = [one for one in study.judgments() if one["rater"] == steady.name]
    for place, repeat in ((place, one) for place, one in enumerate(own) if one["purpose"] == "repeat"):
        [first] = [one for one in own[: place - 10] if one["unit"] == repeat["unit"]]
        assert first["systems"] == repeat["systems"][::-1]
    results = study.results()
    assert results["criteria"]["overall"]["counts"]["judgments"] == study.progress()["filled"] == 48
    assert {one["rater"]: one["repeat_agreement"]["value"] for one in results["raters"]} == {
        steady.name: 1,
        lefty.name: 0,
    }
    assert [one["rater"] for one in study.alerts("inconsistent")] == [lefty.name]


@pytest.mark.parametrize("rate", [0.02, 0.1, 0.25])
def test_repeats_and_samples_come_at_the_declared_rate(rate):
    seed, repeated = str(random.Random(rate).random()), 0
    for answered in range(1000):
        repeated += repeat_is_due(seed, answered, repeated, rate)
    assert repeated == 1000 * rate
    assert {sum(is_sampled(seed, batch, place, 50, rate) for place in range(50)) for batch in range(20)} == {
        -(-50 * rate // 1)
    }


def test_a_reviewer_judges_a_sample_of_each_batch_blind(team):
    study = team.open_study(cases=12, checks={"senior_review": 0.3}, breaks={"batch_size": 6, "minutes": 0})
    rater, reviewer = study.raters(2)
    rater.work(samples.worse_side, until=["done"])
    assert [one["batch"] for one in study.judgments() if one["review"] == "sampled"] == [1, 1, 2, 2]
    assert "senior review was skipped" in study.caveats()["no_senior_review"]
    assert reviewer.look().step == "done"
    team.call("POST", f"raters/{reviewer.name}/edit/", json={"is_reviewer": True})
    pages = reviewer.work()
    assert [page.step for page in pages] == ["task"] * 4 + ["done"]
    assert not any(page.html.select("[checked]") or rater.name in page.text for page in pages)
    assert (len(study.judgments("review")), study.results()["criteria"]["overall"]["counts"]["judgments"]) == (4, 12)
    assert ("no_senior_review" in study.caveats(), [one["rater"] for one in study.alerts("review")]) == (
        False,
        [rater.name],
    )


def test_a_reviewer_who_is_needed_for_the_work_still_does_all_of_it(team):
    study = team.open_study(cases=6, per_unit=2, checks={"senior_review": 1})
    rater, reviewer = study.raters(2)
    team.call("POST", f"raters/{reviewer.name}/edit/", json={"is_reviewer": True})
    rater.work(), reviewer.work()
    assert (study.progress()["complete"], study.progress()["reviews_waiting"], study.judgments("review")) == (
        True,
        0,
        [],
    )
    assert max(one["review_agreement"]["n"] for one in study.results()["raters"]) == 6


@pytest.mark.parametrize(("bar", "is_low"), [(0.7, True), (0.2, False)])
def test_below_the_declared_agreement_the_report_says_so_and_lists_the_disputed_items(team, bar, is_low):
    study = team.open_study(cases=8, per_unit=2, rules={"min_agreement": bar}, claim="Orion wins.")
    for rater, ties in zip(study.raters(2), ("1234", "12"), strict=True):
        rater.work(lambda page, ties=ties: "tie" if page.prompt[-2] in ties else samples.better_side(page))
    assert ("low_agreement" in study.caveats()) == is_low
    report = team.console().visit(f"{study.home}report/").html
    assert ("the bar is 0.7" in report.select_one("#caveats").text) == is_low
    assert ("often disagree" in report.select_one("[data-key=caveats]").text) == is_low
    assert len(report.select("#disputed tbody tr")) == 2


def test_retiring_gold_undoes_a_batch_that_the_lead_excluded_from_its_alert(team):
    study = checked(team, rules={"gold_drift": "flag"})
    rater = study.rater()
    [rater.answer(samples.worse_side) for _ in range(10)]
    [alert] = study.alerts("gold_drift")
    team.call("POST", f"alerts/{alert['id']}/exclude-batch/", json={"reason": "Careless."})
    assert all("excluded" in one["flags"] for one in study.judgments("work"))
    missed = next(one["item"] for one in study.every("gold/items/") if one["raters"])
    study.call("POST", f"gold/{missed}/retire/", json={"reason": "Its answer is wrong."})
    assert not any("excluded" in one["flags"] for one in study.judgments("work"))


def test_the_answer_on_screen_does_not_escape_an_excluded_batch(team):
    study = checked(team, rules={"gold_drift": "exclude_batch"}, pay={"per_task": "1"})
    rater = study.rater()
    while len(study.judgments("hidden_gold")) < 5 or samples.is_gold(rater.look()):
        rater.answer(samples.worse_side)
    page = rater.look()
    team.watch_raters()
    page.send(overall="first", follow=False)
    assert {bool({"excluded", "surplus"} & {*one["flags"]}) for one in study.judgments("work")} == {True}
    assert len(study.ledger()) == len(study.judgments())
