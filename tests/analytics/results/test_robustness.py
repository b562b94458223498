"""The fewest raters and cases whose removal changes a verdict, against analysing the rest and against brute force."""

import json
import random
from dataclasses import replace
from itertools import combinations

import pytest

from analytics.results.criterion import robustness
from analytics.results.criterion.comparison import compare
from analytics.results.criterion.describe import read_answers
from analytics.results.criterion.options import Cases, Options
from analytics.results.criterion.standing import Standing
from analytics.results.table import in_batches, rating_table
from juryroom import analyze
from tests.support.ratings import by_rater, overall, votes

PAIR = ("A", "B")


def simulated_votes(strengths, *, cases=40, raters=6, seed=0):
    rng, rows = random.Random(seed), []
    for case in range(cases):
        for pair in combinations(strengths, 2):
            for rater in rng.sample(range(raters), 3):
                left, right = rng.sample(pair, 2)
                chance = strengths[left] / (strengths[left] + strengths[right])
                winner = "tie" if rng.random() < 0.1 else "left" if rng.random() < chance else "right"
                rows.append((f"case-{case}", f"rater-{rater}", left, right, winner))
    return votes(*rows)


def simulated_scores(means, *, cases=30, raters=6, seed=0):
    rng = random.Random(seed)
    return [
        {"case": f"case-{case}", "rater": f"rater-{rater}", "system": system}
        | {"label": min(5, max(1, round(rng.gauss(mean, 1))))}
        for case in range(cases)
        for rater in rng.sample(range(raters), 3)
        for system, mean in means.items()
    ]


def standing_of(rows, options):
    fields = [{"system": "left", "label": "answer", "winner": "answer"}.get(name, name) for name in rows[0]]
    answers = read_answers(rating_table(in_batches(fields, [list(map(str, row.values())) for row in rows])), options)[0]
    return Standing(answers.table, answers.scale, options, compare(answers.table, answers.scale, options))


def outcome_without(rows, column, names, standing):
    """Reads the other rows from the start, and compares them with no short cut."""
    return standing.outcome(standing_of([row for row in rows if row[column] not in names], standing.options).reported)


STRATA = Cases(stratum={f"case-{n}": "ab"[n % 2] for n in range(40)}, available={"a": 100, "b": 900})
SITUATIONS = {
    "a clear win": (simulated_votes({"A": 3, "B": 1}), Options(), "winner", True),
    "no difference": (simulated_votes({"A": 1.2, "B": 1}), Options(), "winner", False),
    "three systems": (simulated_votes({"A": 4, "B": 1.3, "C": 1}), Options(), "winner", True),
    "a close field": (simulated_votes(dict.fromkeys("ABCDE", 1), cases=10), Options(), "leader", False),
    "a running study": (simulated_votes({"A": 6, "B": 1}, raters=20), Options(running=True), "winner", True),
    "ties dropped": (simulated_votes({"A": 3, "B": 1}), Options(drop_ties=True), "winner", True),
    "strata": (simulated_votes({"A": 4, "B": 1}), Options(cases=STRATA), "winner", True),
    "a candidate behind": (simulated_votes({"A": 1, "B": 3}), Options(pair=PAIR), "candidate", True),
    "a guardrail": (simulated_votes({"A": 1.5, "B": 1}), Options(pair=PAIR, margin=0.3), "guardrail", True),
    "a guardrail kept on the main question": (
        simulated_votes({"A": 3, "B": 1}),
        Options(pair=PAIR, margins={"overall": 0.1}, primary="overall").for_criterion("overall"),
        "candidate",
        True,
    ),
    "a guardrail failed on the main question": (
        simulated_votes({"A": 1, "B": 5}),
        Options(pair=PAIR, margins={"overall": 0.1}, primary="overall").for_criterion("overall"),
        "guardrail",
        True,
    ),
    "scores": (simulated_scores({"A": 3.6, "B": 2.8}), Options(), "winner", True),
    "ordinal scores": (simulated_scores({"A": 3.6, "B": 2.8}), Options(scale="ordinal"), "winner", True),
    "lower is better": (
        simulated_scores({"A": 3.8, "B": 2.6}),
        Options(direction=-1, pair=PAIR, margin=0.2, fixed_panel=True),
        "guardrail",
        True,
    ),
    "too small to matter": (
        simulated_scores({"A": 3, "B": 3}),
        Options(pair=PAIR, smallest_difference=0.7, fixed_panel=True),
        "candidate",
        True,
    ),
}


