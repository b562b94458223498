"""What must not change a result, and what a result must never hold."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics.results.criterion.pairwise import WINNERS
from juryroom import analyze
from tests.support.ratings import overall

OTHER_NAME = dict(zip("ABCDrstu", "ZYXWmlkj", strict=True))

any_votes = st.lists(
    st.builds(
        lambda case, rater, systems, winner, lengths: (
            {"case": case, "rater": rater, "left": systems[0], "right": systems[1]}
            | {"winner": winner, "left_length": lengths[0], "right_length": lengths[1], "group": "xy"[rater < "t"]}
        ),
        st.integers(0, 5),
        st.sampled_from("rstu"),
        st.permutations("ABC") | st.permutations("ABCD"),
        st.sampled_from(WINNERS[:3]) | st.sampled_from(WINNERS),
        st.tuples(st.integers(0, 9), st.integers(0, 9)),
    ),
    min_size=1,
    max_size=60,
)
any_labels = st.dictionaries(
    st.tuples(st.integers(0, 4), st.sampled_from("ABC"), st.sampled_from("rstu")),
    st.integers(0, 4) | st.sampled_from([0.1, 7.7, "abstain", ""]),
    min_size=1,
    max_size=50,
).map(
    lambda said: [
        dict(zip(("case", "system", "rater", "label"), (*key, label), strict=True)) for key, label in said.items()
    ]
)
any_ratings = any_votes | any_labels


def estimates(value, path=()):
    if isinstance(value, dict) and "method" in value and "value" in value:
        yield path, value
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from estimates(inner, (*path, key))


def numbers(results, rename=lambda name: name):
    """Every estimate of a criterion that names nobody, or one system, or raters, under those names."""
    found = {}
    for path, estimate in estimates(results):
        entry = results
        if (
            path[0] not in ("pairs", "differences")
            and not {"differences", "difference"} & set(path)  # These name two systems.
            and path[:2] != ("agreement", "prevalence")
        ):
            key = []
            for step in path:
                entry = entry[step]
                names = isinstance(step, int) and (entry.get("raters") or [entry.get("system") or entry.get("rater")])
                key.append(frozenset(map(rename, names)) if names and names[0] else step)
            found |= {(*key, end): estimate[end] for end in ("value", "low", "high", "n") if estimate[end] is not None}
    for difference in results["differences"]:
        width = difference["low"] is not None and difference["high"] - difference["low"]
        found[frozenset(map(rename, difference["systems"]))] = abs(difference["value"]) + float(width)
    return found


@given(any_ratings, st.sampled_from([None, "nominal", "ordinal", "ratio"]))
def test_no_result_holds_nan_and_every_estimate_is_whole(rows, scale):
    analysis = analyze(rows, scale=scale if "label" in rows[0] else None)
    json.dumps([analysis.results, list(analysis.units())], allow_nan=False)
    for path, estimate in estimates(analysis.results):
        if estimate["value"] is None:
            assert estimate["undefined"], path
        elif estimate["low"] is None:
            assert estimate["no_interval"], path
        else:
            assert estimate["low"] <= estimate["value"] <= estimate["high"], path
            assert estimate["low"] < estimate["high"], path
    assert (
        "nan" not in f"{analysis.report().partition('<body>')[2]} {analysis!r}".lower().replace("nan", " nan ").split()
    )


@given(any_ratings, st.randoms())
def test_the_order_of_rows_changes_only_elo(rows, rng):
    assert overall(rng.sample(rows, len(rows))) | {"elo": None} == overall(rows) | {"elo": None}


@given(any_ratings)
def test_renaming_raters_and_systems_changes_no_number(rows):
    renamed = [
        row | {name: OTHER_NAME[row[name]] for name in row.keys() & {"rater", "left", "right", "system"}}
        for row in rows
    ]
    before = overall(rows)
    if len({entry["group"] for entry in before.get("ranking", [])}) < 2:  # Of two equal groups, either may lead.
        assert numbers(overall(renamed)) == pytest.approx(numbers(before, OTHER_NAME.get), rel=1e-6, abs=1e-6)


@given(any_votes, st.randoms())
def test_swapping_sides_changes_only_what_is_about_sides(rows, rng):
    def swapped(row):
        winner = {"left": "right", "right": "left"}.get(row["winner"], row["winner"])
        lengths = {"left_length": row["right_length"], "right_length": row["left_length"]}
        return row | {"left": row["right"], "right": row["left"], "winner": winner} | lengths

    before, after = overall(rows), overall([swapped(row) if rng.random() < 0.5 else row for row in rows])
    assert numbers(after | {"position": {}}) == pytest.approx(numbers(before | {"position": {}}), rel=1e-6, abs=1e-6)
    for part in ("verdict", "cycles", "derived_labels"):
        assert after[part] == before[part]
    assert [pair["win"]["value"] for pair in after["pairs"]] == [pair["win"]["value"] for pair in before["pairs"]]
