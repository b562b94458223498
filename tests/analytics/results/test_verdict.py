import numpy as np
import pytest

from analytics.results.criterion.verdict import verdict


@pytest.mark.parametrize(
    ("names", "wins", "sentence"),
    [
        ("AB", [], "A and B cannot be told apart yet."),
        ("ABC", ["AB", "AC"], "A beats B and C; B and C cannot be told apart yet."),
        ("ABC", ["AC"], "A beats C; A and B cannot be told apart yet, nor can B and C."),
        ("ABCDE", ["AB", "AC", "AD", "AE"], "A beats all 4 other systems."),
        ("ABCDE", ["AD", "AE"], "A leads, and beats D and E; it cannot be told apart from B or C yet."),
    ],
)
def test_the_sentence_claims_only_what_is_decided(names, wins, sentence):
    assert verdict(list(names), np.array([[a + b in wins for b in names] for a in names])).english == sentence
