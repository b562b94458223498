"""How far two sources agree on units, by every measure that their answers allow."""

from typing import Any

import numpy as np

from analytics.results.calibration.panel import Panel, Source
from analytics.results.criterion.agreement import MOST_LABELS_LISTED, TOO_MANY_LABELS
from analytics.stats import correlation, kappa
from analytics.stats.codes import summed
from analytics.stats.estimate import Estimate, Floats, Mask, ratio, undefined
from analytics.stats.jackknife import jackknifed_share
from analytics.stats.labels import MOST_CATEGORIES
from analytics.stats.paired import NOTHING_SHARED, Paired, Said, kappa_of
from juryroom.core.wording import say

KAPPAS = {"none": "kappa", "linear": "weighted_kappa_linear", "quadratic": "weighted_kappa_quadratic"}
GIVES_SCORES = say("It gives scores, and not people's labels.")
NO_ORDER = say("The answers have no order.")
NO_TWO_PEOPLE = say("No such unit has answers from two people.")


def distance_of(panel: Panel, weights: str) -> Floats:
    return kappa.distances(panel.categories, None if weights == "none" else weights, panel.values)


def with_people(panel: Panel, source: Source, units: Mask) -> dict[str, Any]:
    """Its label meets each raw judgment on the unit."""
    labels = _met(panel, source.labels, panel.said, units)
    numbers = panel.numbers_paired(panel.numbers(source), panel.numbers(None), units)
    return _measures(panel, labels, numbers, "against each raw human judgment")


def among_people(panel: Panel, units: Mask) -> dict[str, Any]:
    labels, numbers = (
        panel.labels_paired(panel.said, None, units),
        panel.numbers_paired(panel.numbers(None), None, units),
    )
    found = _measures(panel, labels, numbers, "of each person with the others")
    return {name: one | {"undefined": NO_TWO_PEOPLE} if not labels.units else one for name, one in found.items()}


def between(panel: Panel, a: Source, b: Source) -> dict[str, Any]:
    everywhere = np.ones(panel.units, dtype=bool)
    labels = _met(panel, a.labels, b.labels, everywhere)
    numbers = panel.numbers_paired(panel.numbers(a), panel.numbers(b), everywhere)
    return _measures(panel, labels, numbers, "between the two")


def with_majority(panel: Panel, source: Source, units: Mask) -> dict[str, Any]:
    """On the units where one answer of people's is the most common."""
    modes = panel.said.modes()
    labels = _met(panel, source.labels, modes.where(modes.weight == 1), units)
    return {
        name: one.as_json() for name, one in _of_labels(panel, labels, "against people's most common answer").items()
    }


def confusion_of(panel: Panel, source: Source, units: Mask) -> dict[str, Any] | None:
    """How many human judgments gave the column where it gave the row."""
    if source.labels is None or panel.categories > MOST_LABELS_LISTED:
        return None
    counts = panel.labels_paired(source.labels, panel.said, units).confusion(panel.categories)
    return {"labels": panel.scale.labels, "counts": counts.round(6).tolist()} if counts.any() else None


def _met(panel: Panel, a: Said | None, b: Said | None, units: Mask) -> Paired | None:
    return panel.labels_paired(a, b, units) if a and b else None


def _measures(panel: Panel, labels: Paired | None, numbers: Paired, how: str) -> dict[str, Any]:
    found = _of_labels(panel, labels, how) | correlation.correlations(numbers)
    if panel.values is None:
        found |= {name: undefined(NO_ORDER, 0, found[name].method) for name in ("spearman", "kendall_tau")}
    return {name: one.as_json() for name, one in found.items()}


def _of_labels(panel: Panel, pairs: Paired | None, how: str) -> dict[str, Estimate]:
    found, lack = {}, GIVES_SCORES if pairs is None else TOO_MANY_LABELS * (panel.categories > MOST_CATEGORIES)
    for weights, key in KAPPAS.items():
        name = f"Cohen's kappa {how}" if weights == "none" else f"Cohen's kappa with {weights} weights {how}"
        reason = lack or NO_ORDER * (weights != "none" and panel.values is None)
        found[key] = (
            undefined(reason, 0, name) if reason or not pairs else kappa_of(pairs, distance_of(panel, weights), name)
        )
    name = f"Raw agreement {how}"
    if pairs is None or not pairs.units:
        return found | {"raw": undefined(lack or NOTHING_SHARED, 0, name)}
    same, total = (summed(pairs.own_cluster, pairs.weight * counts) for counts in (pairs.a == pairs.b, 1))
    without_each = ratio(same.sum() - same, total.sum() - total, least=1e-9)
    return found | {"raw": jackknifed_share(name, same.sum() / total.sum(), without_each, pairs.basis(0.5))}
