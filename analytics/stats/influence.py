"""How much each answer moves a lead, and from that a forecast of whose removal would move it furthest.

All of it is a first-order guess that saves refits. Nothing here is reported until a refit has confirmed it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import expit

from analytics.stats import bradley_terry, confidence
from analytics.stats.arrays import Codes, Floats, Mask, code_count, per_group, renumber, sum_by
from analytics.stats.estimate import t_quantile
from analytics.stats.means import small_sample_factor, two_way, weighted
from analytics.stats.scores import placements
from analytics.stats.votes import Votes

Dimension = Literal["case", "rater"]

DEGREES = np.array([0.5, 0.7, 1, 1.4, 2, 3, 4, 6, 9, 15, 30, 1000])  # Between these, t is interpolated.
USUAL_INFORMATION = 50
DOUBT = 0.15  # How far off a forecast may be, as a share of the interval's reach.
TINY = 1e-12


@dataclass(frozen=True)
class Influence:
    """A lead as a weighted mean: over any rows that are kept, it is the sum of `pull` over the sum of `share`."""

    pull: Floats
    share: Floats  # They add up to 1.
    case: Codes
    rater: Codes

    @cached_property
    def value(self) -> float:
        return float(self.pull.sum())

    @cached_property
    def moments(self) -> dict[Dimension, Floats]:
        """For each case and each rater, a column of the sums from which the lead and its variances follow."""
        cell = renumber(self.case, self.rater)
        pull, share = sum_by(cell, self.pull), sum_by(cell, self.share)
        by_cell = [pull, share, pull**2, pull * share, share**2]

        def summed(codes: Codes) -> Floats:
            owner = per_group(cell, codes)
            pull, share, *squares = (sum_by(owner, column) for column in by_cell)
            return np.array([pull, share, pull**2, pull * share, share**2, *squares])

        return {"case": summed(self.case), "rater": summed(self.rater)}


def on_net_wins(votes: Votes, first: int) -> Influence:
    """Returns the influence on the first system's win rate less its loss rate. The votes are between two systems."""
    share = weighted(np.ones(len(votes.score)), votes.weight)
    share /= share.sum()
    net = (2 * votes.score - 1) * np.where(votes.left == first, 1, -1)
    return Influence(share * net, share, votes.case, votes.rater)


def on_strength(votes: Votes, first: int, second: int) -> Influence:
    """Returns the influence on a difference in Bradley-Terry strength. The votes connect all their systems."""
    fit = bradley_terry.fit(bradley_terry.win_matrix(votes.left, votes.right, votes.score, votes.systems, votes.weight))
    gap = bradley_terry.gaps(fit.strengths)
    lever = bradley_terry.gaps(fit.covariance[first] - fit.covariance[second])[votes.left, votes.right]
    chance = expit(gap)[votes.left, votes.right]
    share = weighted(lever**2 * chance * (1 - chance), votes.weight)
    share /= share.sum()
    pull = weighted(lever * (votes.score - chance), votes.weight) + share * gap[first, second]
    return Influence(pull, share, votes.case, votes.rater)


def on_scores(
    is_second: Mask, values: Floats, case: Codes, rater: Codes, weight: Floats | None, *, by_order: bool
) -> Influence:
    """Returns the influence on a lead in the mean or, if `by_order`, on the chance of the higher score."""
    side = is_second.astype(np.int64)
    sizes = sum_by(2 * case + side, None, 2 * code_count(case)).reshape(-1, 2)
    is_shared = sizes.min(axis=1) > 0
    if paired := is_shared.any():
        rows = is_shared[case]
        side, values, case, rater = side[rows], values[rows], case[rows], rater[rows]
        weight = None if weight is None else weight[rows]
    weights = weighted(1 / sizes[case, side], weight)
    weights /= sum_by(side, weights)[side]
    if by_order:
        stratum = renumber(case) if paired else np.zeros_like(case)
        placed = placements(stratum, side, np.unique(values, return_inverse=True)[1], weights)[0]
        within = (sum_by(stratum, weights * placed) / sum_by(stratum, weights))[stratum]
        return Influence(weights * (placed - within / 2), weights / 2, case, rater)
    means = sum_by(side, weights * values)
    pull = weights * ((values - means[side]) * (1 - 2 * side) + (means[0] - means[1]) / 2)
    return Influence(pull, weights / 2, case, rater)


