"""What the search for a verdict's robustness costs: python benchmarks/robustness.py [RATINGS_FILE ...]"""

import gc
import sys
import time
from collections.abc import Callable
from functools import partial
from unittest import mock

import numpy as np
from scipy.special import expit

from analytics.results.criterion import describe, robustness
from analytics.results.criterion.options import Options
from analytics.results.criterion.pairwise import WINNERS
from analytics.results.from_ratings import results_document
from analytics.results.table import Coded, RatingTable, rating_table
from juryroom import analyze


def simulated_votes(votes: int, systems: int, cases: int, raters: int, step: float) -> RatingTable:
    """Each system is `step` stronger than the one before, and a tenth of the votes are ties."""
    rng = np.random.default_rng(0)
    left = rng.integers(systems, size=votes)
    right = (left + rng.integers(1, systems, size=votes)) % systems
    winner = np.where(rng.random(votes) < 0.1, 2, rng.random(votes) > expit(step * (left - right)))
    codes = {"case": rng.integers(cases, size=votes), "rater": rng.integers(raters, size=votes)}
    columns = {
        name: Coded(list(map(str, range(column.max() + 1))), column)
        for name, column in (codes | {"left": left, "right": right}).items()
    }
    return rating_table([columns | {"criterion": ["overall"], "answer": Coded(WINNERS, winner)}])


def measure(name: str, analysis: Callable[[], object], runs: int) -> None:
    """Prints the least CPU time of the whole analysis, and of the search within it."""
    wholes, searches = [], []

    def timed_search(*arguments: object) -> object:
        start = time.process_time()
        found = robustness.describe_robustness(*arguments)  # type: ignore[arg-type]
        searches.append(time.process_time() - start)
        return found

    with mock.patch.object(describe, "describe_robustness", timed_search):
        for _ in range(runs):
            gc.collect()
            start = time.process_time()
            analysis()
            wholes.append(time.process_time() - start)
    print(f"{name}: {min(searches):.3f} s of {min(wholes):.3f} s, {min(searches) / min(wholes):.0%}")


if __name__ == "__main__":
    for size in ((600, 2, 200, 12, 0.5), (3000, 8, 200, 40, 0.2), (1_000_000, 20, 100_000, 2000, 0.05)):
        tables = {"overall": simulated_votes(*size)}
        measure(f"{size[0]:,} votes on {size[1]} systems", partial(results_document, tables, Options()), 3)
    for path in sys.argv[1:]:
        measure(path, partial(analyze, path), 3)
