"""What the verdict says where the design is small, lopsided or incomplete. Every rater here is simulated."""

from itertools import combinations

import numpy as np
import pytest

from juryroom import Refusal, analyze
from tests.support.needs import shared
from tests.support.ratings import overall, votes


def panel_votes(raters, cases, systems="AB", losses=0, per_unit=3):
    """The earlier letter wins every vote but the first `losses` of each pair, which lie on different cases."""
    rows = []
    for pair in combinations(systems, 2):
        for number in range(cases * min(per_unit, raters)):
            seat, case = divmod(number, cases)
            is_swapped, won = (case + seat) % 2, number >= losses
            shown = pair[::-1] if is_swapped else pair
            rows.append((case, f"r{(case + seat) % raters}", *shown, "left" if won != is_swapped else "right"))
    return votes(*rows)


def labels(**by_system):
    """Each system's labels, case by case, dealt among twelve raters."""
    return [
        {"case": case, "system": system, "rater": f"r{case % 12}", "label": label}
        for system, own in by_system.items()
        for case, label in enumerate(own)
        if label is not ...
    ]


def test_unanimous_votes_give_the_full_order():
    assert overall(panel_votes(5, 12, "ABC"))["verdict"] == "A beats B and C; B beats C."


@pytest.mark.parametrize("systems", ["AB", "ABC"])
@pytest.mark.parametrize(("raters", "cases"), [(2, 200), (3, 18), (3, 40), (4, 12), (5, 6), (5, 12), (12, 8)])
def test_turning_a_loss_into_a_win_never_takes_a_verdict_away(raters, cases, systems):
    decided = [
        sum(row["decided"] for row in overall(panel_votes(raters, cases, systems, losses))["differences"])
        for losses in (6, 4, 3, 2, 1, 0)
    ]
    assert decided == sorted(decided)


@pytest.mark.parametrize(("first", "second"), [("pass", "fail"), (5, 1), (4, 3)])
def test_scores_that_always_favour_one_system_decide_for_it(first, second):
    rows = [
        {"case": case, "system": system, "rater": (case + seat) % 5, "label": label}
        for case in range(12)
        for seat in range(3)
        for system, label in zip("ABC", (first, second, second), strict=True)
    ]
    assert overall(rows)["verdict"].startswith("A scores above B and C; ")


def test_a_constant_lead_on_a_long_scale_is_decided():
    assert overall(labels(A=[2, 3, 4, 5] * 3, B=[1, 2, 3, 4] * 3))["differences"][0]["decided"]


@pytest.mark.parametrize(("raters", "cases", "losses"), [(2, 100, 0), (2, 100, 1), (3, 18, 0), (3, 18, 5)])
def test_a_landslide_from_a_few_raters_is_quoted_with_its_count(raters, cases, losses):
    results = overall(panel_votes(raters, cases, losses=losses))
    assert results["verdict"] == (
        f"These {raters} raters prefer A to B, by {raters * cases - losses} votes to {losses}. "
        "More raters are needed to speak for others."
    )
    [difference] = results["differences"]
    assert difference["low"] < 0 < difference["for_these_raters"]["low"]
    assert (difference["decided"], results["holds_for"]) == (False, "these_raters")


def test_a_few_raters_scores_are_quoted_too():
    rows = [row | {"rater": rater} for row in labels(A=[5, 4] * 10, B=[1, 2] * 10) for rater in "rs"]
    assert overall(rows)["verdict"].startswith("These 2 raters prefer A to B, on 20 cases to 0. More raters")


def test_raters_who_disagree_are_not_said_to_prefer_anything():
    rows = votes(*((case, "r", "A", "B", "left") for case in range(100)))
    rows += votes(*((case, "s", "B", "A", "left" if case % 5 < 3 else "right") for case in range(100)))
    assert overall(rows)["verdict"] == "A and B cannot be told apart yet."


def test_a_sweep_of_too_few_cases_says_what_is_lacking():
    verdict = overall(panel_votes(8, 4, per_unit=8))["verdict"]
    assert verdict.endswith("So far raters prefer A to B, by 32 votes to 0, but more cases are needed.")