@pytest.mark.parametrize(("rows", "options", "about", "decided"), SITUATIONS.values(), ids=SITUATIONS)
def test_analysing_the_rest_from_the_start_gives_the_other_verdict(rows, options, about, decided):
    standing = standing_of(rows, options)
    raters, cases = robustness.find_removals(standing)
    assert (standing.about, standing.is_decided) == (about, decided)
    assert cases
    for column, removal in (("rater", raters), ("case", cases)):
        if removal:
            outcome = outcome_without(rows, column, removal.names, standing)
            assert outcome == removal.outcome != standing.outcome(standing.reported)


@pytest.mark.parametrize("seed", [0, 2, 3])
@pytest.mark.parametrize("simulate", [simulated_votes, simulated_scores])
def test_on_small_tables_it_is_at_most_one_above_brute_force(simulate, seed):
    rows = simulate({"A": 4.6, "B": 2.8} if simulate is simulated_scores else {"A": 30, "B": 1}, cases=8, seed=seed)
    standing = standing_of(rows, Options())
    reported = standing.outcome(standing.reported)
    for column, removal in zip(("rater", "case"), robustness.find_removals(standing), strict=True):
        names = sorted({row[column] for row in rows})
        sets = (chosen for size in range(1, len(names)) for chosen in combinations(names, size))
        enough = (chosen for chosen in sets if outcome_without(rows, column, chosen, standing) != reported)
        assert len(removal.names if removal else ()) - len(next(enough, ())) in (0, 1)


def test_a_stronger_win_takes_more_cases_and_a_running_study_fewer():
    def cases(strength, **options):
        rows = simulated_votes({"A": strength, "B": 1}, cases=80, raters=30)
        return len(robustness.find_removals(standing_of(rows, Options(**options)))[1].names)

    assert cases(2) < cases(5) > cases(5, running=True)


def test_the_results_give_numbers_and_a_sentence_and_name_nobody():
    found = overall(rows := simulated_votes({"A": 3, "B": 1}))["robustness"]
    raters, cases = found["raters"], found["cases"]
    assert found["summary"] == f"The verdict changes without {raters} of the 6 raters, or {cases} of the 40 cases."
    assert found["without_cases"] == "no system would be clearly best"
    assert "Without those cases, no system would be clearly best." in analyze(rows).report()
    assert "rater-" not in json.dumps(found)
    assert "case-" not in json.dumps(found)


@pytest.mark.parametrize("with_cases", [True, False])
def test_neither_the_order_of_rows_nor_raters_names_matter(with_cases):
    for seed in range(4):
        rows = simulated_votes({"A": 4, "B": 1}, cases=16, raters=12, seed=seed)
        rows = [{key: value for key, value in row.items() if with_cases or key != "case"} for row in rows]
        names = {f"rater-{number}": f"other-{5 * number % 12}" for number in range(12)}
        renamed = [row | {"rater": names[row["rater"]]} for row in reversed(rows)]
        assert overall(renamed)["robustness"] == overall(rows)["robustness"]


def test_unnamed_raters_are_not_removed_and_one_system_has_no_robustness():
    rows = [{key: row[key] for key in row.keys() - {"rater"}} for row in simulated_votes({"A": 3, "B": 1})]
    unnamed = overall(rows)["robustness"]
    assert (unnamed["raters"], unnamed["of_raters"]) == (None, 0)
    assert unnamed["cases"]
    assert overall(by_rater([1, 2, 3], [1, 2, 2]))["robustness"] is None


def test_a_clear_verdict_costs_few_comparisons(monkeypatch):
    calls = []
    monkeypatch.setattr(robustness, "compare", lambda *args: calls.append(args) or compare(*args))
    overall(simulated_votes({"A": 3, "B": 1}, cases=200, raters=12))
    assert 2 <= len(calls) <= 4


@pytest.mark.parametrize("seed", range(3))
def test_the_short_cut_withdraws_the_same_claims_where_position_sways_raters(seed):
    rng = random.Random(seed)
    sides = (("A", "B") if rng.random() < 0.9 else ("B", "A") for _ in range(300))
    rows = votes(*((n, n % 20, *pair, "left" if rng.random() < 0.8 else "right") for n, pair in enumerate(sides)))
    standing = standing_of(rows, Options())
    brief = compare(standing.table, standing.scale, replace(standing.options, verdict_only=True))
    assert brief.differences[0].decided is standing.reported.differences[0].decided is False
