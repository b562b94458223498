"""Bradley-Terry strengths by maximum likelihood, for systems that comparisons connect."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, log_expit

from analytics.stats.arrays import Codes, Floats, Mask

TOLERANCE = 1e-10
MAX_ITERATIONS = 200


@dataclass(frozen=True)
class Fit:
    strengths: Floats  # Natural logs, centred on 0.
    covariance: Floats  # The information's pseudo-inverse, which would be right if votes were independent.
    tiers: Codes  # Systems share a tier when each has taken points, directly or not, from the other.
    converged: bool

    @property
    def apart(self) -> Mask:
        """The pairs in different tiers. Plain maximum likelihood puts them infinitely far apart."""
        return self.tiers[:, None] != self.tiers[None, :]

    @property
    def penalized(self) -> bool:
        return bool(self.tiers.any())


def win_matrix(left: Codes, right: Codes, score: Floats, systems: int, weight: Floats | None = None) -> Floats:
    """Counts how often row beats column. `score` is the left system's: 1, ½ or 0."""
    counts = np.zeros(3 * systems * systems)
    at_once = max(2**16, len(counts))  # Parts that fit the processor's cache take a third of the time.
    for start in range(0, len(score), at_once):
        part = slice(start, start + at_once)
        part_weight = None if weight is None else weight[part]
        counts += np.bincount(cells(left[part], right[part], score[part], systems), part_weight, len(counts))
    return wins_from_cells(counts)


def cells(left: Codes, right: Codes, score: Floats, systems: int) -> Codes:
    """Numbers each vote by its two systems and its outcome."""
    return left * (3 * systems) + right * 3 + (2 * score).astype(np.int64)


def wins_from_cells(counts: Floats) -> Floats:
    """Turns the count of votes in each of the `cells` into a matrix of wins. A tie is half a win for each."""
    systems = math.isqrt(len(counts) // 3)
    lost, tied, won = counts.reshape(systems, systems, 3).transpose(2, 0, 1)
    return won + lost.T + (tied + tied.T) / 2


def penalty(wins: Floats, tiers: Codes) -> Floats:
    """Returns the wins to add where no finite fit exists: a tie for each one-sided pair."""
    one_sided = (tiers[:, None] != tiers[None, :]) & (wins + wins.T > 0)
    # A system that swept many opponents gets about one tie in all, so the penalty stays weak.
    opponents = np.maximum(one_sided.sum(axis=1), 1)
    return one_sided * 0.5 / np.maximum.outer(opponents, opponents)


def fit(wins: Floats, max_iterations: int = MAX_ITERATIONS) -> Fit:
    """Fits the strengths by Newton's method."""
    systems = len(wins)
    tiers = connected_components(wins > 0, connection="strong")[1].astype(np.int64)
    wins = wins + penalty(wins, tiers) if tiers.any() else wins

    strengths, converged = np.zeros(systems), False
    for _ in range(max_iterations):
        gradient, information = _derivatives(wins, strengths)
        # The information is singular along "add the same to all". Filling that direction leaves the step centred.
        step = np.linalg.solve(information + 1 / systems, gradient)
        converged = bool(np.abs(step).max() < TOLERANCE)
        # Only a long step can overshoot.
        while np.ptp(step) > 1 and _log_likelihood(wins, strengths + step) < _log_likelihood(wins, strengths):
            step /= 2
        strengths = strengths + step
        if converged:
            break
    covariance = np.linalg.inv(_derivatives(wins, strengths)[1] + 1 / systems) - 1 / systems
    return Fit(strengths - strengths.mean(), covariance, tiers, converged)


def gaps(strengths: Floats) -> Floats:
    """Returns each row's strength minus each column's."""
    return strengths[:, None] - strengths[None, :]


def gap_variances(covariance: Floats) -> Floats:
    """Returns the variance of each difference between strengths."""
    return np.add.outer(np.diag(covariance), np.diag(covariance)) - 2 * covariance


def _derivatives(wins: Floats, strengths: Floats) -> tuple[Floats, Floats]:
    chances, games = expit(gaps(strengths)), wins + wins.T
    weights = games * chances * chances.T
    return (wins * chances.T - wins.T * chances).sum(axis=1), np.diag(weights.sum(axis=1)) - weights


def _log_likelihood(wins: Floats, strengths: Floats) -> float:
    return float((wins * log_expit(gaps(strengths))).sum())
