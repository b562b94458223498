import random
from collections import Counter
from itertools import combinations, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studies.design import gold_dealing
from studies.design.layout import Candidate, CandidateOutput, Layout
from studies.design.orders import Counterbalance
from studies.design.plan import plan_of
from studies.design.sampling import allocate
from studies.protocol.checks import validate_protocol
from studies.protocol.schema import Sample
from tests.support.studies import RANKING, SCALE

CRITERIA = {1: SCALE, 2: {"key": "overall"}, 3: RANKING | {"outputs": 3}, 4: RANKING | {"outputs": 4}}
counts = st.integers(1, 12)


def layout(size, systems, cases, strata=1, **design):
    protocol = validate_protocol({"title": "T", "criteria": [CRITERIA[size]], "design": design})
    outputs = [CandidateOutput(f"s{system:02}", system, str(system), False, False) for system in range(systems)]
    return Layout(protocol, [Candidate(case, str(case), "", str(case % strata), outputs) for case in range(cases)], [])


def sets_in(units):
    return [tuple(output.system for output in unit.outputs) for unit in units]


def spread(tally, keys):
    return max(tally[key] for key in keys) - min(tally[key] for key in keys)


@given(systems=st.integers(2, 6), cases=counts, per_unit=st.integers(1, 5), rng=st.randoms())
def test_sides_even_out_within_each_unit_and_each_pair(systems, cases, per_unit, rng):
    sides, lead = Counterbalance(rng), Counter()
    for pair in list(combinations(range(systems), 2)) * cases:
        orders = sides.orders(pair, per_unit)
        ahead = orders.count([0, 1]) - orders.count([1, 0])
        assert (len(orders), abs(ahead)) == (per_unit, per_unit % 2)
        lead[pair] += ahead
    assert max(map(abs, lead.values())) <= 1


@given(size=st.integers(3, 5), twos=counts, per_unit=st.integers(1, 7), seed=st.integers())
def test_each_output_of_a_ranking_takes_each_place_and_stands_before_each_other_alike(size, twos, per_unit, seed):
    places = Counterbalance(random.Random(seed))
    units = [places.orders(range(size), per_unit) for _ in range(2 * twos)]
    assert all(len({order[0] for order in orders}) == min(per_unit, size) for orders in units)
    orders = [order for orders in units for order in orders]
    for system in range(size):
        assert spread(Counter(order.index(system) for order in orders), range(size)) <= 2
    before = Counter(pair for order in orders for pair in combinations(order, 2))
    assert spread(before, list(permutations(range(size), 2))) == 0


@given(size=st.integers(1, 4), more=st.integers(0, 3), cases=counts)
def test_all_pairs_shows_every_set_once_in_every_case(size, more, cases):
    found = layout(size, size + more, cases)
    assert Counter(sets_in(found.units())) == dict.fromkeys(combinations(found.systems, size), cases)
    assert plan_of(found).slots == 3 * found.units_before_gold()


@given(size=st.integers(2, 4), more=st.integers(0, 6), cases=counts, each=st.integers(1, 8))
def test_random_pairs_never_repeat_in_a_case_and_spread_evenly(size, more, cases, each):
    found = layout(size, size + more, cases, pairs={"random": each})
    units, possible = list(found.units()), list(combinations(found.systems, size))
    assert len(units) == len({(unit.case.id, *sets_in([unit])) for unit in units}) == cases * min(each, len(possible))
    assert spread(Counter(sets_in(units)), possible) <= 1
    assert spread(Counter(system for systems in sets_in(units) for system in systems), found.systems) <= size
    assert len(plan_of(found).groups) == 1 or len(units) < len(found.systems) - 1


@given(size=st.integers(2, 4), more=st.integers(0, 6), cases=counts)
def test_against_a_baseline_every_unit_holds_it_and_every_case_holds_the_rest(size, more, cases):
    found = layout(size, size + more, cases, pairs={"baseline": "s01"})
    units = list(found.units())
    assert all("s01" in systems and len(set(systems)) == size for systems in sets_in(units))
    assert len({(unit.case.id, output.system) for unit in units for output in unit.outputs}) == cases * (size + more)
    tally = Counter(system for systems in sets_in(units) for system in systems)
    assert spread(tally, set(found.systems) - {"s01"}) <= 1


@given(
    size=st.integers(1, 3), roomier=st.integers(0, 2), more=st.integers(1, 4), cases=counts, per_unit=st.integers(1, 5)
)
def test_blocks_are_balanced_and_hold_only_their_own_systems(size, roomier, more, cases, per_unit):
    exposure = {"exposure": "blocks", "block_size": size + roomier} if roomier else {"exposure": "between"}
    found = layout(size, size + roomier + more, cases, judgments_per_unit=per_unit, **exposure)
    assert {len(block) for block in found.blocks} == {size + roomier}
    for together in (1, 2):
        met = Counter(some for block in found.blocks for some in combinations(sorted(block), together))
        assert spread(met, list(combinations(found.systems, together))) == 0
    dealt = Counter((*sets_in([unit]), block) for unit in found.units() for block in unit.blocks)
    assert all(found.blocks[block - 1] >= set(systems) for systems, block in dealt)
    for systems in combinations(found.systems, size):
        fitting = [(systems, number) for number, block in enumerate(found.blocks, start=1) if block >= set(systems)]
        assert spread(dealt, fitting) <= 1


def test_seven_systems_in_blocks_of_three_take_seven_blocks():
    assert len(layout(2, 7, 1, exposure="blocks").blocks) == 7


@given(
    st.lists(st.integers(1, 200), min_size=1, max_size=6),
    st.integers(6, 300),
    st.sampled_from(["proportional", "equal"]),
)
def test_every_stratum_gets_a_case_and_no_more_than_it_has(sizes, wanted, allocation):
    sizes = {str(stratum): size for stratum, size in enumerate(sizes)}
    given = allocate(sizes, Sample(cases=wanted, allocation=allocation))
    assert sum(given.values()) == min(wanted, sum(sizes.values()))
    assert all(1 <= given[stratum] <= size for stratum, size in sizes.items())
    if allocation == "equal":
        assert all(given[one] >= max(given.values()) - 1 for one in sizes if given[one] < sizes[one])


def test_strata_get_their_share():
    assert allocate({"a": 700, "b": 200, "c": 100}, Sample(cases=50)) == {"a": 35, "b": 10, "c": 5}


def test_the_seed_decides_the_sample():
    def drawn(seed):
        return [case.id for case in layout(1, 1, 90, strata=3, sample={"cases": 9, "by": "x", "seed": seed}).cases]

    assert drawn(1) == drawn(1) != drawn(2)
    assert Counter(case % 3 for case in drawn(2)) == {0: 3, 1: 3, 2: 3}


@given(st.lists(st.sampled_from([0, 1, None]), max_size=30))
def test_the_better_gold_output_leads_half_of_the_time(better):
    orders = gold_dealing.gold_orders(better, random.Random(1))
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
    assert gold_dealing.deal_gold(items, Counter(), protocol) == dealt