@dataclass(frozen=True)
class Forecast:
    order: Codes  # The cases or raters, in the order in which to remove them.
    earliest: int  # With fewer removed, a change is unlikely.
    likely: int


@dataclass(frozen=True)
class Crossing:
    """One way for a verdict to change: `end`, which is an end of a lead's interval or the lead, crosses `bar`."""

    influence: Influence
    end: float
    bar: float
    by_rater: bool  # Whether the interval allows for other raters.

    def forecast(self, dimension: Dimension, tie_breaks: Floats) -> Forecast | None:
        """Ranks the cases or the raters, and guesses how many must go. It is None if no number seems to be enough."""
        moments = self.influence.moments[dimension]
        present = np.flatnonzero(moments[1] > TINY)
        if len(present) < 2:
            return None
        total = moments.sum(axis=1, keepdims=True)
        without_each = self._distance(dimension, total - moments[:, present])[0]
        order = present[np.lexsort((tie_breaks[present], without_each.round(10)))]
        distance, doubt = self._distance(dimension, total - moments[:, order[:-1]].cumsum(axis=1))
        possible, likely = np.flatnonzero(distance < doubt), np.flatnonzero(distance < 0)
        if not len(possible):
            return None
        return Forecast(order, int(possible[0]) + 1, int(likely[0] if len(likely) else distance.argmin()) + 1)

    def _distance(self, dimension: Dimension, kept: Floats) -> tuple[Floats, Floats]:
        """Returns, for each column of moments, how far the end still is from the bar, and the doubt about that."""
        everything = self.influence.moments[dimension].sum(axis=1, keepdims=True)
        sums = np.hstack([everything, kept])
        lead = sums[0] / np.maximum(sums[1], TINY)
        reach = self._reach(dimension, sums, lead)
        # The real interval sets the scale, so its corrections and its bound for a running study carry over.
        offset = (self.end - lead[0]) * reach[1:] / reach[0]
        side = np.sign(self.end - self.bar) or -np.sign(lead[0] - self.bar)
        doubt = DOUBT * np.minimum(np.abs(offset), 2 * abs(self.end - lead[0])) if self.end != lead[0] else 0
        return side * (lead[1:] + offset - self.bar), doubt + DOUBT * np.abs(lead[1:] - lead[0]) / 3

    def _reach(self, dimension: Dimension, sums: Floats, lead: Floats) -> Floats:
        """Returns what the interval's width is proportional to, for each column of moments. The first has all rows."""

        def variance(squares: Floats, share: Floats, lead: Floats) -> Floats:
            spread = squares[0] - 2 * lead * squares[1] + lead**2 * squares[2]
            # Unanimous answers have no spread, and yet an interval that widens as they get fewer.
            floor = squares[2] * ((self.end - self.influence.value) ** 2 / 4 + TINY)
            return np.maximum(spread, floor) / np.maximum(share, TINY) ** 2

        def count(squares: Floats, share: Floats) -> Floats:
            return share**2 / np.maximum(squares[2], TINY**2)

        own_count, cell = count(sums[2:5], sums[1]), variance(sums[5:], sums[1], lead)
        own = variance(sums[2:5], sums[1], lead) * small_sample_factor(own_count)
        others = self.influence.moments["rater" if dimension == "case" else "case"].sum(axis=1, keepdims=True)
        other = variance(others[2:5], others[1], lead[:1]) * cell / cell[0]
        other_count = np.minimum(count(others[2:5], others[1]), count(sums[5:], sums[1]))
        if self.by_rater:
            total, clusters = two_way(own, other, cell), np.minimum(own_count, other_count)
        else:
            total, clusters = (own, own_count) if dimension == "case" else (other, other_count)
        log_t = np.log(t_quantile(confidence.for_comparison(confidence.alpha(), USUAL_INFORMATION), DEGREES))
        t = np.exp(np.interp(-1 / np.maximum(clusters - 1, TINY), -1 / DEGREES, log_t, left=30))
        return t * np.sqrt(total)
