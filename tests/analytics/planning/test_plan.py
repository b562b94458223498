import json
import math
import re

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

from juryroom.cli import juryroom
from juryroom.core.errors import Refusal
from studies.formats.turns import case_of_turn
from studies.templatetags.study_text import chance
from tests.support import samples
from tests.support.crowd import GATED, NO_BREAKS, mostly, one_task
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
        ("--win-rate 0.5", "above 50.0%"),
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
    page = team.console().visit(f"{study.home}plan/?win_rate=60&raters=12")
    assert page.html.select_one(".plan-answer").text == "You need {cases:,} cases and {raters} raters.".format(
        **found["needed"]
    )
    assert f"60.0%, a study of this size would detect it {found['design']['power']:.0%} of the time" in page.text
    assert page.html.select(".power .curve line")
    assert "with 90% power" in page.visit("?power=90").text
    for query, problem in [
        ("power=0.8", "Do you mean 80% or 0.8%?"),
        ("power=100", "Type a percentage from 50 to 99."),
        ("win_rate=99", "The win rate must be above 50.0% and, with so many ties, at most 92.5%."),
        ("seconds=nan", "Enter a number."),
    ]:
        assert problem in page.visit(f"?{query}").text


def test_the_page_takes_a_pass_rates_lead_in_percentage_points_and_waits_for_outputs(team):
    study, console = team.draft(criteria=[CATEGORY], exam={"items": 0}), team.console()
    assert "Nothing to size yet" in console.visit(f"{study.home}plan/").text
    study.upload("outputs", samples.outputs(20))
    cases = study.call("GET", "plan/?difference=0.08")["needed"]["cases"]
    assert f"You need {cases:,} cases" in console.visit(f"{study.home}plan/?difference=8").text


def test_a_draft_warns_before_it_opens_if_it_is_too_small(team):
    study, console = team.draft(exam={"items": 0}), team.console()
    study.upload("outputs", samples.outputs(20))
    found = study.call("GET", "plan/")
    warning = console.visit(study.home).html.select_one("#too-small").text
    assert f"only {chance(found['design']['power'])} of the time" in warning
    assert "{cases:,} cases and {raters} raters".format(**found["design"]) in warning
    study.call("PATCH", json={"analysis": {"smallest_difference": 0.8}, "design": {"min_raters": 30}})
    assert not console.visit(study.home).html.select("#too-small")


def test_a_checklists_lead_is_in_percentage_points_too(team):
    checklist = {"key": "complete", "form": "checklist", "question": "Is it complete?", "items": ["Polite", "Right"]}
    study = team.draft(criteria=[checklist], exam={"items": 0})
    study.upload("outputs", samples.outputs(20))
    assert "To find a lead of 8 percentage points" in team.console().visit(f"{study.home}plan/?difference=8").text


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


def assumed(found):
    return {entry["name"]: entry["value"] for entry in found["assumptions"]}


def conversations(count, turns=5):
    """Returns outputs whose cases are named as the turns of conversations."""
    rows = samples.outputs(count * turns)
    for row in rows:
        conversation, turn = divmod(int(row["case"].removeprefix("q")) - 1, turns)
        row["case"] = case_of_turn(f"chat {conversation}", turn + 1)
    return rows


def test_clusters_and_uneven_loads_each_take_a_larger_study():
    even, usual, skewed = (plan(f"--win-rate 0.55 {loads}") for loads in ("--load-skew 0", "", "--load-skew 1"))
    assert even["tasks"] < usual["tasks"] < skewed["tasks"]
    assert skewed["effective_raters"] < skewed["raters"] / 3
    turns = plan("--win-rate 0.55 --cluster-size 5")
    assert turns["cases"] == 5 * turns["clusters"] > 1.8 * usual["cases"]
    assert plan("--win-rate 0.55 --cluster-size 5 --cluster-share 0")["cases"] < 1.1 * usual["cases"]


def test_it_advises_a_limit_on_each_rater_that_keeps_its_promise():
    [advice] = plan("--win-rate 0.55 --load-skew 1")["advice"]
    cases, raters, limit = re.findall(r"\d+", advice)
    size = f"--win-rate 0.55 --load-skew 1 --cases {cases} --raters {raters}"
    assert plan(size)["power"] < 0.65 < 0.8 <= plan(f"{size} --max-per-rater {limit}")["power"]


def test_where_a_few_raters_would_do_nearly_all_it_plans_with_a_limit():
    found = plan("--win-rate 0.55 --load-skew 2")
    assert f"only if each rater gives at most {found['max_per_rater']} judgments" in found["advice"][0]
    assert found["power"] >= 0.8