def test_the_verdict_agrees_with_the_interval_beside_it():
    rng = np.random.default_rng(0)
    for _ in range(60):
        raters, cases, systems = rng.integers(1, 8), rng.integers(4, 30), "ABC"[: rng.integers(2, 4)]
        rows = panel_votes(int(raters), int(cases), systems)
        noise, other = rng.choice([0, 0.05, 0.3, 0.7]), rng.choice(["left", "tie", "unknown"])
        rows = [row | {"winner": other} if rng.random() < noise else row for row in rows]
        for difference in overall(rows)["differences"]:
            beside = difference if len(systems) == 2 else difference["after_correction"]
            assert difference["decided"] == (beside["low"] is not None and beside["low"] > 1e-9)
            assert not difference["decided"] or difference["low"] > 0


def test_one_raters_view_is_named_as_theirs():
    assert overall(panel_votes(1, 20))["verdict"] == (
        "In the view of one rater, r0: A beats B. More raters are needed to speak for others."
    )
    busy = [row | {"rater": "busy" if row["case"] < 170 else f"r{row['case'] % 9}"} for row in panel_votes(1, 200)]
    assert overall(busy)["verdict"].startswith("In the view of one rater, busy: A beats B. They gave 170 of the 200")


def test_a_pooled_result_is_not_put_in_the_mouth_of_a_busy_rater_who_thinks_otherwise():
    busy = [row | {"rater": "busy"} for row in panel_votes(1, 400, losses=220)]
    others = [row | {"case": f"x{row['case']}"} for row in panel_votes(9, 90, per_unit=1)]
    assert overall(busy + others)["verdict"].startswith("One rater, busy, gave 400 of the 490 answers. Pooled with")


def test_two_busy_raters_do_not_speak_for_eight_who_all_disagree():
    others = votes(*((f"x{number}", f"other{number}", "A", "B", "right") for number in range(8)))
    assert "prefer" not in overall(panel_votes(2, 26) + others)["verdict"]


def test_answers_that_both_systems_lack_alike_can_hide_one_systems_failures():
    for lacking in (18, 20, 22, 26, 30):
        first, second = ["n/a"] * 20 + ["pass"] * 180, ["pass"] * 20 + ["fail"] * 20 + ["n/a"] * lacking
        results = overall(labels(A=first, B=second + ["pass"] * (200 - len(second))))
        assert not results["differences"][0]["decided"]


def test_a_system_with_no_answer_at_all_is_named_in_the_verdict():
    assert overall(labels(A=["n/a"] * 20, B=[3, 4] * 10))["verdict"].startswith("Every answer about A is missing")


def test_two_systems_that_one_of_many_raters_compared_get_no_verdict():
    others = labels(C=[1, 2, 3] * 40, D=[1, 2, 3] * 40)
    alone = [row | {"rater": "r0", "case": f"x{row['case']}"} for row in labels(A=[5, 4] * 10, B=[1, 2] * 10)]
    assert not any(row["decided"] for row in overall(others + alone)["differences"])


@pytest.mark.parametrize("gap", ["n/a", "", "abstain"])
def test_answers_missing_on_one_systems_failures_withhold_the_verdict(gap):
    outcomes = (["pass"] * 7 + ["fail"] * 3) * 20
    results = overall(labels(A=[gap if label == "fail" else label for label in outcomes], B=outcomes[::-1]))
    assert {entry["system"]: entry["missing"] for entry in results["systems"]} == {"A": 60, "B": 0}
    [difference] = results["differences"]
    assert (difference["decided"], difference["withheld"], difference["low"] < 0) == (False, "missing_answers", True)
    assert "Missing answers could reverse the lead of A over B: A lacks 60 answers" in results["verdict"]


