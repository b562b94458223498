"""A seeded cluster bootstrap of the strengths, as a check on the default intervals."""

from collections.abc import Callable

import numpy as np
from scipy.sparse.csgraph import connected_components

from analytics.stats import bradley_terry
from analytics.stats.codes import count_of, summed
from analytics.stats.estimate import Floats
from analytics.stats.means import weighted
from analytics.stats.votes import Votes


def resampled_strengths(votes: Votes, resamples: int, seed: int, progress: Callable[[float], None]) -> Floats:
    """Draws cases and raters independently. A draw that leaves some systems unconnected has no fit, and is dropped."""
    rng, clusters, size = np.random.default_rng(seed), votes.clusters, votes.systems
    cell, draws = bradley_terry.cells(votes.left, votes.right, votes.score, size), []
    for done in range(resamples):
        weights = weighted(np.ones(len(cell)), votes.weight)
        for codes in clusters.codes[: 2 if clusters.by_rater[0] else 1]:
            count = count_of(codes)
            weights *= np.bincount(rng.integers(count, size=count), minlength=count)[codes]
        wins = bradley_terry.wins_in(summed(cell, weights, 3 * size * size))
        if connected_components(wins > 0, directed=False)[0] == 1:
            draws.append(bradley_terry.fit(wins).strengths)
        progress((done + 1) / resamples)
    return np.array(draws).reshape(-1, size)
