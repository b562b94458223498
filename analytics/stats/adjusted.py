"""Bradley-Terry with one more term: the worth of standing first, or of being the longer output."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, log_expit

from analytics.stats.arrays import Floats, summed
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
    fit: Fit
    term: Floats  # For each vote, in the left output's favour.
    effect: float
    covariance: Floats  # Of the strengths and, last, the effect.
    residuals: Floats

    def effect_with_error(self, votes: Votes) -> Means:
        weights = self.covariance[-1]
        influence = self.residuals * (weights[votes.left] - weights[votes.right] + weights[-1] * self.term)
        means = votes.clusters.around(np.array([self.effect]), weighted(influence, votes.weight), (-np.inf, np.inf))
        # As for strengths: where every cluster says the same, each case counts as one vote.
        fallback = np.sqrt(weights[-1] * len(influence) / means.cases)
        return replace(means, error=np.where(means.error > 1e-5 * np.sqrt(weights[-1]), means.error, fallback))


def length_term(left: Floats, right: Floats) -> Floats:
    """Scales the gap in length to between −1 and 1, so that no very long output dominates. Twice as long is ⅓."""
    return (left - right) / np.where(left + right > 0, left + right, 1)


def adjusted_for(votes: Votes, wins: Floats, plain: Fit, term: Floats) -> Adjusted:
    """Fits by Newton's method, from the plain fit and with its penalty, if it has one."""
    size = len(wins)
    games = weighted(np.ones_like(term), votes.weight)
    pair, score, z = votes.left * size + votes.right, weighted(votes.score, votes.weight), term
    if np.ptp(term) == 0:  # The same for every vote, so counts will do.
        score, games = summed(pair, score, size * size), summed(pair, games, size * size)
        pair, z = np.arange(size * size), np.full(size * size, term[0])
    added = penalty(wins, plain.tiers).ravel()
    if len(tied := np.flatnonzero(added)):
        pair, score, games, z = (
            np.r_[pair, tied],
            np.r_[score, added[tied]],
            np.r_[games, added[tied]],
            np.r_[z, 0 * tied],
        )

    def logits(at: Floats) -> Floats:
        return np.subtract.outer(at[:-1], at[:-1]).ravel()[pair] + at[-1] * z

    def likelihood(at: Floats) -> float:
        margin = logits(at)
        return float(games @ log_expit(margin) - (games - score) @ margin)

    def by_pair(values: Floats) -> Floats:
        return summed(pair, values, size * size).reshape(size, size)

    def by_system(values: Floats) -> Floats:
        return (sums := by_pair(values)).sum(axis=1) - sums.sum(axis=0)

    at, centring = np.r_[plain.strengths, 0.0], np.pad(np.full((size, size), 1 / size), (0, 1))
    for iteration in range(MAX_ITERATIONS):
        chances = expit(logits(at))
        residuals, weights = score - games * chances, games * chances * (1 - chances)
        linked, across = (sums := by_pair(weights)) + sums.T, by_system(weights * z)
        information = np.block([[np.diag(linked.sum(axis=1)) - linked, across[:, None]], [across, weights @ z**2]])
        unexplained = information[-1, -1] - across @ np.linalg.lstsq((information + centring)[:-1, :-1], across)[0]
        if unexplained <= 1e-9 * (games @ z**2) or np.abs(at).max() > 100:
            raise NoFit(SEPARATED if iteration else CONFOUNDED)
        step = np.linalg.lstsq(information + centring, np.r_[by_system(residuals), residuals @ z])[0]
        if np.abs(step).max() < TOLERANCE:
            at, covariance = at + step, np.linalg.inv(information + centring) - centring
            strengths = at[:-1] - at[:-1].mean()
            fitted = expit(strengths[votes.left] - strengths[votes.right] + at[-1] * term)
            fit = Fit(strengths, covariance[:-1, :-1], plain.tiers, converged=True)
            return Adjusted(fit, term, float(at[-1]), covariance, votes.score - fitted)
        while np.abs(step).max() > 0.5 and likelihood(at + step) < likelihood(at):
            step /= 2
        at = at + step
    raise NoFit(SEPARATED)
