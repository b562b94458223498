"""Intervals for a Bradley-Terry fit that allow for votes on one case, and by one rater, being alike.

The default is Cameron, Gelbach and Miller's two-way clustering, never below either one-way variance, with t on the
effective number of clusters. docs/statistics.md has the formulas.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import shortest_path
from scipy.special import expit

from analytics.stats.bradley_terry import Fit, gaps
from analytics.stats.estimate import Codes, Floats, Mask, effective_clusters, renumbered, t_quantile


@dataclass(frozen=True)
class Votes:
    left: Codes
    right: Codes
    score: Floats  # The left system's: 1, ½ or 0.
    case: Codes
    rater: Codes

    def where(self, keep: Mask) -> "Votes":
        return Votes(*(column[keep] for column in vars(self).values()))


class Uncertainty:
    """Margins of error for one fit, clustered by case or by case and rater."""

    def __init__(self, votes: Votes, fit: Fit, *, by_rater: bool) -> None:
        self.votes, self.fit, self.case = votes, fit, renumbered(votes.case)
        clusterings = [self.case]
        if by_rater:
            clusterings += [renumbered(votes.rater), renumbered(self.case, votes.rater)]
        self.clusters = [effective_clusters(np.bincount(codes)) for codes in clusterings]
        self.degrees = min(self.clusters[:2]) - 1
        self.covariances = [
            self._sandwich(codes, count) for codes, count in zip(clusterings, self.clusters, strict=True)
        ]

    def difference_margins(self, alpha: float) -> Floats:
        """Half the width of the interval for each row minus each column. Infinite where there is none."""
        t = t_quantile(alpha, self.degrees)
        if np.isinf(t):
            return np.full_like(self.fit.covariance, np.inf)
        margins = t * self._difference_errors
        if self.fit.penalized:
            margins = np.where(self.fit.apart, self._margins_across_tiers(margins, t), margins)
        return np.where(self._on_one_case[:, None] | self._on_one_case[None, :], np.inf, margins)

    def strength_margins(self, alpha: float) -> Floats:
        t = t_quantile(alpha, self.degrees)
        if np.isinf(t) or self.fit.penalized:
            # A strength is the mean of its differences from all systems, so the mean of their margins bounds its own.
            margins = self.difference_margins(alpha)
            known = ~self._on_one_case
            bound = margins[:, known].mean(axis=1) if known.any() else np.inf
            return np.where(known, bound, np.inf)
        errors = self._errors([np.diag(covariance) for covariance in self.covariances], np.diag(self.fit.covariance))
        return np.where(self._on_one_case, np.inf, t * errors)

    def beats(self, alpha: float) -> Mask:
        """Row beats column, by Holm's procedure: the chance of any false claim among all the pairs is alpha."""
        differences = gaps(self.fit.strengths)
        found, open_pairs = np.zeros_like(differences, dtype=bool), len(differences) * (len(differences) - 1) // 2
        while open_pairs:
            newly = (differences > self.difference_margins(alpha / open_pairs) + 1e-9) & ~found
            if not newly.any():
                break
            found, open_pairs = found | newly, open_pairs - int(newly.sum())
        return found

    def _sandwich(self, cluster: Codes, effective: float) -> Floats:
        votes, fit = self.votes, self.fit
        residuals = votes.score - expit(fit.strengths[votes.left] - fit.strengths[votes.right])
        places = (np.r_[cluster, cluster], np.r_[votes.left, votes.right])
        scores = sparse.csr_array((np.r_[residuals, -residuals], places), shape=(cluster.max() + 1, len(fit.strengths)))
        correction = effective / (effective - 1) if effective > 1 else 1
        return correction * fit.covariance @ (scores.T @ scores).toarray() @ fit.covariance

    @cached_property
    def _difference_errors(self) -> Floats:
        return self._errors(
            [_of_differences(matrix) for matrix in self.covariances], _of_differences(self.fit.covariance)
        )

    def _errors(self, variances: list[Floats], if_independent: Floats) -> Floats:
        variance = variances[0]
        if len(variances) == 3:
            case, rater, cell = variances
            variance = np.maximum(case + rater - cell, np.maximum(case, rater))
        # When every cluster says just the same, as with nothing but ties, their spread is zero and says nothing.
        # The score interval that counts each case as one vote stands in.
        one_vote_per_case = if_independent * len(self.case) / self.clusters[0]
        return np.sqrt(np.maximum(np.where(variance > 1e-9 * if_independent, variance, one_vote_per_case), 0))

    def _margins_across_tiers(self, within_tiers: Floats, t: float) -> Floats:
        """A sweep of n cases puts the odds above n / t², by the score interval. Margins add along a chain of pairs."""
        swept = self._cases_per_pair
        distance = np.abs(gaps(self.fit.strengths))
        direct = np.maximum(distance - np.log(np.maximum(swept, 1) / t**2), np.log(2 * t**2))
        return shortest_path(np.where(self.fit.apart, np.where(swept > 0, direct, 0), within_tiers), directed=False)

    @cached_property
    def _cases_per_pair(self) -> Floats:
        systems, votes = len(self.fit.strengths), self.votes
        pair = np.minimum(votes.left, votes.right) * systems + np.maximum(votes.left, votes.right)
        pairs = np.unique(self.case * systems**2 + pair) % systems**2
        counts = np.bincount(pairs, minlength=systems**2).reshape(systems, systems).astype(np.float64)
        return counts + counts.T

    @cached_property
    def _on_one_case(self) -> Mask:
        """One case cannot show how much a system's cases differ."""
        systems, votes = len(self.fit.strengths), self.votes
        seen = np.unique(np.r_[self.case * systems + votes.left, self.case * systems + votes.right])
        return np.bincount(seen % systems, minlength=systems) < 2


def _of_differences(covariance: Floats) -> Floats:
    return np.add.outer(np.diag(covariance), np.diag(covariance)) - 2 * covariance
