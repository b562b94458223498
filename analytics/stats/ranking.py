"""From votes to a ranking: strengths, differences, both intervals, and who beats whom."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse.csgraph import connected_components

from analytics.stats import bradley_terry
from analytics.stats.clustered import Uncertainty, Votes
from analytics.stats.estimate import CONFIDENCE, Codes, Floats, Mask, effective_clusters, renumbered

# With fewer raters than this, by effective count, one of them did nearly all the judging.
MIN_EFFECTIVE_RATERS = 1.5


@dataclass(frozen=True)
class Margins:
    by_rater: bool
    strengths: Floats
    differences: Floats
    beats: Mask


@dataclass(frozen=True)
class RankedGroup:
    """Systems that comparisons connect. Strengths mean nothing across groups."""

    systems: Codes
    fit: bradley_terry.Fit
    wins: Floats
    cases: float  # Effective counts.
    raters: float
    these_raters: Margins
    default: Margins  # For raters like them, or for these raters where there are too few to say more.

    @property
    def order(self) -> Codes:
        """Best first. Rounding keeps equal systems in the order of their codes, whatever the order of the rows."""
        return np.argsort(-self.fit.strengths.round(9), kind="stable")

    @cached_property
    def rank_ranges(self) -> Codes:
        beats = self.default.beats
        return np.c_[1 + beats.sum(axis=0), len(beats) - beats.sum(axis=1)]


def rank(votes: Votes, confidence: float = CONFIDENCE) -> list[RankedGroup]:
    """The group with the most votes comes first."""
    if not len(votes.score):
        return []
    size = int(max(votes.left.max(), votes.right.max())) + 1
    wins = bradley_terry.win_matrix(votes.left, votes.right, votes.score, size)
    group_of = connected_components(wins > 0, directed=False)[1]
    voted_on, votes_in = np.unique(group_of[votes.left], return_counts=True)
    groups = []
    for group in voted_on[np.argsort(-votes_in, kind="stable")]:
        systems, within = np.flatnonzero(group_of == group), votes.where(group_of[votes.left] == group)
        within = replace(
            within, left=np.searchsorted(systems, within.left), right=np.searchsorted(systems, within.right)
        )
        groups.append(_rank_group(systems, wins[np.ix_(systems, systems)], within, 1 - confidence))
    return groups


def _rank_group(systems: Codes, wins: Floats, votes: Votes, alpha: float) -> RankedGroup:
    fit = bradley_terry.fit(wins)

    def margins(by_rater: bool) -> Margins:
        errors = Uncertainty(votes, fit, by_rater=by_rater)
        return Margins(by_rater, errors.strength_margins(alpha), errors.difference_margins(alpha), errors.beats(alpha))

    cases, raters = (effective_clusters(np.bincount(renumbered(codes))) for codes in (votes.case, votes.rater))
    these_raters = margins(by_rater=False)
    default = margins(by_rater=True) if raters >= MIN_EFFECTIVE_RATERS else these_raters
    return RankedGroup(systems, fit, wins, cases, raters, these_raters, default)
