import json
import math

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

from juryroom.cli import juryroom
from tenancy.refusals import Refusal
from tests.deciding.crowd import GATED, NO_BREAKS, mostly, one_task
from tests.support import samples
from tests.support.studies import CATEGORY

INDEPENDENT = "--ties 0 --case-share 0 --rater-share 0 --fixed-panel --per-unit 1"


def said(line):
    return CliRunner().invoke(juryroom, ["plan", *line.split()], catch_exceptions=False).output


def plan(line):
    return json.loads(said(f"{line} --json"))


@pytest.mark.parametrize(
    ("line", "effect", "variance", "per_case"),
    [
        ("--win-rate 0.55", 0.05, 0.55 * 0.45, 1),
        ("--margin 0.1", 0.05, 0.25, 1),
        ("--difference 0.2 --sd 1 --shared-share 0", 0.2, 2, 2),
        ("--difference 5% --pass-rate 0,8 --shared-share 0", 0.05, 0.8 * 0.2 + 0.85 * 0.15, 2),
    ],
)
def test_independent_judgments_need_what_the_textbook_says(line, effect, variance, per_case):
    options = INDEPENDENT if per_case == 1 else INDEPENDENT.removeprefix("--ties 0 ")
    textbook = (stats.norm.ppf(0.975) + stats.norm.ppf(0.8)) ** 2 * variance / effect**2
    found = plan(f"{line} {options}")
    assert found["cases"] == pytest.approx(textbook, rel=0.012)
    assert found["judgments"] == per_case * found["cases"]


def test_likeness_ties_and_looks_each_move_the_size():
    def judgments(more=""):
        return plan(f"--win-rate 0.55 --raters 60 {more}")["judgments"]

    assert judgments("--ties 0.5") < judgments() < judgments("--looks 10") < 1.15 * judgments()
    assert judgments("--case-share 0") < judgments() < judgments("--rater-share 0.05")


def test_it_prints_what_it_assumed_and_prices_the_checks_too():
    assert "15.0% of the votes are ties (assumed)" in said("--win-rate 0.55 --power 0.8")
    bare, priced = plan("--win-rate 0.55"), plan("--win-rate 0.55 --seconds 36 --per-task 0.10")
    assert (bare["hours"], bare["cost"]) == (None, None)
    assert priced["tasks"] > 1.1 * priced["judgments"] + 23 * priced["raters"]
    assert (float(priced["cost"]), priced["hours"] > priced["tasks"] / 100) == (priced["tasks"] / 10, True)


def test_it_works_backwards_from_a_budget():
    forwards = plan("--win-rate 0.55 --per-task 0.10")
    backwards = plan(f"--budget {forwards['cost']} --per-task 0.10")
    assert (backwards["win_rate"], float(backwards["cost"]) <= float(forwards["cost"])) == (
        pytest.approx(0.55, abs=0.001),
        True,
    )
    short = plan("--win-rate 0.55 --budget 60 --per-task 0.10")
    assert (short["reachable"], "more than you have" in short["advice"][0]) == (False, True)


@pytest.mark.parametrize(
    ("limit", "advice"),
    [
        ("--raters 5", "It takes more raters"),
        ("--cases 60", "It takes more cases"),
        ("--cases 100 --raters 60", "it takes"),
    ],
)
def test_it_says_when_more_judgments_cannot_help(limit, advice):
    found = plan(f"--win-rate 0.55 {limit}")
    assert (found["reachable"], "More judgments cannot help" in found["advice"][0], advice in found["advice"][0]) == (
        False,
        True,
        True,
    )


def test_it_takes_ties_and_likeness_from_a_file(tmp_path):
    rng, cases, raters = np.random.default_rng(0), 3000, 300
    by_case, by_rater = rng.choice([-0.2, 0.2], cases), np.tile([-0.1, 0.1], raters // 2)
    rows = [
        {
            "case": case,
            "rater": rater,
            "left": "A",
            "right": "B",
            "winner": "left" if rng.random() < 0.5 + by_case[case] + by_rater[rater] else "right",
        }
        for case in range(cases)
        for rater in rng.choice(raters, 3, replace=False)
    ]
    (path := tmp_path / "pilot.csv").write_text(samples.as_csv(rows))
    found = {one["name"]: one for one in plan(f"--win-rate 0.55 --from {path}")["assumptions"]}
    assert {one["source"] for one in found.values()} == {"from pilot.csv"}
    assert [found[name]["value"] for name in ("ties", "case_share", "rater_share")] == pytest.approx(
        [0, 0.16, 0.04], abs=0.02
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "Say what to find"),
        ("--win-rate 0.5", "above 0.5"),
        ("--win-rate 0.55 --sd 1", "mixes forms"),
        ("--difference 0.2", "give --sd"),
        ("--budget 100", "needs the pay"),
        ("--budget 1 --per-task 1", "would not cover"),
        ("--win-rate 0.50001", "No study of a likely size"),
    ],
)
def test_a_question_that_has_no_answer_is_refused(line, message):
    with pytest.raises(Refusal, match=message):
        said(line)


def test_the_console_shows_the_same_plan_as_a_curve(team):
    study = team.draft(checks={"hidden_gold": 0}, exam={"items": 0})
    study.call("GET", "plan/", expect=409)
    study.upload("outputs", samples.outputs(100))
    found, alone = (
        study.call("GET", "plan/?win_rate=0.6&raters=12"),
        plan("--win-rate 0.6 --exam-items 0 --hidden-gold 0"),
    )
    assert [found["needed"][name] for name in ("cases", "raters", "tasks")] == [
        alone[name] for name in ("cases", "raters", "tasks")
    ]
    assert found["design"]["power"] == plan("--win-rate 0.6 --cases 100 --raters 12")["power"]
    page = team.console().visit(f"{study.home}plan/?win_rate=0.6&raters=12")
    assert f"This design has {found['design']['power']:.0%} power to find a win rate of 60.0%" in page.text
    assert page.html.select(".power .curve line")
    assert "Ensure this value" in page.visit("?power=80").text


def test_a_running_study_says_what_is_still_needed_from_its_own_answers(team):
    guarded = GATED | {"guardrails": [{"criterion": "safe", "margin": 0.05}]}
    study = team.open_study(
        cases=60, per_unit=3, criteria=[{"key": "overall"}, CATEGORY | {"key": "safe"}], analysis=guarded, **NO_BREAKS
    )
    before, crowd, choose = study.call("GET", "plan/"), study.raters(12), mostly(0.6)
    fields = crowd[0].look().html.select("[value=pass]")
    for turn in range(120):
        one_task(crowd[turn % 12], lambda page: {"overall": choose(page), **{one["name"]: "pass" for one in fields}})
    study.results()
    after = study.call("GET", "plan/")
    assert (before["needed"]["assumptions"][0]["source"], after["needed"]["assumptions"][0]["source"]) == (
        "assumed",
        "from this study",
    )
    assert after["still_needed"]["judgments"] == after["needed"]["judgments"] - 120
    assert 0 < after["still_needed"]["power_so_far"] < after["design"]["power"]
    assert math.isclose(after["guardrails"][0]["margin"], 0.05) and after["guardrails"][0]["power"] < 0.8