def test_missing_answers_that_could_not_reverse_a_verdict_leave_it():
    some = labels(A=["n/a"] * 5 + [5, 4] * 50, B=[2, 3] * 50 + ["n/a"] * 5)
    neither = labels(A=[5, 4, "n/a", "n/a", "n/a"] * 30, B=[4, 4, "n/a", "n/a", "n/a"] * 30)
    assert [overall(rows)["differences"][0]["decided"] for rows in (some, neither)] == [True, True]


@pytest.mark.parametrize(("unanswered", "decided"), [(5, True), (90, False)])
def test_votes_that_nobody_answered_withhold_a_lead_that_they_could_reverse(unanswered, decided):
    rows = panel_votes(12, 200, losses=10, per_unit=1)
    rows = [row | {"winner": "not_applicable"} if row["case"] >= 200 - unanswered else row for row in rows]
    results = overall(rows)
    assert (results["differences"][0]["decided"], results["ranking"][0]["missing"]) == (decided, unanswered)
    assert ("Missing answers could reverse" in results["verdict"]) != decided


def test_systems_that_share_few_cases_are_compared_on_those():
    results = overall(labels(A=[3, 4] * 5 + [5] * 90 + [...] * 90, B=[4, 3] * 5 + [...] * 90 + [1] * 90))
    [difference] = results["differences"]
    assert (difference["value"], difference["n"], difference["decided"]) == (pytest.approx(0), 20, False)


def test_systems_that_share_prompts_with_a_third_but_not_with_each_other_are_not_ranked():
    results = overall(labels(A=[5, 4] * 30, B=[...] * 60 + [1, 2] * 30, C=[5, 4] * 30 + [1, 2] * 30))
    assert not any(row["decided"] for row in results["differences"])


def test_a_verdict_on_different_cases_says_so():
    rows = labels(A=[5, 4] * 30, B=[...] * 60 + [1, 2] * 30)
    assert overall(rows)["verdict"].endswith("scored on different cases, which were taken as equally hard.")


def test_votes_with_no_case_are_said_to_be_taken_as_independent():
    rows = [{name: value for name, value in row.items() if name != "case"} for row in panel_votes(12, 40, losses=20)]
    assert overall(rows)["verdict"] == (
        "A beats B. The ratings name no case, so they were taken as independent of each other."
    )


def test_a_file_can_be_ranked_lowest_first_and_always_says_which_way():
    rows = labels(A=[1, 1, 2] * 12, B=[3, 2, 3] * 12)
    assert overall(rows)["verdict"] == "B scores above A. Higher is taken as better."
    lowest = overall(rows, lower_is_better=True)
    assert (lowest["verdict"], lowest["systems"][0]["system"]) == ("A scores below B. Lower is better.", "A")

    both = [row | {"criterion": criterion} for row in rows for criterion in ("Errors", "fluency")]
    criteria = analyze(both, lower_is_better=["Errors"]).results["criteria"]
    assert {key: results["systems"][0]["system"] for key, results in criteria.items()} == {
        "errors": "A",
        "fluency": "B",
    }
    with pytest.raises(Refusal, match="No criterion of labels is called “typos”"):
        analyze(both, lower_is_better="typos")
    with pytest.raises(Refusal, match="these are votes"):
        analyze(panel_votes(3, 5), lower_is_better=True)


def test_a_files_criteria_other_than_overall_are_corrected_together():
    narrow_lead = panel_votes(40, 200, losses=82, per_unit=1)
    rows = [row | {"criterion": key} for key in ("overall", "a", "b", "c", "d") for row in narrow_lead]
    criteria = analyze(rows).results["criteria"]
    assert [results["differences"][0]["decided"] for results in criteria.values()] == [True] + [False] * 4
    assert criteria["a"]["differences"][0]["low"] < 0
    assert "corrected for 4 criteria" in criteria["a"]["differences"][0]["method"]


def test_a_large_panel_keeps_its_headline_and_its_decided_pairs():
    results = overall(shared("data/llmfao/crowd-comparisons.csv"))
    assert results["verdict"].startswith("GPT 4 leads, and beats Dolly v2 (3B); ")
    assert sum(row["decided"] for row in results["differences"]) == 22
