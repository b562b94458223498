import math

import numpy as np
import pytest
from scipy.special import expit

from analytics.stats import bradley_terry
from tests.support.ratings import codes, games, overall, strengths, votes


def simulated(cases=400, position=0.0, length=0.0, worth=(0.5, 0, -0.5)):
    """A writes the longest outputs, and C the shortest."""
    rng, rows = np.random.default_rng(0), []
    for case in range(cases):
        sizes = rng.integers(50, 300, 3) + np.array([300, 100, 0])
        for rater in rng.choice(10, 4, replace=False):
            a, b = rng.choice(3, 2, replace=False)
            chance = expit(worth[a] - worth[b] + position + length * (sizes[a] - sizes[b]) / (sizes[a] + sizes[b]))
            [vote] = votes((case, rater, "ABC"[a], "ABC"[b], "left" if rng.random() < chance else "right"))
            rows.append(vote | {"left_length": sizes[a], "right_length": sizes[b]})
    return rows


def holds(estimate, truth):
    return estimate["low"] < truth < estimate["high"]


def test_stopping_too_early():
    rows = games(*["AB"] * 3, "BA", *["BC"] * 3, "CB")
    for order in (rows, rows[::-1]):
        assert strengths(overall(order)) == pytest.approx({"A": math.log(3), "B": 0, "C": -math.log(3)}, abs=1e-9)
    assert not bradley_terry.fit(np.array([[0, 3.0], [1, 0]]), max_iterations=1).converged


def test_no_upsets():
    rows = games("AB", "BC", "CD")
    found = overall(rows)
    assert list(strengths(found)) == ["A", "B", "C", "D"]
    assert codes(rows)["no_finite_fit"].startswith("A won every vote, and D lost every vote")
    assert "penalty" in found["ranking"][0]["strength"]["method"]


def test_systems_that_never_met_are_ranked_apart():
    rows = games("AB", "BA", "AB", "CD", "DC")
    assert [entry["group"] for entry in overall(rows)["ranking"]] == [1, 1, 2, 2]
    assert "disconnected" in codes(rows)


@pytest.mark.parametrize(("ring", "times", "decided"), [("ABC", 30, True), ("ABC", 1, False), ("ABCD", 30, True)])
def test_a_preference_cycle_is_named(ring, times, decided):
    rows = games(*list(zip(ring, ring[1:] + ring[0], strict=True)) * times)
    assert overall(rows)["cycles"] == [{"systems": list(ring), "decided": decided}]
    assert "A beats B, which beats C, which beats" in codes(rows)["preference_cycle"]


def test_ties_are_half_a_win_and_the_undecided_answers_never_enter():
    winners = ["left", "tie", "both_bad", "unknown", "not_applicable", "abstain"]
    found = overall(votes(*((case, "r", "B", "A", winner) for case, winner in enumerate(winners))))
    assert strengths(found)["B"] - strengths(found)["A"] == pytest.approx(math.log(2))
    assert found["ranking"][0]["rating"] == pytest.approx(1500 + 200 * math.log10(2))
    [pair] = found["pairs"]
    assert (pair["systems"], pair["win"]["n"]) == (["A", "B"], 3)
    assert [pair[rate]["value"] for rate in ("win", "tie", "loss")] == pytest.approx([0, 2 / 3, 1 / 3])


def test_elo_follows_the_order_of_the_file_and_says_so():
    elo = overall(games("AB", "BA"))["elo"]
    assert [(entry["system"], round(entry["rating"], 1)) for entry in elo["ratings"]] == [("B", 1501.5), ("A", 1498.5)]
    assert overall(games("AB", "BA")[::-1])["elo"]["ratings"][0]["system"] == "A"
    assert "order of the votes" in elo["method"]


def test_a_shared_liking_for_one_side_is_not_agreement():
    rows = votes(*((case, rater, *pair, "left") for case in range(6) for rater, pair in (("r1", "AB"), ("r2", "BA"))))
    agreement = overall(rows)["agreement"]
    assert (agreement["raw"]["value"], agreement["cohen_kappa"][0]["value"]) == (0, -1)


