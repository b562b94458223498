"""A quick, seeded run of the designs that `benchmarks/coverage.py` measures in full."""

import pytest

from analytics.stats import confidence
from analytics.stats.difference import tango_lower_bound
from analytics.stats.estimate import t_quantile
from benchmarks import small_studies as small


@pytest.mark.parametrize("rates", [(0.99, 0.95), (1, 0.96)])
def test_a_difference_in_pass_rates_near_the_ceiling_is_covered(rates):
    covered, guardrail_met = small.near_the_ceiling(rates, cases=100, per_unit=1, studies=200)
    assert (covered >= 0.94, guardrail_met <= 0.035) == (True, True)


@pytest.mark.parametrize("cases", [20, 50, 100])
def test_alpha_is_covered_where_one_label_dominates(cases):
    assert small.alpha_coverage(cases, raters=2, error=0.06, studies=400) >= 0.94


def test_readings_of_a_running_study_add_next_to_no_false_winners():
    panel = small.Panel(small.VOTES, raters=40, cases=150)
    assert small.share_of(lambda rng: small.only_while_running(panel, rng, readings=10), 60) == 0


def test_the_bound_for_a_running_study_is_robbins_mixture():
    with confidence.using(criteria=1, running=True):
        # With se = 0.1, r is 16, and the bound is the root of (1 + 1/16) · (2 ln 100 + ln 17).
        assert t_quantile(confidence.for_comparison(0.05, 100), 1e9) == pytest.approx(3.5772, abs=1e-4)


def test_tangos_bound_is_mcnemars_test_at_zero_and_wilsons_with_no_losses():
    assert tango_lower_bound(0.1, 0.25, 100, t=10 / 25**0.5) == pytest.approx(0, abs=1e-9)
    assert tango_lower_bound(0, 0, 100, t=2) == pytest.approx(-4 / 104)
