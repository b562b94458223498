"""The combined estimate of people and a judge: its coverage and width on simulated studies, and its real saving.

    python benchmarks/judges.py [--studies N] [--data FOLDER]

FOLDER holds llmfao/ and pandalm/. It exits 1 if a target is missed.
"""

import argparse
import csv
import json
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

from analytics.results.calibration.combined import describe_combined
from analytics.results.calibration.machines import About, Machines
from analytics.results.calibration.panel import Panel
from analytics.results.criterion.options import Options
from analytics.results.criterion.pairwise import SCALE
from analytics.results.table import Coded, RatingTable, rating_table
from analytics.stats.change_point import steepest_fall

WINNERS = ["right", "tie", "left", "abstain"]  # By twice the left system's score.
CASES, LEAST_COVERAGE, MOST_WIDTH = 2000, 0.94, 1.02
Rng = np.random.Generator


@dataclass(frozen=True)
class Design:
    name: str
    sample: int
    per_unit: int = 1
    raters: int = 30
    rater_spread: float = 0.3
    lead: float = 0.5
    refers: bool = False


DESIGNS = [
    Design("200 cases, one vote each", 200),
    Design("50 cases, one vote each", 50),
    Design("100 cases, three votes each, 12 raters", 100, 3, 12),
    Design("200 cases, one system far ahead", 200, lead=5),
    Design("200 cases, and the doubts referred", 200, refers=True),
]
# Each gives twice the score, from how much better the left output really is.
JUDGES: dict[str, Callable[[Any, Rng], Any]] = {
    "good": lambda merit, rng: 2 * (merit + rng.normal(0, 0.5, len(merit)) > 0),
    "useless": lambda merit, rng: 2 * rng.integers(0, 2, len(merit)),
    "biased": lambda merit, rng: 2 * (merit + 2.5 + rng.normal(0, 1, len(merit)) > 0),
}


def table(case: Any, rater: Any, answer: Any, kind: str = "") -> RatingTable:
    def coded(codes: Any) -> Coded:
        return Coded([str(code) for code in range(int(codes.max(initial=0)) + 1)], codes)

    who = {"rater": ["bot"], "group": [kind]} if kind else {"rater": coded(rater)}
    return rating_table([{"case": coded(case), "left": ["A"], "right": ["B"], "answer": Coded(WINNERS, answer), **who}])


def estimate(people: RatingTable, judge: RatingTable, referred: Any = None, doubts: Any = None) -> dict[str, Any]:
    """By the code that a study's results use."""
    options = Options()
    panel = Panel(people, SCALE, Machines([judge], referred=referred, doubts=doubts or {}), options.cases)
    found = describe_combined(
        panel, panel.judges[0], About(uses_referrals=True), np.ones(panel.units, bool), options, None
    )
    return found.estimates[0].as_json()


def simulated(design: Design, judge: Callable[[Any, Rng], Any], rng: Rng) -> dict[str, Any]:
    merit, leaning = rng.normal(design.lead, 3, CASES), rng.normal(0, design.rater_spread, design.raters)
    said = judge(merit, rng)

    def people(cases: Any) -> RatingTable:
        case = np.repeat(cases, design.per_unit)
        rater = rng.random((len(cases), design.raters)).argsort(axis=1)[:, : design.per_unit].ravel()
        return table(case, rater, 2 * (rng.random(len(case)) < expit(merit[case] + leaning[rater])))

    sample = np.arange(design.sample)
    if not design.refers:
        return estimate(people(sample), table(np.arange(CASES), None, said, "judge"))
    doubted = np.flatnonzero((merit > -2) & (merit < 0))  # Mostly the right system's wins. Half get done.
    said[doubted] = WINNERS.index("abstain")
    beyond = doubted[doubted >= design.sample]
    doubts = {str(case): ["AB"] for case in doubted}
    return estimate(people(sample), table(np.arange(CASES), None, said, "judge"), people(beyond[::2]), doubts)


def width(found: dict[str, Any]) -> float:
    return found["high"] - found["low"]


def coverage(studies: int) -> Iterator[str]:
    print(f"{studies:,} simulated studies each. The judge labels {CASES:,} cases, and simulated raters a sample.")
    print(f"{'':50}{'covers':>8}{'people':>8}{'width':>8}{'worth':>8}")
    for design in DESIGNS:
        rng = np.random.default_rng(0)
        truth = expit(rng.normal(design.lead, np.hypot(3, design.rater_spread), 8_000_000)).mean()
        for name, judge in JUDGES.items():
            runs = [simulated(design, judge, rng) for _ in range(studies)]
            covers, alone = (
                np.mean([run[key]["low"] <= truth <= run[key]["high"] for run in runs])
                for key in ("combined", "people")
            )
            ratio = np.mean([width(run["combined"]) for run in runs]) / np.mean([width(run["people"]) for run in runs])
            label = f"{design.name}; {name}"
            print(f"{label:50}{covers:8.1%}{alone:8.1%}{ratio:8.3f}{np.mean([run['worth'] for run in runs]):8.0f}")
            yield from [label] * bool(covers < LEAST_COVERAGE or ratio > MOST_WIDTH)