def test_agreement_on_votes_is_that_on_labels_in_both_orientations():
    rng = np.random.default_rng(1)
    said = [(case, rater, rng.choice(["left", "right", "tie", "both_bad"])) for case in range(30) for rater in "rst"]
    mirrored = {"left": "right", "right": "left"}
    labels = [
        {"case": case, "system": side, "rater": rater, "label": mirrored.get(winner, winner) if side else winner}
        for case, rater, winner in said
        for side in (0, 1)
    ]
    one, other = overall(votes(*((c, r, "A", "B", w) for c, r, w in said)))["agreement"], overall(labels)["agreement"]
    for name in ("raw", "alpha", "fleiss_kappa", "gwet_ac1", "mean_cohen_kappa"):
        assert [one[name][end] for end in ("value", "low", "high")] == pytest.approx(
            [other[name][end] for end in ("value", "low", "high")]
        )


@pytest.mark.parametrize("winner", ["left", "tie"])
def test_unanimous_votes_never_give_an_interval_of_zero_width(winner):
    found = overall(votes(*((case, rater, "A", "B", winner) for case in range(20) for rater in "rst")))
    estimates = (
        found["differences"][0],
        found["ranking"][0]["strength"],
        found["agreement"]["raw"],
        found["pairs"][0]["win"],
    )
    assert all(estimate["high"] - estimate["low"] > 0.1 for estimate in estimates)


def test_with_no_raters_named_there_is_only_the_interval_by_case():
    rows = [{name: vote[name] for name in ("case", "left", "right", "winner")} for vote in simulated(30)]
    best = overall(rows)["ranking"][0]
    assert best["strength"] == best["strength_for_these_raters"]
    assert {"one_rater", "no_overlap"} <= set(codes(rows))


def test_votes_that_name_no_case_are_each_their_own():
    rows = [{"left": "A", "right": "B", "winner": winner} for winner in ["left"] * 30 + ["right"] * 10]
    assert overall(rows)["counts"]["cases"] == 40
    assert "no_cases" in codes(rows)


def test_a_repeated_vote_is_named_by_its_lines():
    assert (
        "lines 1 and 3"
        in codes(votes((1, "r", "A", "B", "left"), (2, "r", "A", "B", "tie"), (1, "r", "B", "A", "left")))[
            "repeated_votes"
        ]
    )


def test_a_planted_position_effect_is_recovered():
    found = overall(rows := simulated(position=0.6))["position"]
    assert holds(found["advantage"], 0.6)
    assert found["first_position_rate"]["value"] == pytest.approx(np.mean([row["winner"] == "left" for row in rows]))
    assert "position_effect" in codes(rows)
    assert "position_effect" not in codes(simulated())


def test_sides_that_never_vary_leave_the_position_effect_undefined():
    rows = votes(*((case, "r", "A", "B", "left" if case % 3 else "right") for case in range(30)))
    assert "cannot be told apart" in overall(rows)["position"]["advantage"]["undefined"]
    assert "fixed_order" in codes(rows)


def test_a_lead_that_is_only_length_goes_when_length_is_allowed_for():
    found = overall(rows := simulated(length=3, worth=(0, 0, 0)))
    adjusted = found["length_adjusted"]
    assert found["verdict"] == "A beats B and C; B beats C."
    assert holds(adjusted["effect"], 3)
    assert all(holds(entry["strength"], 0) for entry in adjusted["ranking"])
    assert "cannot be told apart" in codes(rows)["length_effect"]


def test_the_bootstrap_is_seeded_and_near_the_default():
    rows = simulated(100)
    one, again, other = (overall(rows, bootstrap=200, seed=seed)["differences"][0] for seed in (1, 1, 2))
    assert one == again != other
    assert one["by_bootstrap"]["high"] - one["by_bootstrap"]["low"] == pytest.approx(one["high"] - one["low"], rel=0.6)


