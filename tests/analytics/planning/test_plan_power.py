"""A plan's promise against studies of simulated raters, which the product's own code decides."""

import numpy as np
import pytest

from analytics.planning.sizing import Size
from analytics.stats.loads import estimate_skew, shares_of_work
from benchmarks.fewer_judgments import DESIGNS, Crowd, World

BY_NAME = {design.name: design for design in DESIGNS}
LARGE_PILOT = Size(20_000, 500, 5)


@pytest.mark.parametrize(
    "name",
    [
        "Conversations of five turns",
        "Five turns, half in common",
        "Five turns, only 5 raters",
        "Loads of 1/k",
        "Loads of 1/k, a pass rate",
        "Five turns and loads of 1/k",
        "A wide gap, only 3 raters",
    ],
)
def test_real_power_is_within_five_points_of_the_promise(name):
    design = BY_NAME[name]
    size, promised, _ = design.planned(LARGE_PILOT)
    assert design.real_power(size, 500, np.random.default_rng(0)) == pytest.approx(promised, abs=0.05)


def test_plans_from_pilots_of_twelve_raters_keep_the_promise():
    design = BY_NAME["Pairs, three raters each"]
    powers = design.powers_after(Size(100, 12, 3), pilots=25, studies=60, rng=np.random.default_rng(0))
    assert powers.mean() == pytest.approx(0.8, abs=0.05)
    assert np.mean(powers < 0.6) <= 0.1


def test_a_small_pilot_never_shows_that_raters_are_all_alike():
    design, rng = BY_NAME["Pairs, no case or rater effects"], np.random.default_rng(0)
    small = [design.question_after(Size(50, 12, 3), rng).assumed["rater_share"] for _ in range(20)]
    assert min(small) > 0.005
    assert design.question_after(LARGE_PILOT, rng).assumed["rater_share"] < 0.002


@pytest.mark.parametrize("skew", [0, 0.5, 1, 1.5])
def test_the_skew_of_loads_is_read_from_the_judgments(skew):
    batch = Crowd(World([0, 0], skew=skew), Size(3000, 20, 3), np.random.default_rng(0)).everything(range(3000))
    assert estimate_skew(batch["rater"].codes, batch["case"].codes) == pytest.approx(skew, abs=0.1)


def test_raters_who_all_judge_everything_show_no_skew():
    assert estimate_skew(np.tile(np.arange(3), 50), np.arange(50).repeat(3)) is None


def test_nobody_takes_more_than_a_unit_or_a_limit_allows():
    assert shares_of_work(3, 3, 1) == pytest.approx([1 / 3] * 3)
    assert shares_of_work(40, 3, 2).max() <= 1 / 3
    limited = shares_of_work(40, 3, 1, most=0.04)
    assert (limited.max(), limited.sum()) == pytest.approx((0.04, 1))
