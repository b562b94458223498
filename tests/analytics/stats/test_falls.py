"""The alarms for a fall and for a threshold, on simulated answers."""

import numpy as np
import pytest
from scipy.special import expit, logit

from analytics.stats.falls import find_falls
from analytics.stats.shortfall import find_shortfall


def answers(*stretches):
    """Each stretch is a number of answers, a pass rate, and the first of the ten raters who give them."""
    rng = np.random.default_rng(1)
    strictness = rng.normal(0, 0.3, 30)
    rater = np.concatenate([first + rng.integers(10, size=count) for count, _, first in stretches])
    rate = np.concatenate([np.full(count, rate) for count, rate, _ in stretches])
    return (rng.random(len(rater)) > expit(logit(rate) - strictness[rater])).astype(float), rater


def shortfall(*stretches):
    failure, rater = answers(*stretches)
    return find_shortfall(failure, np.ones(len(rater)), np.arange(len(rater)), rater, allowed=0.15)


def test_each_fall_is_found_once_and_near_its_start():
    falls = list(find_falls(*answers((2000, 0.9, 0), (2000, 0.6, 0), (2000, 0.2, 0))))
    assert [fall.start for fall in falls] == pytest.approx([2000, 4000], abs=40)
    assert (falls[0].expected, falls[0].observed) == pytest.approx((0.1, 0.4), abs=0.1)


def test_the_rate_before_a_fall_leaves_out_the_fall_itself():
    failure = np.r_[np.ones(3), np.zeros(57), np.ones(40)]
    [fall] = find_falls(failure, np.zeros(100, dtype=np.int64))
    assert (fall.start, fall.expected, fall.observed) == pytest.approx((60, 3 / 60, 1))


def test_stricter_raters_who_take_over_are_no_fall_and_explain_a_shortfall():
    takeover = (3000, 0.92, 0), (3000, 0.7, 10)
    assert list(find_falls(*answers(*takeover))) == []
    assert shortfall(*takeover).by_other_raters


def test_a_shortfall_counts_from_the_first_day_and_after_a_slow_fall_but_not_after_a_recovery():
    assert not shortfall((60, 0.5, 0)).by_other_raters
    assert not shortfall(*((1500, rate, 0) for rate in np.linspace(0.93, 0.78, 10))).by_other_raters
    assert shortfall((500, 0.5, 0), (500, 0.95, 0)) is None
    assert shortfall((5000, 0.9, 0)) is None


def test_no_answers_give_no_fall():
    assert list(find_falls(np.zeros(0), np.zeros(0, dtype=np.int64))) == []
