"""Whether a judge's errors are a steady shift or noise, and what a mapping of its labels would mend."""

import zlib
from dataclasses import replace

import numpy as np

from analytics.results.calibration.agreement import distance_of
from analytics.results.calibration.panel import Judge, Panel
from analytics.results.criterion.agreement import MOST_LABELS_LISTED
from analytics.results.criterion.pairwise import MIRROR
from analytics.results.types.base import Estimate, Text
from analytics.results.types.calibration import ErrorKind, JudgeErrors, LabelMapping, MappingRule
from analytics.stats import confidence
from analytics.stats.arrays import Codes, Floats, Mask, sum_by
from analytics.stats.paired import Paired, kappa_change, paired_kappa
from juryroom.core.messages import Message, in_english

FEWEST_UNITS = 15  # On each side of the split.
MOSTLY = 0.5


def describe_errors(panel: Panel, judge: Judge, units: Mask, mapping: LabelMapping | None) -> JudgeErrors | None:
    """Says whether the judge's errors are mostly a steady shift, or noise. A judge that gives scores has None."""
    if judge.labels is None or panel.categories > MOST_LABELS_LISTED:
        return None
    pairs = panel.labels_paired(judge.labels, panel.human_labels, units)
    if not pairs.units:
        return None
    shift, lean, share = _shift_in_points(panel, pairs) if panel.is_ordered else _shift_in_labels(panel, pairs)
    is_mended = mapping and mapping.change and (mapping.change.low or 0) > 0
    kind: ErrorKind
    if (pairs.a == pairs.b).all():
        kind, sentence = "none", Message("It agrees with every human judgment.")
    elif shift.low is None or shift.high is None or shift.low <= 0 <= shift.high:
        kind, sentence = "noise", Message("Its errors look like noise, which no mapping of its labels would mend.")
    elif share >= MOSTLY or is_mended:
        kind, sentence = "shift", Message("Much of its error is a steady shift: {lean}", lean=lean)
    else:
        kind = "shift_and_noise"
        sentence = Message("Most of its error is noise, with a steady shift on top: {lean}", lean=lean)
    return JudgeErrors(kind=kind, sentence=sentence, shift=shift, share_from_shift=share)


def _shift_in_points(panel: Panel, pairs: Paired) -> tuple[Estimate, Message, float]:
    """Returns the shift on an ordered scale, the same in words, and its share of the error."""
    assert panel.values is not None
    error, span = panel.values[pairs.a] - panel.values[pairs.b], float(np.ptp(panel.values))
    shift = pairs.mean(error, (-span, span), "Its label less people's")
    value, size = shift.value or 0, float(np.average(np.abs(error), weights=pairs.weight))
    if value > 0:
        lean = Message("it scores {gap:.2f} higher than people.", gap=value)
    else:
        lean = Message("it scores {gap:.2f} lower than people.", gap=abs(value))
    return Estimate.of(shift), lean, abs(value) / size if size else 0


def _shift_in_labels(panel: Panel, pairs: Paired) -> tuple[Estimate, Message, float]:
    """Returns the same for the label whose share differs most, with an interval that allows for that choice."""
    judges, peoples = (sum_by(side, pairs.weight, panel.categories) / pairs.weight.sum() for side in (pairs.a, pairs.b))
    label = int(np.lexsort((judges - peoples, np.abs(judges - peoples).round(9)))[-1])
    name: Text = f"“{panel.scale.labels[label]}”"
    meant = [label]
    if panel.compares and abs(judges[2:].sum() - peoples[2:].sum()) >= abs(judges[label] - peoples[label]):
        name, meant = (Message("a tie"), [2, 3]) if label > 1 else (Message("a side"), [0, 1])
    gaps = np.isin(pairs.a, meant).astype(np.float64) - np.isin(pairs.b, meant)
    method = f"Its share of {in_english(name)} less people's"
    with confidence.using(level=1 - confidence.alpha() / max(panel.categories - 1, 1)):
        shift = pairs.mean(gaps, (-1, 1), method)
    wrong = float(np.average(pairs.a != pairs.b, weights=pairs.weight))
    lean = Message(
        "it chooses {answer} {own:.0%} of the time, and people {theirs:.0%}.",
        answer=name,
        own=judges[meant].sum(),
        theirs=peoples[meant].sum(),
    )
    return Estimate.of(shift), lean, float(np.abs(judges - peoples).sum()) / 2 / wrong if wrong else 0


