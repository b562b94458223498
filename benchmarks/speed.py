"""Juryroom and its peers on the same million simulated rows. Exits with 1 if a target is missed."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import evalica
import krippendorff
import numpy as np
import pandas as pd
from arena_rank.models.bradley_terry import BradleyTerry
from arena_rank.utils.data_utils import PairDataset
from crowdkit.aggregation import DawidSkene
from designs import PER_UNIT, Design

from analytics.stats import agreement, bradley_terry, consensus
from analytics.stats.arrays import Floats
from analytics.stats.labels import Labels
from analytics.stats.ranking import rank
from analytics.stats.votes import Votes

ROWS, SYSTEMS, RATERS, CATEGORIES = 1_000_002, 100, 1000, 5
NAMES = np.array([f"m{system:02}" for system in range(SYSTEMS)], dtype=object)
OUTCOMES = np.array([evalica.Winner.Y, evalica.Winner.Draw, evalica.Winner.X], dtype=object)
PEER_PROCESS = """
import sys, evalica, pandas
votes = pandas.read_csv(sys.argv[1])
outcomes = {"left": evalica.Winner.X, "right": evalica.Winner.Y, "tie": evalica.Winner.Draw}
fit = evalica.bradley_terry(votes["left"].tolist(), votes["right"].tolist(), votes["winner"].map(outcomes).tolist())
print(fit.scores.to_json(double_precision=15))
"""
ALPHA_PROCESS = """
import sys, numpy
from analytics.stats import agreement, labels
print(agreement.alpha(labels.Labels(*numpy.load(sys.argv[1]), 5)).value)
"""
# A child's peak memory counts its parent's at the fork, so a small parent stands in between.
MEASURING = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stderr=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024, file=sys.stderr)
"""

missed: list[str] = []


def best_of(times: int, work: Callable[[], Any]) -> tuple[float, Any]:
    seconds = []
    for _ in range(times):
        start, result = time.perf_counter(), work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def in_a_process(times: int, *command: object) -> tuple[float, float, str]:
    """Seconds, peak megabytes, and what it printed."""
    runs = [
        subprocess.run(
            [sys.executable, "-c", MEASURING, *map(str, command)], capture_output=True, text=True, check=True
        )
        for _ in range(times)
    ]
    return *min(tuple(map(float, run.stderr.split())) for run in runs), runs[0].stdout


def report(work: str, ours: float, peer: str, theirs: float, target: float | None = None) -> None:
    goal = f"{target:.3g}×" if target else ""
    print(f"| {work} | {ours:.3g} s | {peer} {theirs:.3g} s | {theirs / ours:.3g}× | {goal} |", flush=True)
    require(not target or theirs / ours >= target, f"{work}: {theirs / ours:.3g}× the speed of {peer}")


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        missed.append(otherwise)


def same_strengths(ours: Floats, logs: Any, tolerance: float) -> None:
    theirs = np.asarray(logs, dtype=np.float64)
    require(np.abs(theirs - theirs.mean() - ours).max() < tolerance, "The strengths differ from a peer's.")


