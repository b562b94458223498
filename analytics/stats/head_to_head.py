"""What the votes say about each two systems directly, with no model: win, tie and loss rates, and cycles."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components, shortest_path

from analytics.stats import confidence
from analytics.stats.arrays import Codes, Mask, count_of, per_group, renumbered
from analytics.stats.means import Clusters, Means
from analytics.stats.votes import Votes


@dataclass(frozen=True)
class HeadToHead:
    """For each pair that met, from the side of `first`, which has the lower code."""

    first: Codes
    second: Codes
    win: Means
    tie: Means
    loss: Means
    points: Means  # A tie is half a win.


def head_to_head(votes: Votes) -> HeadToHead:
    first, second = np.minimum(votes.left, votes.right), np.maximum(votes.left, votes.right)
    pair, score = renumbered(first, second), np.where(votes.left == first, votes.score, 1 - votes.score)
    clusters = Clusters(votes.case, votes.rater, pair, count_of(pair), votes.weight)
    win, tie, loss, points = map(clusters.rates, (score == 1, score == 0.5, score == 0, score))
    return HeadToHead(per_group(pair, first), per_group(pair, second), win, tie, loss, points)


def clear_wins(met: HeadToHead, systems: int) -> Mask:
    """Marks where row beats column in their own meetings, beyond chance after Bonferroni's correction."""
    low, high = met.points.bounds(confidence.alpha() / max(len(met.first), 1))
    return _as_matrix(met, low > 0.5, high < 0.5, systems)


def cycles(met: HeadToHead, systems: int) -> tuple[list[list[int]], bool]:
    """Returns the shortest cycle in each knot of systems, and whether they are of clear wins or of bare majorities."""
    if clear := _cycles_among(clear_wins(met, systems)):
        return clear, True
    return _cycles_among(_as_matrix(met, met.points.value > 0.5, met.points.value < 0.5, systems)), False


def _as_matrix(met: HeadToHead, first_wins: Mask, second_wins: Mask, systems: int) -> Mask:
    beats = np.zeros((systems, systems), dtype=bool)
    beats[met.first, met.second], beats[met.second, met.first] = first_wins, second_wins
    return beats


def _cycles_among(beats: Mask) -> list[list[int]]:
    knot_of, rings = connected_components(beats, connection="strong")[1], []
    for knot in np.flatnonzero(np.bincount(knot_of) > 1):
        members = np.flatnonzero(knot_of == knot)
        within = np.ascontiguousarray(beats[np.ix_(members, members)])
        steps, previous = shortest_path(within, unweighted=True, return_predecessors=True)
        start, end = np.unravel_index(np.where(within.T, steps, np.inf).argmin(), steps.shape)
        path = [end]
        while path[0] != start:
            path.insert(0, previous[start, path[0]])
        rings.append(members[path].tolist())
    return sorted(rings)
