"""Bradley-Terry strengths by maximum likelihood, for systems that comparisons connect."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, log_expit

from analytics.stats.estimate import Codes, Floats, Mask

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


def win_matrix(left: Codes, right: Codes, score: Floats, systems: int) -> Floats:
    """Row beats column. `score` is the left system's: 1, ½ or 0."""
    size = systems * systems
    wins = np.bincount(left * systems + right, score, size) + np.bincount(right * systems + left, 1 - score, size)
    return wins.reshape(systems, systems).astype(np.float64)


def fit(wins: Floats, max_iterations: int = MAX_ITERATIONS) -> Fit:
    """Newton's method. Only where no finite fit exists is there a penalty: one tie more for each one-sided pair."""
    systems = len(wins)
    tiers = connected_components(wins > 0, connection="strong")[1].astype(np.int64)
    one_sided = (tiers[:, None] != tiers[None, :]) & (wins + wins.T > 0)
    # A system that swept many opponents gets about one tie in all, so the penalty stays weak.
    opponents = np.maximum(one_sided.sum(axis=1), 1)
    wins = wins + one_sided * 0.5 / np.maximum.outer(opponents, opponents)

    strengths, converged = np.zeros(systems), False
    for _ in range(max_iterations):
        gradient, information = _derivatives(wins, strengths)
        # The information is singular along "add the same to all". Filling that direction leaves the step centred.
        step = np.linalg.solve(information + 1 / systems, gradient)
        converged = bool(np.abs(step).max() < TOLERANCE)
        floor = _log_likelihood(wins, strengths) * (1 + 1e-12)
        while _log_likelihood(wins, strengths + step) < floor:
            step /= 2
        strengths = strengths + step
        if converged:
            break
    covariance = np.linalg.inv(_derivatives(wins, strengths)[1] + 1 / systems) - 1 / systems
    return Fit(strengths - strengths.mean(), covariance, tiers, converged)


def gaps(strengths: Floats) -> Floats:
    """Row minus column."""
    return strengths[:, None] - strengths[None, :]


def _derivatives(wins: Floats, strengths: Floats) -> tuple[Floats, Floats]:
    chances, games = expit(gaps(strengths)), wins + wins.T
    weights = games * chances * chances.T
    return (wins * chances.T - wins.T * chances).sum(axis=1), np.diag(weights.sum(axis=1)) - weights


def _log_likelihood(wins: Floats, strengths: Floats) -> float:
    return float((wins * log_expit(gaps(strengths))).sum())
