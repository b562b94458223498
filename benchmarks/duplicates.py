"""How often raters are flagged as duplicates: honest simulated ones, simulated copiers, and real ones.

    python benchmarks/duplicates.py [--runs 200] [--data FOLDER]

It exits with 1 if over 1% of honest simulated raters are flagged, or under 80% of the pairs that copy.
"""

import argparse
import csv
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from analytics.stats.arrays import Codes
from analytics.stats.copying import Match, matching_answers, matching_times

SHARED = 50
MOST_HONEST_FLAGGED, FEWEST_COPIERS_FLAGGED = 0.01, 0.8


@dataclass(frozen=True)
class Design:
    raters: int
    items: int
    per_item: int
    form: str  # "pairwise", with ties, "yes or no", or "scale" of five.
    noise: float = 1  # How far the typical rater's impression strays, against items whose deviation is 1.3.
    accuracy: float | None = None  # If given, everyone is right this often on every item instead.

    def __str__(self) -> str:
        care = f"{self.accuracy:.0%} right" if self.accuracy else f"noise {self.noise}"
        return f"{self.form}, {self.raters} raters, {self.per_item} an item, {care}"


DESIGNS = [
    Design(6, 50, 6, "pairwise"),
    Design(8, 200, 3, "pairwise"),
    Design(20, 600, 5, "pairwise"),
    Design(150, 3000, 5, "pairwise"),
    Design(20, 600, 5, "scale"),
    Design(20, 600, 5, "yes or no"),
    Design(39, 50, 39, "yes or no"),
    Design(20, 600, 5, "pairwise", noise=0.5),
    Design(8, 50, 8, "yes or no", accuracy=0.75),
    Design(8, 50, 8, "yes or no", accuracy=0.85),
]
CUTS = {"pairwise": [-0.3, 0.3], "yes or no": [0], "scale": [-1.5, -0.5, 0.5, 1.5]}


def simulate(design: Design, rng: np.random.Generator, slips: float | None = None) -> tuple[Codes, Codes, Codes]:
    """Raters differ in care, in strictness and in their taste for length. With `slips`, rater 1 copies rater 0."""
    truth, length = rng.normal(0.3, 1.3, design.items), rng.normal(size=design.items)
    noise = design.noise * rng.lognormal(0, 0.35, design.raters)
    leaning, taste = rng.normal(0, 0.25, design.raters), rng.normal(0, 0.25, design.raters)
    panels = np.argsort(rng.random((design.items, design.raters)), axis=1)[:, : design.per_item]
    if slips is not None:
        # The two share exactly 50 items.
        for item, panel in enumerate(panels):
            others = rng.permutation(np.arange(2, design.raters))
            if item < SHARED:
                panels[item] = [0, 1, *others[: design.per_item - 2]]
            elif {0, 1} <= set(panel):
                panels[item] = [rng.integers(2), *others[: design.per_item - 1]]
    item, rater = np.repeat(np.arange(design.items), design.per_item), panels.ravel()
    impression = truth[item] + leaning[rater] + taste[rater] * length[item] + rng.normal(0, noise[rater])
    answer = np.digitize(impression, CUTS[design.form])
    if design.accuracy:
        answer = ((truth[item] > 0) == (rng.random(len(item)) < design.accuracy)).astype(np.int64)
    if slips is not None:
        copies = np.flatnonzero((item < SHARED) & (rater == 1) & (rng.random(len(item)) >= slips))
        answer[copies] = answer[copies - 1]
    return rater, item, answer


def flagged(matches: list[Match]) -> set[int]:
    return {rater for match in matches for rater in (match.first, match.second)}


def share_of_copiers_found(design: Design, rng: np.random.Generator, runs: int, slips: float) -> float:
    pairs_flagged = 0
    for _ in range(runs):
        pairs_flagged += any(
            (match.first, match.second) == (0, 1) for match in matching_answers(*simulate(design, rng, slips))
        )
    return pairs_flagged / runs


def in_step(rng: np.random.Generator, runs: int, pace: float) -> tuple[float, float]:
    """Ten honest raters begin in the same minute on the same items, whose lengths differ. An eleventh follows one."""
    honest_flagged = followers_flagged = 0
    for _ in range(runs):
        seconds = (
            pace * rng.lognormal(0, 0.5, SHARED) * rng.lognormal(0, 0.3, (10, SHARED)) * rng.lognormal(0, 0.2, (10, 1))
        )
        moments = np.cumsum(seconds, axis=1) + rng.uniform(0, 60, (10, 1))
        moments = np.vstack([moments, moments[0] + rng.uniform(1, 4, SHARED)])
        rater, item = np.indices(moments.shape).reshape(2, -1)
        pairs = {(match.first, match.second) for match in matching_times(rater, item, moments.ravel())}
        followers_flagged += (0, 10) in pairs
        honest_flagged += len({rater for pair in pairs if 10 not in pair for rater in pair})
    return honest_flagged / (10 * runs), followers_flagged / runs


def real_raters(path: Path, columns: tuple[str, str, str]) -> tuple[int, list[Match]]:
    with path.open(encoding="utf-8") as file:
        rows = {(row[columns[0]], row[columns[1]]): row[columns[2]] for row in csv.DictReader(file)}
    coded = [np.unique(column, return_inverse=True)[1] for column in (*zip(*rows, strict=True), list(rows.values()))]
    return coded[0].max() + 1, matching_answers(*coded)


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--data", type=Path, help="A folder with llmfao/ and bluebirds/.")
    options = parser.parse_args()
    rng, is_met = np.random.default_rng(options.seed), True
    print("| Simulated study | Honest raters flagged | Copiers found | If one answer in ten is their own |")
    print("|---|---|---|---|")
    for design in DESIGNS:
        honest = (
            np.mean([len(flagged(matching_answers(*simulate(design, rng)))) for _ in range(options.runs)])
            / design.raters
        )
        exact, nearly = (share_of_copiers_found(design, rng, options.runs, slips) for slips in (0, 0.1))
        print(f"| {design} | {honest:.2%} | {exact:.0%} | {nearly:.0%} |", flush=True)
        is_met &= honest <= MOST_HONEST_FLAGGED and exact >= FEWEST_COPIERS_FLAGGED
    for pace in (10, 30, 90):
        honest, followers = in_step(rng, options.runs, pace)
        print(f"Timing, at {pace} s a task: {honest:.2%} of honest raters flagged, and {followers:.0%} of followers.")
        is_met &= honest <= MOST_HONEST_FLAGGED
    files = {
        "llmfao/crowd-comparisons.csv": ("worker", "id", "winner"),
        "bluebirds/labels.csv": ("rater", "item", "label"),
    }
    for name, columns in files.items() if options.data else ():
        raters, matches = real_raters(options.data / name, columns)
        print(f"{name}: {len(flagged(matches))} of {raters} real raters are flagged.", *matches, sep="\n  ")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