def fit_mapping(panel: Panel, judge: Judge, units: Mask, weights: str) -> LabelMapping | None:
    """Fits a mapping from the judge's answers to people's labels on half of the cases, and tests it on the rest."""
    if panel.categories > MOST_LABELS_LISTED:
        return None
    # A hash of a case's name picks its half.
    to_fit = np.array([zlib.crc32(name.encode()) >> 7 & 1 for name in panel.cluster_names], dtype=bool)[panel.case]
    answers = judge.labels or panel.numbers(judge)
    fit, test = (panel.labels_paired(answers, panel.human_labels, units & half) for half in (to_fit, ~to_fit))
    in_order = panel.values is not None and len(set(panel.values)) == panel.categories
    if min(fit.units, test.units) < FEWEST_UNITS or (judge.labels is None and not in_order):
        return None
    used = np.unique(np.r_[fit.a, test.a])
    by_rank = panel.is_ordered or judge.labels is None
    becomes = _map_by_rank(panel, fit, used) if by_rank else _map_to_likeliest(panel, fit, used)
    mapped, distance = replace(test, a=becomes[np.searchsorted(used, test.a)]), distance_of(panel, weights)
    before = change = None
    rules: list[tuple[Text, int]]
    if judge.labels:
        before = Estimate.of(paired_kappa(test, distance, "Kappa on the test cases, as it is"))
        change = Estimate.of(kappa_change(test, mapped, distance, "Change in kappa on the test cases"))
        rules = [(panel.scale.labels[old], new) for old, new in zip(used, becomes, strict=True) if old != new]
    else:
        rules = [(_describe_range(used[becomes == new]), new) for new in dict.fromkeys(becomes.tolist())]
    return LabelMapping(
        rules=[MappingRule(said=old, becomes=panel.scale.labels[new]) for old, new in rules],
        fitted_on=fit.units,
        tested_on=test.units,
        before=before,
        after=Estimate.of(paired_kappa(mapped, distance, "Kappa on the test cases, after the mapping")),
        change=change,
    )


def _describe_range(scores: Floats) -> Text:
    low, high = f"{scores[0]:.4g}", f"{scores[-1]:.4g}"
    return low if low == high else Message("{low} to {high}", low=low, high=high)


def _map_by_rank(panel: Panel, fit: Paired, answers: Codes | Floats) -> Codes:
    """Maps each answer to the label that stands at the same percentile among people's."""
    assert panel.values is not None
    judges = sum_by(np.searchsorted(answers, fit.a), fit.weight, len(answers))
    rising = np.argsort(panel.values)
    peoples = np.cumsum(sum_by(fit.b, fit.weight, panel.categories)[rising])
    middle = np.clip(np.cumsum(judges) - judges / 2, 1e-6, peoples[-1] - 1e-6)
    return rising[np.searchsorted(peoples, middle)]


def _map_to_likeliest(panel: Panel, fit: Paired, answers: Codes) -> Codes:
    """Maps each answer to the label that people most often gave with it."""
    counts = fit.confusion(panel.categories) + 1e-6 * np.eye(panel.categories)
    if panel.compares:  # A tie cannot become a side, as it names none.
        counts[np.ix_(np.arange(4) == MIRROR, np.arange(4) != MIRROR)] = 0
    return counts.argmax(axis=1)[answers]
