"""Comparing systems, and raters, on a scale."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from analytics.stats import confidence
from analytics.stats.codes import count_of, per_group, renumbered, sorted_order, summed
from analytics.stats.estimate import Codes, Floats, Mask, holm, ratio
from analytics.stats.labels import Labels
from analytics.stats.means import Clusters, Means, footing, weighted

ALL_PAIRS_UP_TO = 30
NEIGHBOURS = 3


@dataclass(frozen=True)
class Scores:
    system: Codes
    case: Codes
    rater: Codes
    level: Codes  # Rises with the value.
    value: Floats
    cluster: Codes | None = None  # If it is larger than the case.
    weight: Floats | None = None  # Of each score's case, in a stratified sample.

    @property
    def independent(self) -> Codes:
        return self.case if self.cluster is None else self.cluster


@dataclass(frozen=True)
class Comparison:
    systems: tuple[int, int]
    paired: bool
    difference: Means  # The first's mean score minus the second's.
    above: Means  # The chance that a score of the first is above one of the second, a tie counting half.


def system_means(scores: Scores, limits: tuple[float, float]) -> Means:
    """Each case counts once, however many raters scored it."""
    systems, unit = count_of(scores.system), renumbered(scores.system, scores.case)
    weights = weighted(1 / np.bincount(unit)[unit], scores.weight)
    weights /= np.bincount(scores.system, weights)[scores.system]
    scored = np.bincount(scores.system) > 0
    means = np.where(scored, np.bincount(scores.system, weights * scores.value), np.nan)
    clusters = Clusters(scores.independent, scores.rater, scores.system, systems, scores.weight)
    return clusters.around(means, weights * (scores.value - means[scores.system]), limits)


def comparisons(scores: Scores, best_first: list[int], span: float) -> list[Comparison]:
    """Every pair or, among many systems, the leader with each, and each with those just below it."""
    rows_of = np.split(sorted_order(scores.system), np.cumsum(np.bincount(scores.system))[:-1])
    reach = len(best_first) if len(best_first) <= ALL_PAIRS_UP_TO else NEIGHBOURS
    return [
        compare(scores, rows_of[a], rows_of[b], span)
        for place, a in enumerate(best_first)
        for b in best_first[place + 1 :][: reach if place else None]
    ]


def beats(found: list[Comparison], systems: int, measure: Callable[[Comparison], Means], even: float) -> Mask:
    """Row beats column. It allows for all pairs, compared or not, as the data chose which were."""

    def decided_at(alpha: float) -> Mask:
        decided = np.zeros((systems, systems), dtype=bool)
        for one in found:
            (a, b), (low, high) = one.systems, measure(one).bounds(alpha)
            decided[a, b], decided[b, a] = low[0] > even, high[0] < even
        return decided

    return holm(decided_at, systems * (systems - 1) // 2, confidence.alpha())


def severity(labels: Labels, values: Floats) -> Means:
    """How far below the unit's other raters each rater scores."""
    shared = labels.shared
    own = values[shared.label]
    others = ratio(np.bincount(shared.unit, own)[shared.unit] - own, shared.sizes[shared.unit] - 1)
    span = float(np.ptp(values))
    return Clusters(shared.case, None, shared.rater, count_of(labels.rater)).means(others - own, (-span, span))


def compare(scores: Scores, first: Codes, second: Codes, span: float) -> Comparison:
    """On the cases that both were scored on, if those are at least half of the smaller system's. Else on all."""
    systems, rows = (int(scores.system[first[0]]), int(scores.system[second[0]])), np.r_[first, second]
    case, side = renumbered(scores.case[rows]), (np.arange(len(rows)) >= len(first)).astype(np.int64)
    sizes = np.bincount(case * 2 + side, minlength=2 * count_of(case)).reshape(-1, 2)
    both = (sizes[:, 0] > 0) & (sizes[:, 1] > 0)
    paired = bool(2 * both.sum() >= np.count_nonzero(sizes, axis=0).min())
    if paired:
        rows, case, side = rows[both[case]], case[both[case]], side[both[case]]
    weight, cluster = None if scores.weight is None else scores.weight[rows], renumbered(scores.independent[rows])
    weights = weighted(1 / sizes[case, side], weight)
    weights /= np.bincount(side, weights)[side]
    clusters, values = Clusters(cluster, scores.rater[rows], weight=weight), scores.value[rows]

    means = summed(side, weights * values)
    difference = clusters.around(
        means[:1] - means[1:], weights * (values - means[side]) * (1 - 2 * side), (-span, span)
    )

    stratum = renumbered(case) if paired else np.zeros_like(case)
    placed = _placements(stratum, side, scores.level[rows], weights)
    within = (np.bincount(stratum, weights * placed) / np.bincount(stratum, weights))[stratum]
    above = float(weights @ placed) / 2
    # Both systems' rows carry a case's own departure from the whole, so each takes half of it.
    influence = weights * (placed - within + (within - above) / 2)
    chance = clusters.around(np.array([above]), influence, (0, 1))

    fewest = footing(side, cluster, scores.rater[rows], *clusters.overall).fewest(by_rater=clusters.by_rater[0]).min()
    return Comparison(systems, paired, difference.resting_on(fewest), chance.resting_on(fewest))


def _placements(stratum: Codes, side: Codes, level: Codes, weights: Floats) -> Floats:
    """For each score, how often the first system is ahead when it meets the other system's scores in its stratum."""
    cell = renumbered(stratum, level)
    mass = np.bincount(cell * 2 + side, weights, 2 * count_of(cell)).reshape(-1, 2)
    totals = np.bincount(stratum * 2 + side, weights).reshape(-1, 2)
    own_stratum = per_group(cell, stratum)
    below = (np.cumsum(mass, axis=0) - mass / 2 - (np.cumsum(totals, axis=0) - totals)[own_stratum]) / totals[
        own_stratum
    ]
    return np.clip(np.where(side == 0, below[cell, 1], 1 - below[cell, 0]), 0, 1)
