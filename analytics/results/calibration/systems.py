"""How each source ranks the systems, and how far two rankings agree."""

from typing import Any

import numpy as np
from scipy import stats
from scipy.sparse.csgraph import connected_components

from analytics.results.calibration.panel import Panel, Source
from analytics.stats import bradley_terry, confidence
from analytics.stats.codes import count_of, renumbered, summed
from analytics.stats.correlation import KENDALL, SPEARMAN
from analytics.stats.estimate import Estimate, Floats, ratio, undefined
from analytics.stats.ranking import best_first
from juryroom.core.wording import say

RESAMPLES = 200
MOST_SYSTEMS_RESAMPLED = 100
MOST_GROUPS = 500


def standing_of(panel: Panel, source: Source | None, direction: int) -> Floats:
    """For each system, with higher better and NaN for none. The first row is as it is, and the rest are resamples.

    Resampling gives each group of cases a random weight, the same for every source.
    """
    own = panel.score if source is None else source.score if panel.compares else source.signal
    units = ~np.isnan(own)
    weight = panel.weights(units) * (panel.judged if source is None and panel.compares else 1)
    group, size = (renumbered(panel.cluster) % MOST_GROUPS)[units], len(panel.systems)
    draws = np.ones((1, MOST_GROUPS))
    if 3 <= size <= MOST_SYSTEMS_RESAMPLED + 1 and count_of(renumbered(group)) > 1:
        draws = np.r_[draws, np.random.default_rng(0).exponential(size=(RESAMPLES, MOST_GROUPS))]
    first, second, own, weight = panel.first[units], panel.second[units], own[units], weight[units]

    def resampled(cell: Any, values: Floats, cells: int) -> Floats:
        used, place = np.unique(cell, return_inverse=True)
        by_group = summed(group * len(used) + place, values, MOST_GROUPS * len(used)) if len(draws) > 1 else None
        found = np.zeros((len(draws), cells))
        found[:, used] = summed(place, values) if by_group is None else draws @ by_group.reshape(MOST_GROUPS, -1)
        return found

    if not panel.compares:
        means = (direction or 1) * ratio(resampled(first, weight * own, size), resampled(first, weight, size))
        return np.where(list(map(bool, panel.systems)), means, np.nan)
    wins = resampled(first * size + second, weight * own, size**2)
    wins = (wins + resampled(second * size + first, weight * (1 - own), size**2)).reshape(len(draws), size, size)
    strengths = np.full((len(draws), size), np.nan)
    if units.any():
        part = connected_components(wins[0] > 0, directed=False)[1]
        largest = np.flatnonzero(part == np.bincount(part).argmax())
        strengths[:, largest] = [bradley_terry.fit(one[np.ix_(largest, largest)]).strengths for one in wins]
    return strengths


def order_of(panel: Panel, standing: Floats) -> list[str]:
    return [panel.systems[system] for system in best_first(standing[0]) if not np.isnan(standing[0, system])]


def ranking_agreement(a: Floats, b: Floats) -> dict[str, Any]:
    shared, draws = ~np.isnan(a[0] + b[0]), min(len(a), len(b))
    a, b = (stats.rankdata(own[:draws, shared].round(9), axis=1) for own in (a, b))
    size = int(shared.sum())
    if size < 3 or not (np.ptp(a[0]) and np.ptp(b[0])):
        reason = (
            say("They rank fewer than three systems in common.")
            if size < 3
            else say("One of the two ties every system.")
        )
        found = {"spearman": undefined(reason, size, SPEARMAN), "kendall_tau": undefined(reason, size, KENDALL)}
    else:
        pairs = np.triu_indices(size, 1)
        signs = [np.sign(own[:, pairs[0]] - own[:, pairs[1]]) for own in (a, b)]
        found = {
            "spearman": _estimate(_cosine(a - (size + 1) / 2, b - (size + 1) / 2), size, SPEARMAN),
            "kendall_tau": _estimate(_cosine(*signs), size, KENDALL),
        }
    same_leader = bool(np.array_equal(a[0] == a[0].max(), b[0] == b[0].max())) if size > 1 else None
    return {name: one.as_json() for name, one in found.items()} | {"same_leader": same_leader}


def _cosine(a: Floats, b: Floats) -> Floats:
    return np.nan_to_num(ratio((a * b).sum(axis=1), np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1))))


def _estimate(found: Floats, size: int, name: str) -> Estimate:
    value, name = float(found[0]), f"{name} between the two rankings"
    if len(found) == 1:
        return Estimate(value, None, None, size, name, no_interval=say("There is one case, or over 100 systems."))
    low, high = np.quantile(found[1:], [confidence.alpha() / 2, 1 - confidence.alpha() / 2]).tolist()
    if high - low < 1e-9:
        return Estimate(
            value, None, None, size, name, no_interval=say("Nearly every resample of the cases gives this.")
        )
    method = f"{name}; {confidence.percent()} Bayesian bootstrap over cases"
    return Estimate(value, min(low, value), max(high, value), size, method)