def simulated_votes(rows: int) -> Votes:
    design = Design(np.linspace(-1.5, 1.5, SYSTEMS), raters=RATERS, cases=rows // 100, units=rows // PER_UNIT)
    return design.votes(np.random.default_rng(1))


def as_frame(votes: Votes) -> pd.DataFrame:
    winner = np.array(["right", "tie", "left"], dtype=object)[(2 * votes.score).astype(int)]
    columns = {"case": votes.case, "rater": votes.rater, "left": NAMES[votes.left], "right": NAMES[votes.right]}
    return pd.DataFrame(columns | {"winner": winner})


def simulated_labels() -> Labels:
    rng, votes = np.random.default_rng(2), simulated_votes(ROWS)
    unit, skill = np.arange(ROWS) // PER_UNIT, rng.uniform(0.5, 0.9, RATERS)
    truth = rng.integers(CATEGORIES, size=ROWS // PER_UNIT)[unit]
    label = np.where(rng.random(ROWS) < skill[votes.rater], truth, rng.integers(CATEGORIES, size=ROWS))
    return Labels(unit, unit, votes.rater, label, CATEGORIES)


def fits(votes: Votes) -> None:
    def fit(left: Any, right: Any) -> Floats:
        return bradley_terry.fit(bradley_terry.win_matrix(left, right, votes.score, SYSTEMS)).strengths

    # Both get systems as numbers, and evalica its index ready-made.
    given = votes.left.tolist(), votes.right.tolist(), OUTCOMES[(2 * votes.score).astype(int)].tolist()
    ours, strengths = best_of(20, lambda: fit(votes.left, votes.right))
    theirs, found = best_of(3, lambda: evalica.bradley_terry(*given, index=pd.RangeIndex(SYSTEMS)))
    same_strengths(strengths, np.log(found.scores.sort_index()), 1e-4)
    report("Bradley-Terry fit", ours, "evalica", theirs, 30)

    wins = bradley_terry.win_matrix(votes.left, votes.right, votes.score, SYSTEMS)
    a, b = (side.tolist() for side in np.nonzero(wins))
    counted = a, b, [evalica.Winner.X] * len(a), pd.RangeIndex(SYSTEMS), wins[a, b].tolist()
    ours, theirs = (
        best_of(20, lambda: bradley_terry.fit(wins))[0],
        best_of(20, lambda: evalica.bradley_terry(*counted))[0],
    )
    report("The same, both given counts", ours, "evalica", theirs)


def intervals(votes: Votes) -> None:
    def arena_rank() -> Any:
        model = BradleyTerry(SYSTEMS, scale=1, base=np.e, init_rating=0)
        return np.asarray(model.compute_ratings_and_cis(PairDataset.from_pandas(frame))["ratings"])

    frame = as_frame(votes).rename(columns={"left": "model_a", "right": "model_b"})
    frame["winner"] = frame["winner"].map({"left": "model_a", "right": "model_b", "tie": "tie"})
    # A copy has none of the clusters cached. The peer's best run is one after it has compiled.
    (ours, groups), (theirs, ratings) = best_of(5, lambda: rank(replace(votes))), best_of(3, arena_rank)
    same_strengths(groups[0].fit.strengths, ratings, 1e-3)
    report("With clustered intervals", ours, "arena-rank, unclustered", theirs, 3)


def alpha(labels: Labels, folder: Path) -> None:
    matrix = np.full((RATERS, ROWS // PER_UNIT), np.nan)
    matrix[labels.rater, labels.unit] = labels.label
    ours, estimate = best_of(5, lambda: agreement.alpha(replace(labels)))
    theirs, value = best_of(2, lambda: krippendorff.alpha(matrix, level_of_measurement="nominal"))
    require(abs(estimate.value - value) < 1e-9, "Alpha differs from the peer's.")
    np.save(folder / "labels.npy", [labels.unit, labels.case, labels.rater, labels.label])
    megabytes = in_a_process(1, sys.executable, "-c", ALPHA_PROCESS, folder / "labels.npy")[1]
    require(megabytes < 300, f"Alpha took {megabytes:.0f} MB.")
    report(f"Alpha with its interval, in a process of {megabytes:.0f} MB", ours, "krippendorff", theirs, 30)


def dawid_skene(labels: Labels) -> None:
    frame = pd.DataFrame({"task": labels.unit, "worker": labels.rater, "label": labels.label})
    theirs, model = best_of(2, lambda: DawidSkene().fit(frame))
    ours, found = best_of(3, lambda: consensus.dawid_skene(replace(labels)))
    report(
        f"Dawid-Skene, each to its own end: {found.iterations} and {len(model.loss_history_)} rounds",
        ours,
        "crowd-kit",
        theirs,
        10,
    )
    rounds = len(model.loss_history_)
    ours, found = best_of(3, lambda: consensus.dawid_skene(replace(labels), rounds, -np.inf))
    require((found.label == model.labels_.sort_index()).mean() > 0.999, "Dawid-Skene differs from the peer's.")
    report(f"The same, both for {rounds} rounds", ours, "crowd-kit", theirs, 10)


def whole_process(folder: Path) -> None:
    command, file = (Path(sys.executable).with_name("juryroom"), "analyze", "--json"), folder / "votes.csv"
    as_frame(simulated_votes(ROWS)).sample(frac=1, random_state=0).to_csv(file, index=False)
    (ours, megabytes, printed), peer = (
        in_a_process(3, *command, file),
        in_a_process(3, sys.executable, "-c", PEER_PROCESS, file),
    )
    strengths = {
        entry["system"]: entry["strength"]["value"] for entry in json.loads(printed)["criteria"]["overall"]["ranking"]
    }
    same_strengths(
        np.array([strengths[name] for name in NAMES]), np.log([json.loads(peer[2])[name] for name in NAMES]), 1e-4
    )
    report("The whole `juryroom analyze --json` process", ours, "pandas and evalica", peer[0], 1 / 3)

    as_frame(simulated_votes(10 * ROWS)).sample(frac=1, random_state=0).to_csv(file, index=False)
    seconds, peak, _ = in_a_process(2, *command, file)
    print(f"\nTen million rows: {seconds:.1f} s, {seconds / ours:.1f} times a million's;", end=" ")
    print(f"{peak:,.0f} MB, {peak / megabytes:.1f} times its {megabytes:.0f} MB.")
    require(max(seconds / ours, peak / megabytes) <= 12, "Ten million rows cost over 12 times a million.")


def main() -> None:
    print(f"{os.cpu_count()} cores\n\n| Work | Juryroom | Peer | Our speed | Target |\n|---|---|---|---|---|")
    votes, labels = simulated_votes(ROWS), simulated_labels()
    with tempfile.TemporaryDirectory() as folder:
        parts = {
            "fit": lambda: fits(votes),
            "intervals": lambda: intervals(votes),
            "alpha": lambda: alpha(labels, Path(folder)),
            "dawid-skene": lambda: dawid_skene(labels),
            "process": lambda: whole_process(Path(folder)),
        }
        for name in sys.argv[1:] or parts:
            parts[name]()
    sys.exit("\n".join(["Missed:", *missed]) if missed else 0)


if __name__ == "__main__":
    main()
