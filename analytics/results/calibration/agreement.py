"""How far a judge agrees with people, or with another judge, by every measure that their answers allow."""

import numpy as np

from analytics.results.calibration.panel import Judge, Panel
from analytics.results.criterion.agreement import MOST_LABELS_LISTED, TOO_MANY_LABELS
from analytics.results.types.base import Estimate
from analytics.results.types.calibration import JudgeConfusion, KappaName, LabelAgreement, SourceAgreement
from analytics.stats import correlation, kappa
from analytics.stats.arrays import Floats, Mask, ratio, sum_by
from analytics.stats.jackknife import jackknife_share
from analytics.stats.labels import MOST_CATEGORIES
from analytics.stats.paired import NOTHING_SHARED, Paired, Responses, paired_kappa
from juryroom.core.messages import Message

KAPPAS: dict[str, KappaName] = {
    "none": "kappa",
    "linear": "weighted_kappa_linear",
    "quadratic": "weighted_kappa_quadratic",
}
GIVES_SCORES = Message("It gives scores, and not people's labels.")
NO_ORDER = Message("The answers have no order.")
NO_TWO_PEOPLE = Message("No such item has answers from two people.")


def distance_of(panel: Panel, weights: str) -> Floats:
    """Returns how far every two labels count as disagreeing, under these weights for kappa."""
    return kappa.distances(panel.categories, None if weights == "none" else weights, panel.values)


def with_people(panel: Panel, judge: Judge, units: Mask) -> SourceAgreement:
    """Measures the judge's label against each raw judgment on the unit."""
    labels = _label_pairs(panel, judge.labels, panel.human_labels, units)
    numbers = panel.numbers_paired(panel.numbers(judge), panel.numbers(None), units)
    return _measures(panel, labels, numbers, "against each raw human judgment")


def among_people(panel: Panel, units: Mask) -> SourceAgreement:
    """Measures each person's answer against the others' on the unit. A judge can hardly do better."""
    labels = panel.labels_paired(panel.human_labels, None, units)
    numbers = panel.numbers_paired(panel.numbers(None), None, units)
    measures = _measures(panel, labels, numbers, "of each person with the others")
    if labels.units:
        return measures
    return SourceAgreement(**{name: estimate.replace(undefined=NO_TWO_PEOPLE) for name, estimate in measures})


def between_judges(panel: Panel, a: Judge, b: Judge) -> SourceAgreement:
    everywhere = np.ones(panel.units, dtype=bool)
    labels = _label_pairs(panel, a.labels, b.labels, everywhere)
    numbers = panel.numbers_paired(panel.numbers(a), panel.numbers(b), everywhere)
    return _measures(panel, labels, numbers, "between the two")


def with_majority(panel: Panel, judge: Judge, units: Mask) -> LabelAgreement:
    """Measures the judge against people's most common answer, on the units that have one."""
    modes = panel.human_labels.modes()
    labels = _label_pairs(panel, judge.labels, modes.where(modes.weight == 1), units)
    return _label_measures(panel, labels, "against people's most common answer")


def confusion_of(panel: Panel, judge: Judge, units: Mask) -> JudgeConfusion | None:
    """Counts which label people gave for each of the judge's, unless there are too many labels or none."""
    if judge.labels is None or panel.categories > MOST_LABELS_LISTED:
        return None
    counts = panel.labels_paired(judge.labels, panel.human_labels, units).confusion(panel.categories)
    return JudgeConfusion(labels=panel.scale.labels, counts=counts.round(6).tolist()) if counts.any() else None


def _label_pairs(panel: Panel, a: Responses | None, b: Responses | None, units: Mask) -> Paired | None:
    """Returns None if either side gives scores and not labels."""
    return panel.labels_paired(a, b, units) if a and b else None


def _measures(panel: Panel, labels: Paired | None, numbers: Paired, how: str) -> SourceAgreement:
    """Computes the kappas and raw agreement of the labels, and the correlations of the numbers."""
    correlations = {
        name: Estimate.lacking(NO_ORDER, estimate.method) if panel.values is None else Estimate.of(estimate)
        for name, estimate in correlation.correlations(numbers).items()
    }
    return SourceAgreement(**vars(_label_measures(panel, labels, how)), **correlations)


def _label_measures(panel: Panel, pairs: Paired | None, how: str) -> LabelAgreement:
    kappas = {name: _kappa(panel, pairs, weights, how) for weights, name in KAPPAS.items()}
    return LabelAgreement(**kappas, raw=_raw_agreement(panel, pairs, how))


def _kappa(panel: Panel, pairs: Paired | None, weights: str, how: str) -> Estimate:
    method = f"Cohen's kappa {how}" if weights == "none" else f"Cohen's kappa with {weights} weights {how}"
    if pairs is None:
        return Estimate.lacking(GIVES_SCORES, method)
    if panel.categories > MOST_CATEGORIES:
        return Estimate.lacking(TOO_MANY_LABELS, method)
    if weights != "none" and panel.values is None:
        return Estimate.lacking(NO_ORDER, method)
    return Estimate.of(paired_kappa(pairs, distance_of(panel, weights), method))


def _raw_agreement(panel: Panel, pairs: Paired | None, how: str) -> Estimate:
    method = f"Raw agreement {how}"
    if pairs is None:
        return Estimate.lacking(GIVES_SCORES, method)
    if not pairs.units:
        return Estimate.lacking(TOO_MANY_LABELS if panel.categories > MOST_CATEGORIES else NOTHING_SHARED, method)
    same, total = (sum_by(pairs.own_cluster, pairs.weight * counts) for counts in (pairs.a == pairs.b, 1))
    without_each = ratio(same.sum() - same, total.sum() - total, least=1e-9)
    return Estimate.of(jackknife_share(method, same.sum() / total.sum(), without_each, pairs.basis(0.5)))