def test_one_rater_has_no_power_to_speak_for_others():
    size = "--win-rate 0.8 --cases 200 --raters 1 --per-unit 1"
    assert (plan(size)["power"], plan(f"{size} --fixed-panel")["power"]) == (0, 1)


def test_it_takes_clusters_and_loads_from_a_file(tmp_path):
    rng, rates = np.random.default_rng(0), 1 / np.arange(1, 31)
    rows = [
        {
            "case": case_of_turn(f"chat {conversation}", turn),
            "rater": rater,
            "left": "A",
            "right": "B",
            "winner": "left" if rng.random() < chance else "right",
        }
        for conversation, chance in enumerate(rng.choice([0.3, 0.7], 400))
        for turn in range(1, 6)
        for rater in rng.choice(30, 3, replace=False, p=rates / rates.sum())
    ]
    (path := tmp_path / "pilot.csv").write_text(samples.as_csv(rows))
    found = assumed(plan(f"--win-rate 0.6 --from {path}"))
    assert (found["cluster_size"], found["load_skew"]) == pytest.approx((5, 1), abs=0.05)
    assert (found["cluster_share"], found["rater_share"]) == pytest.approx((0.16, 0), abs=0.025)


def test_a_study_plans_on_its_turns_and_its_declared_clusters(team):
    def power_of(rows, **design):
        study = team.draft(checks={"hidden_gold": 0}, exam={"items": 0}, design=design)
        study.upload("outputs", rows)
        found = study.call("GET", "plan/?win_rate=0.6&raters=12")["design"]
        return found["clusters"], found["power"]

    alone = plan("--win-rate 0.6 --cases 100 --raters 12 --cluster-size 5")["power"]
    by_customer = [row | {"customer": f"c{number // 10}"} for number, row in enumerate(samples.outputs(100))]
    assert power_of(conversations(20)) == power_of(by_customer, cluster="customer") == (20, alone)
    assert power_of(by_customer) == (100, plan("--win-rate 0.6 --cases 100 --raters 12")["power"])
    # Half of the cases: each has two of its four companions, on average.
    assert power_of(conversations(20), sample={"cases": 50})[0] == 17


def test_a_study_can_be_told_its_clusters_and_loads(team):
    study = team.draft(checks={"hidden_gold": 0}, exam={"items": 0})
    study.upload("outputs", samples.outputs(100))
    query = "plan/?win_rate=0.6&raters=12&load_skew=1&cluster_size=4"
    power = plan("--win-rate 0.6 --cases 100 --raters 12 --load-skew 1 --cluster-size 4")["power"]
    assert study.call("GET", query)["design"]["power"] == power
    assert f" {power:.0%} of the time" in team.console().visit(study.home + query.replace("0.6", "60")).text
    study.call("GET", "plan/?load_skew=3", expect=400)


def test_criteria_beyond_the_primary_are_planned_as_they_are_tested_together(team):
    study = team.draft(criteria=[{"key": key} for key in ("overall", "tone", "brevity")], exam={"items": 0})
    study.upload("outputs", samples.outputs(100))
    for key, confidence in (("overall", 0.95), ("tone", 0.975)):
        alone = plan(f"--win-rate 0.6 --cases 100 --raters 12 --confidence {confidence}")
        assert study.call("GET", f"plan/?criterion={key}&win_rate=0.6&raters=12")["design"]["power"] == alone["power"]


def test_a_crowd_is_taken_to_share_work_less_evenly_than_a_team(team):
    study = team.draft(population={"raters": "crowd"}, pay={"per_task": "0.1"}, exam={"items": 0})
    study.upload("outputs", samples.outputs(20))
    assert assumed(study.call("GET", "plan/")["needed"])["load_skew"] > assumed(plan("--win-rate 0.55"))["load_skew"]


def test_a_running_study_plans_on_its_real_loads(team):
    study = team.open_study(cases=130, **NO_BREAKS)
    choose = mostly(0.6)
    for rank, rater in enumerate(study.raters(8), start=1):
        for _ in range(40 // rank):
            one_task(rater, choose)
    study.results()
    assert assumed(study.call("GET", "plan/")["needed"])["load_skew"] == pytest.approx(1, abs=0.1)


def test_the_api_has_the_limits_of_the_command(team):
    study = team.open_study(cases=4)
    assert study.call("GET", "plan/?seconds=0.1")["design"]["cases"] == 4
    for query in ("seconds=0.05", "win_rate=1.1", "win_rate=0.4", "difference=-0.1", "power=nan"):
        study.call("GET", f"plan/?{query}", expect=400)
