"""What the votes say about each two systems directly, with no model: win, tie and loss rates, and cycles."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse.csgraph import connected_components, shortest_path

from analytics.stats import confidence
from analytics.stats.arrays import Codes, Floats, Mask, code_count, per_group, renumber
from analytics.stats.means import Clusters, Means
from analytics.stats.votes import Votes


@dataclass(frozen=True)
class HeadToHead:
    """The rates of each pair that met, from the side of `first`, which has the lower code."""

    first: Codes
    second: Codes
    score: Floats  # Of each vote.
    clusters: Clusters

    @cached_property
    def points(self) -> Means:
        """A tie is half a win."""
        return self.clusters.rates(self.score)

    @cached_property
    def win(self) -> Means:
        return self.clusters.rates(self.score == 1)

    @cached_property
    def tie(self) -> Means:
        return self.clusters.rates(self.score == 0.5)

    @cached_property
    def loss(self) -> Means:
        return self.clusters.rates(self.score == 0)


def head_to_head(votes: Votes) -> HeadToHead:
    first, second = np.minimum(votes.left, votes.right), np.maximum(votes.left, votes.right)
    pair, score = renumber(first, second), np.where(votes.left == first, votes.score, 1 - votes.score)
    clusters = Clusters(votes.case, votes.rater, pair, code_count(pair), votes.weight)
    return HeadToHead(per_group(pair, first), per_group(pair, second), score, clusters)


def clear_wins(meetings: HeadToHead, systems: int) -> Mask:
    """Marks where row beats column in their own meetings, beyond chance after Bonferroni's correction."""
    low, high = meetings.points.bounds(confidence.alpha() / max(len(meetings.first), 1))
    return _as_matrix(meetings, low > 0.5, high < 0.5, systems)


def cycles(meetings: HeadToHead, systems: int) -> tuple[list[list[int]], bool]:
    """Returns the shortest cycles of preference, and whether they are of clear wins and not of bare majorities."""
    if clear := _cycles_among(clear_wins(meetings, systems)):
        return clear, True
    return _cycles_among(_as_matrix(meetings, meetings.points.value > 0.5, meetings.points.value < 0.5, systems)), False


def _as_matrix(meetings: HeadToHead, first_wins: Mask, second_wins: Mask, systems: int) -> Mask:
    beats = np.zeros((systems, systems), dtype=bool)
    beats[meetings.first, meetings.second], beats[meetings.second, meetings.first] = first_wins, second_wins
    return beats


def _cycles_among(beats: Mask) -> list[list[int]]:
    """Returns the shortest cycle in each strongly connected component."""
    component_of, shortest = connected_components(beats, connection="strong")[1], []
    for component in np.flatnonzero(np.bincount(component_of) > 1):
        members = np.flatnonzero(component_of == component)
        within = np.ascontiguousarray(beats[np.ix_(members, members)])
        steps, previous = shortest_path(within, unweighted=True, return_predecessors=True)
        start, end = np.unravel_index(np.where(within.T, steps, np.inf).argmin(), steps.shape)
        path = [end]
        while path[0] != start:
            path.insert(0, previous[start, path[0]])
        shortest.append(members[path].tolist())
    return sorted(shortest)
