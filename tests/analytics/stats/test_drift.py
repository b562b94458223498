import numpy as np
import pytest

from analytics.stats.drift import alarm_chance, cusum_for, detect_drift


def test_the_default_pass_mark_gives_the_published_constants():
    cusum = cusum_for(0.8, 50)
    assert (cusum.per_miss, cusum.per_hit) == (1204, -531)
    assert cusum.threshold == pytest.approx(4850, abs=50)


@pytest.mark.parametrize(("pass_mark", "volume"), [(0.8, 50), (0.8, 200), (0.7, 50), (1, 50)])
def test_one_honest_rater_in_twenty_at_most_is_flagged(pass_mark, volume):
    cusum, honest = cusum_for(pass_mark, volume), min(pass_mark + 0.05, 0.97)
    simulated = np.random.default_rng(1).random((4000, volume)) < honest
    exact = alarm_chance(cusum, honest, volume)
    assert exact <= 0.05
    assert np.mean([detect_drift(hits, cusum).alarm for hits in simulated.tolist()]) == pytest.approx(exact, abs=0.012)


def test_a_good_start_does_not_hide_a_later_fall():
    assert detect_drift([True] * 100 + [False] * 5, cusum_for(0.8, 50)).alarm_at == 105