def test_a_judges_rows_change_nothing_for_the_people():
    people = [vote | {"kind": "Human"} for vote in simulated(20)]
    mixed = people + [vote | {"kind": "judge", "rater": "gpt", "left": "Z"} for vote in people]
    assert overall(mixed) | {"judges": []} == overall(people)
    assert "80 rows by judges" in codes(mixed)["not_human"]


def test_the_list_of_rater_pairs_is_bounded_and_says_what_it_left_out():
    rows = votes(
        *(
            (case, rater, "A", "B", "left" if (case + rater) % 3 else "tie")
            for case in range(2)
            for rater in range(3000)
        )
    )
    agreement = overall(rows)["agreement"]
    assert (len(agreement["cohen_kappa"]), agreement["pairs_left_out"]) == (2000, {"pairs": 497_500, "raters": 2000})
    assert "497,500 pairs, and all pairs with the 2,000 least busy raters" in codes(rows)["rater_pairs_cut"]


def test_a_system_that_one_rater_saw_gets_no_claim_about_raters_like_them():
    late = votes(*((case, 0, "New", "ABC"[case % 3], "left" if case % 8 else "right") for case in range(60)))
    found = overall(rows := simulated(60) + late)
    assert (found["ranking"][0]["system"], found["ranking"][0]["strength"]["low"]) == ("New", None)
    assert ("New beats" in found["verdict"], "New beats" in found["verdict_for_these_raters"]) == (False, True)
    assert "behind New," in codes(rows)["thin_systems"]


def test_no_system_is_said_to_beat_one_that_clearly_wins_their_meetings():
    rows = games(*["BA"] * 190, *["AB"] * 110, *["AC"] * 2900, *["CA"] * 100, *["BC"] * 1600, *["CB"] * 1400)
    found = overall(rows)
    assert (list(strengths(found)), found["differences"][0]["low"]) == (["A", "B", "C"], 0)
    assert found["differences"][0]["value"] > 0.5
    assert "A and B cannot be told apart" in found["verdict"]
    assert "B clearly wins when the two meet" in codes(rows)["reversed_head_to_head"]


def test_a_lead_that_is_only_standing_first_is_not_claimed():
    rows = votes(*((n, "r", *("BA" if n % 11 == 0 else "AB"), "left" if n % 10 < 7 else "right") for n in range(1100)))
    [difference] = overall(rows)["differences"]
    assert (difference["value"] > 0.5, difference["low"], difference["decided"]) == (True, 0, False)
    assert overall(rows)["verdict"] == "A and B cannot be told apart yet."
    assert "stood first in" in codes(rows)["position_effect"]


def test_a_file_that_lists_winners_first_keeps_its_verdict():
    rows = games(*["AB"] * 60, *["BA"] * 10) + votes(*((f"t{case}", "r", "A", "B", "tie") for case in range(9)))
    assert (
        overall(rows)["verdict"]
        == "In the view of one rater, r: A beats B. More raters are needed to speak for others."
    )


@pytest.mark.parametrize(("winner", "code"), [("unknown", "many_non_answers"), ("both_bad", "many_both_bad")])
def test_a_large_share_of_answers_that_pick_nothing_is_a_caveat(winner, code):
    assert (
        "In 75% of judgments"
        in codes(votes(*((n, "r", "A", "B", winner if n % 4 else "left") for n in range(40))))[code]
    )


def test_among_many_alike_raters_none_is_named_by_chance():
    rng = np.random.default_rng(0)
    rows = votes(
        *(
            (case, rater, "A", "B", rng.choice(["left", "right", "tie"]))
            for case in range(4000)
            for rater in rng.choice(600, 3, replace=False)
        )
    )
    assert not any("some much less" in cause for cause in overall(rows)["agreement"]["explanation"])


def test_a_system_whose_votes_crowd_on_one_case_is_named():
    crowded = votes(*((max(0, n - 40), n % 10, "New", "A", "left" if n % 3 else "right") for n in range(80)))
    assert "votes on New," in codes(simulated(60) + crowded)["lopsided_cases"]