def real_sets(folder: Path) -> Iterator[tuple[str, list[list[int]], list[int]]]:
    """Each pair's human answers and the judge's, as twice the left output's score."""

    def rows(name: str) -> list[dict[str, str]]:
        with (folder / "llmfao" / f"{name}.csv").open() as file:
            return list(csv.DictReader(file))

    crowd = defaultdict(list)
    for row in rows("crowd-comparisons"):
        crowd[row["id"]].append(WINNERS.index(row["winner"]))
    for judge, name in (("GPT-4", "gpt4"), ("GPT-3.5", "gpt3")):
        said = {row["id"]: WINNERS.index(row["winner"]) for row in rows(f"{name}-crowd-comparisons")}
        yield f"LLMFAO, {judge}", list(crowd.values()), [said[pair] for pair in crowd]
    scores = {"1": 2, "2": 0, "0": 1, "Tie": 1, "garbage": 3}
    pairs = json.loads((folder / "pandalm/testset-v1.json").read_text())
    answers = [[scores[str(pair[f"annotator{n}"])] for n in "123"] for pair in pairs]
    for judge, name, field in (
        ("GPT-3.5", "gpt-3.5-turbo", "gpt_result"),
        ("PandaLM-7B", "pandalm-7b", "pandalm_result"),
    ):
        given = json.loads((folder / f"pandalm/{name}-testset-v1.json").read_text())
        yield f"PandaLM, {judge}", answers, [scores[str(one[field])] for one in given]


def real_saving(folder: Path, draws: int) -> None:
    print(f"\nThe first output's win share, from one real vote on each of 200 pairs, drawn {draws:,} times.")
    print(f"{'':24}{'saving by width':>16}{'by error':>10}{'covers':>8}")
    for name, answers, said in real_sets(folder):
        rng, truth, runs = np.random.default_rng(0), np.mean([np.mean(own) / 2 for own in answers]), []
        for _ in range(draws):
            # Drawn with replacement, so that the data set stands for the population that an interval is about.
            pairs = rng.integers(0, len(said), len(said))
            votes = np.array([answers[pair][rng.integers(len(answers[pair]))] for pair in pairs[:200]])
            people = table(np.arange(200), np.zeros(200, np.int64), votes)
            runs.append(estimate(people, table(np.arange(len(said)), None, np.array(said)[pairs], "judge")))
        widths, errors = (
            [np.mean([measure(run[key]) ** 2 for run in runs]) for key in ("people", "combined")]
            for measure in (width, lambda found, truth=truth: found["value"] - truth)
        )
        covers = np.mean([run["combined"]["low"] <= truth <= run["combined"]["high"] for run in runs])
        print(f"{name:24}{widths[0] / widths[1]:16.2f}{errors[0] / errors[1]:10.2f}{covers:8.1%}")


def drift_alarms(studies: int) -> None:
    rng = np.random.default_rng(0)

    def first_alarm(rates: Any) -> int | None:
        agreed = 1.0 * (rng.random(len(rates)) < rates)
        return next((n for n in range(40, len(rates) + 1, 5) if steepest_fall(agreed[:n]).alarm), None)

    print(f"\nThe drift alarm, looked at after every fifth of 1,000 spot checks, in {studies:,} simulated studies.")
    for rate in (0.7, 0.9):
        false = np.mean([first_alarm(np.full(1000, rate)) is not None for _ in range(studies)])
        delays = [
            (first_alarm(np.r_[np.full(200, rate), np.full(800, rate - 0.25)]) or 1000) - 200 for _ in range(studies)
        ]
        print(
            f"  Agreement of {rate:.0%}: false alarms in {false:.1%}; "
            f"a fall of 25 points is caught in a median of {np.median(delays):.0f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--studies", type=int, default=2000)
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared/data")
    given = parser.parse_args()
    missed = list(coverage(given.studies))
    if given.data.exists():
        real_saving(given.data, given.studies // 2)
    else:
        print(f"\nThe real data sets are not in {given.data}.")
    drift_alarms(given.studies // 4)
    sys.exit(f"Missed: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
