import random
from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studies import design
from studies.protocol_checks import validate_protocol


@given(systems=st.integers(2, 6), cases=st.integers(1, 12), per_unit=st.integers(1, 5), rng=st.randoms())
def test_sides_even_out_within_each_unit_and_each_pair(systems, cases, per_unit, rng):
    sides, lead = design.Counterbalance(rng), Counter()
    for pair in list(combinations(range(systems), 2)) * cases:
        orders = sides.orders(*pair, per_unit)
        ahead = orders.count(design.AS_STORED) - orders.count(design.SWAPPED)
        assert (len(orders), abs(ahead)) == (per_unit, per_unit % 2)
        lead[pair] += ahead
    assert max(map(abs, lead.values())) <= 1


@given(st.lists(st.sampled_from([0, 1, None]), max_size=30))
def test_the_better_gold_output_leads_half_of_the_time(better):
    orders = design.gold_orders(better, random.Random(1))
    places = Counter(order.index(index) for order, index in zip(orders, better, strict=True) if index is not None)
    assert abs(places[0] - places[1]) <= 1


@pytest.mark.parametrize(
    ("items", "rules", "dealt"),
    [
        (12, {}, {"exam": 12}),
        (30, {}, {"training": 3, "exam": 23, "hidden": 4}),
        (200, {}, {"training": 3, "exam": 60, "hidden": 137}),
        (10, {"exam": {"items": 0}}, {"training": 3, "hidden": 7}),
        (30, {"checks": {"hidden_gold": 0}}, {"training": 3, "exam": 27}),
    ],
)
def test_gold_with_no_use_is_dealt_out(items, rules, dealt):
    protocol = validate_protocol({"title": "T", "criteria": [{"key": "overall"}], **rules})
    assert design.deal_gold(items, Counter(), protocol) == dealt
