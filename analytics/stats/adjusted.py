"""Bradley-Terry with one more term: the worth of standing first, or of being the longer output."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, log_expit

from analytics.stats.arrays import Floats, sum_by
from analytics.stats.bradley_terry import Fit, penalty
from analytics.stats.means import Means, weighted
from analytics.stats.votes import Votes
from juryroom.core.messages import Message

MAX_ITERATIONS = 40
TOLERANCE = 1e-8
CONFOUNDED = Message("It cannot be told apart from the systems' own strengths.")
SEPARATED = Message("Together with the systems it explains the votes perfectly, so it has no finite estimate.")


class NoFit(Exception):
    """The term cannot be estimated. The message says why."""


@dataclass(frozen=True)
class Adjusted:
    """A fit of the strengths together with the effect of one more term."""

    fit: Fit
    term: Floats  # For each vote, in the left output's favour.
    effect: float
    covariance: Floats  # Of the strengths and, last, the effect.
    residuals: Floats

    def effect_with_error(self, votes: Votes) -> Means:
        """Returns the effect with its clustered standard error."""
        weights = self.covariance[-1]
        influence = self.residuals * (weights[votes.left] - weights[votes.right] + weights[-1] * self.term)
        means = votes.clusters.with_error(np.array([self.effect]), weighted(influence, votes.weight), (-np.inf, np.inf))
        # As for strengths: where every cluster says the same, each case counts as one vote.
        fallback = np.sqrt(weights[-1] * len(influence) / means.cases)
        return replace(means, error=np.where(means.error > 1e-5 * np.sqrt(weights[-1]), means.error, fallback))


def length_term(left: Floats, right: Floats) -> Floats:
    """Scales the gap in length to between −1 and 1, so that no very long output dominates. Twice as long is ⅓."""
    return (left - right) / np.where(left + right > 0, left + right, 1)


def fit_with_term(votes: Votes, wins: Floats, plain: Fit, term: Floats) -> Adjusted:
    """Fits the strengths and the term's effect by Newton's method, from the plain fit and with its penalty, if any."""
    size = len(wins)
    games = weighted(np.ones_like(term), votes.weight)
    pair, score, z = votes.left * size + votes.right, weighted(votes.score, votes.weight), term
    if np.ptp(term) == 0:  # The same for every vote, so counts will do.
        score, games = sum_by(pair, score, size * size), sum_by(pair, games, size * size)
        pair, z = np.arange(size * size), np.full(size * size, term[0])
    added = penalty(wins, plain.tiers).ravel()
    if len(tied := np.flatnonzero(added)):
        pair, z = np.r_[pair, tied], np.r_[z, 0 * tied]
        score, games = np.r_[score, added[tied]], np.r_[games, added[tied]]

    def logits(params: Floats) -> Floats:
        return np.subtract.outer(params[:-1], params[:-1]).ravel()[pair] + params[-1] * z

    def likelihood(params: Floats) -> float:
        margin = logits(params)
        return float(games @ log_expit(margin) - (games - score) @ margin)

    def by_pair(values: Floats) -> Floats:
        return sum_by(pair, values, size * size).reshape(size, size)

    def by_system(values: Floats) -> Floats:
        sums = by_pair(values)
        return sums.sum(axis=1) - sums.sum(axis=0)

    params, centring = np.r_[plain.strengths, 0.0], np.pad(np.full((size, size), 1 / size), (0, 1))
    for iteration in range(MAX_ITERATIONS):
        chances = expit(logits(params))
        residuals, weights = score - games * chances, games * chances * (1 - chances)
        by_pairs, across = by_pair(weights), by_system(weights * z)
        linked = by_pairs + by_pairs.T
        information = np.block([[np.diag(linked.sum(axis=1)) - linked, across[:, None]], [across, weights @ z**2]])
        unexplained = information[-1, -1] - across @ np.linalg.lstsq((information + centring)[:-1, :-1], across)[0]
        if unexplained <= 1e-9 * (games @ z**2) or np.abs(params).max() > 100:
            raise NoFit(SEPARATED if iteration else CONFOUNDED)
        step = np.linalg.lstsq(information + centring, np.r_[by_system(residuals), residuals @ z])[0]
        if np.abs(step).max() < TOLERANCE:
            params, covariance = params + step, np.linalg.inv(information + centring) - centring
            strengths = params[:-1] - params[:-1].mean()
            fitted = expit(strengths[votes.left] - strengths[votes.right] + params[-1] * term)
            fit = Fit(strengths, covariance[:-1, :-1], plain.tiers, converged=True)
            return Adjusted(fit, term, float(params[-1]), covariance, votes.score - fitted)
        while np.abs(step).max() > 0.5 and likelihood(params + step) < likelihood(params):
            step /= 2
        params = params + step
    raise NoFit(SEPARATED)
