"""Intervals for a Bradley-Terry fit, by the clustering that means.py describes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import shortest_path
from scipy.special import expit

from analytics.stats import confidence
from analytics.stats.adjusted import Adjusted
from analytics.stats.bradley_terry import Fit, gaps
from analytics.stats.codes import count_of
from analytics.stats.estimate import Codes, Floats, Mask, holm, t_quantile
from analytics.stats.means import FEW_CASES, small_sample_factor, two_way, weighted
from analytics.stats.votes import Votes


@dataclass(frozen=True)
class Margins:
    """Half the width of each interval. Infinite where there is none."""

    by_rater: bool
    strengths: Floats
    differences: Floats  # Row minus column.
    beats: Mask  # Row beats column, allowing for the number of comparisons.
    thin: Mask  # The systems that rest on few cases or raters, and on far fewer than the rest.


class Uncertainty:
    def __init__(self, votes: Votes, fit: Fit, adjusted: Adjusted | None = None) -> None:
        self.votes, self.fit, self.adjusted = votes, fit, adjusted
        self.clusters = [float(count[0]) for count in votes.clusters.effective]
        residuals = (
            adjusted.residuals if adjusted else votes.score - expit(gaps(fit.strengths))[votes.left, votes.right]
        )
        self.covariances = [
            small_sample_factor(count) * self._sandwich(codes, weighted(residuals, votes.weight))
            for codes, count in zip(votes.clusters.codes, self.clusters, strict=True)
        ]

    def margins(self, *, by_rater: bool) -> Margins:
        covariances = self.covariances if by_rater else self.covariances[:1]
        overall, fit = min(self.clusters[: 1 + by_rater]), self.fit
        own_fewest, size = self.votes.footing.fewest(by_rater=by_rater), len(fit.strengths)
        errors = self._errors(list(map(_of_differences, covariances)), _of_differences(fit.covariance))

        def widening(alpha: float) -> Floats:
            """For each system: 1, unless it rests on far fewer clusters than the others."""
            factor = np.sqrt(small_sample_factor(own_fewest) / small_sample_factor(overall))
            return factor * t_quantile(alpha, own_fewest - 1) / t_quantile(alpha, max(overall - 1, 0.5))

        def differences(alpha: float) -> Floats:
            margins = self._difference_margins(errors, t_quantile(alpha, overall - 1))
            return np.maximum(margins, 1e-12) * np.maximum.outer(widening(alpha), widening(alpha))

        t = t_quantile(confidence.alpha(), overall - 1)
        if fit.penalized or np.isinf(t):
            # A strength is the mean of its differences from all systems, so the mean of their margins bounds its own.
            strengths = self._difference_margins(errors, t).mean(axis=1)
        else:
            strengths = t * self._errors(list(map(np.diag, covariances)), np.diag(fit.covariance))
        beats = holm(
            lambda alpha: gaps(fit.strengths) > differences(alpha) + 1e-9, size * (size - 1) // 2, confidence.alpha()
        )
        return Margins(
            by_rater,
            strengths * widening(confidence.alpha()),
            differences(confidence.alpha()),
            beats,
            own_fewest < min(overall, FEW_CASES),
        )

    def _difference_margins(self, errors: Floats, t: float) -> Floats:
        if np.isinf(t):
            return np.full_like(errors, np.inf)
        if self.fit.penalized:
            return np.where(self.fit.apart, self._margins_across_tiers(t * errors, t), t * errors)
        return t * errors

    def _sandwich(self, cluster: Codes, residuals: Floats) -> Floats:
        votes, size = self.votes, len(self.fit.strengths)
        bread = self.adjusted.covariance if self.adjusted else self.fit.covariance
        terms = [(votes.left, residuals), (votes.right, -residuals)]
        if self.adjusted:
            terms.append((np.full(len(cluster), size), residuals * self.adjusted.term))
        shape = (count_of(cluster), len(bread))
        if shape[0] * shape[1] <= 4 * len(cluster):
            flat = sum(
                np.bincount(cluster * shape[1] + column, values, shape[0] * shape[1]) for column, values in terms
            )
            meat = (scores := np.reshape(flat, shape)).T @ scores
        else:
            columns, values = map(np.concatenate, zip(*terms, strict=True))
            scores = sparse.csr_array((values, (np.tile(cluster, len(terms)), columns)), shape=shape)
            meat = (scores.T @ scores).toarray()
        return (bread @ meat @ bread)[:size, :size]

    def _errors(self, variances: list[Floats], if_independent: Floats) -> Floats:
        variance = two_way(*variances) if len(variances) == 3 else variances[0]
        # When every cluster says just the same, as with nothing but ties, their spread is zero and says nothing.
        # The score interval that counts each case as one vote stands in.
        one_vote_per_case = if_independent * self.votes.clusters.total[0] / self.clusters[0]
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
        pairs = np.unique(votes.case * systems**2 + pair) % systems**2
        counts = np.bincount(pairs, minlength=systems**2).reshape(systems, systems).astype(np.float64)
        return counts + counts.T


def _of_differences(covariance: Floats) -> Floats:
    return np.add.outer(np.diag(covariance), np.diag(covariance)) - 2 * covariance
