import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics.document.build import results_document
from analytics.table import WINNERS, vote_table


def document(votes):
    return results_document(vote_table(("overall", *map(str, vote), None) for vote in votes), ["overall"])


def games(*pairs):
    """Each is the winner's name and then the loser's, on a case of its own."""
    return document((case, "r", *pair, "left") for case, pair in enumerate(pairs))


def strengths(found):
    return {row["system"]: row["strength"]["value"] for row in found["criteria"]["overall"]["ranking"]}


def codes(found):
    return {caveat["code"] for caveat in found["caveats"]}


def test_stopping_too_early():
    found = games(*["AB"] * 3, "BA", *["BC"] * 3, "CB")
    assert strengths(found) == pytest.approx({"A": math.log(3), "B": 0, "C": -math.log(3)}, abs=1e-9)


def test_no_upsets():
    found = games("AB", "BC", "CD")
    assert list(strengths(found)) == ["A", "B", "C", "D"]
    assert "no_finite_fit" in codes(found)
    assert "penalty" in found["criteria"]["overall"]["ranking"][0]["strength"]["method"]


def test_systems_that_never_met_are_ranked_apart():
    found = games("AB", "BA", "AB", "CD", "DC")
    assert [row["group"] for row in found["criteria"]["overall"]["ranking"]] == [1, 1, 2, 2]
    assert "disconnected" in codes(found)


def test_ties_are_half_a_win_and_the_undecided_answers_never_enter():
    winners = ["left", "tie", "both_bad", "unknown", "not_applicable", "abstain"]
    found = strengths(document((case, "r", "A", "B", winner) for case, winner in enumerate(winners)))
    assert found["A"] - found["B"] == pytest.approx(math.log(2))


def test_a_shared_liking_for_one_side_is_not_agreement():
    votes = [(case, rater, *pair, "left") for case in range(6) for rater, pair in (("r1", "AB"), ("r2", "BA"))]
    agreement = document(votes)["criteria"]["overall"]["agreement"]
    assert (agreement["raw"]["value"], agreement["cohen_kappa"][0]["value"]) == (0, -1)


@pytest.mark.parametrize("winner", ["left", "tie"])
def test_unanimous_votes_never_give_an_interval_of_zero_width(winner):
    found = document((case, rater, "A", "B", winner) for case in range(20) for rater in "rst")["criteria"]["overall"]
    for estimate in (found["differences"][0], found["ranking"][0]["strength"], found["agreement"]["raw"]):
        assert estimate["high"] - estimate["low"] > 0.1


any_votes = st.lists(
    st.tuples(st.integers(0, 4), st.sampled_from("rst"), st.permutations("ABCD"), st.sampled_from(WINNERS)).map(
        lambda vote: (vote[0], vote[1], *vote[2][:2], vote[3])
    ),
    max_size=40,
)


@given(any_votes, st.randoms())
def test_any_votes_give_valid_json_whatever_their_order(votes, rng):
    as_json = json.dumps(document(votes), allow_nan=False)
    rng.shuffle(votes)
    assert json.dumps(document(votes)) == as_json
