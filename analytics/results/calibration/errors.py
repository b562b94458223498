"""Whether a judge's errors are a steady shift or noise, and what a mapping of its labels would mend."""

import zlib
from dataclasses import replace
from typing import Any

import numpy as np

from analytics.results.calibration.agreement import distance_of
from analytics.results.calibration.panel import Panel, Source
from analytics.results.criterion.agreement import MOST_LABELS_LISTED
from analytics.results.criterion.pairwise import MIRROR
from analytics.stats import confidence
from analytics.stats.codes import summed
from analytics.stats.estimate import Codes, Estimate, Mask
from analytics.stats.paired import Paired, kappa_change, kappa_of
from analytics.stats.phrases import gettext_noop
from juryroom.core.wording import say

FEWEST_UNITS = 15  # On each side of the split.
MOSTLY = 0.5
KINDS = {
    "none": gettext_noop("It agrees with every human judgment."),
    "noise": gettext_noop("Its errors look like noise, which no mapping of its labels would mend."),
    "shift": gettext_noop("Much of its error is a steady shift: {lean}"),
    "shift_and_noise": gettext_noop("Most of its error is noise, with a steady shift on top: {lean}"),
}


def describe_errors(panel: Panel, source: Source, units: Mask, weights: str) -> dict[str, Any]:
    if panel.categories > MOST_LABELS_LISTED:
        return {"errors": None, "mapping": None}
    mapping = _mapping(panel, source, units, weights)
    pairs = source.labels and panel.labels_paired(source.labels, panel.said, units)
    if not (pairs and pairs.units):
        return {"errors": None, "mapping": mapping}
    shift, lean, share = _by_points(panel, pairs) if panel.is_ordered else _by_labels(panel, pairs)
    mended = bool(mapping and mapping["change"] and (mapping["change"]["low"] or 0) > 0)
    kind = "shift" if share >= MOSTLY or mended else "shift_and_noise"
    if (pairs.a == pairs.b).all():
        kind = "none"
    elif shift.low is None or shift.high is None or shift.low <= 0 <= shift.high:
        kind = "noise"
    sentence = say(KINDS[kind], lean=lean)
    errors = {"kind": kind, "sentence": sentence, "shift": shift.as_json(), "share_from_shift": share}
    return {"errors": errors, "mapping": mapping}


def _by_points(panel: Panel, pairs: Paired) -> tuple[Estimate, str, float]:
    assert panel.values is not None
    error, span = panel.values[pairs.a] - panel.values[pairs.b], float(np.ptp(panel.values))
    shift = pairs.mean(error, (-span, span), "Its label less people's")
    value, size = shift.value or 0, float(np.average(np.abs(error), weights=pairs.weight))
    lean = (
        say("it scores {gap:.2f} higher than people.", gap=value)
        if value > 0
        else say("it scores {gap:.2f} lower than people.", gap=abs(value))
    )
    return shift, lean, abs(value) / size if size else 0


def _by_labels(panel: Panel, pairs: Paired) -> tuple[Estimate, str, float]:
    """The shift is in the label whose share differs most, with an interval that allows for that choice."""
    own, theirs = (summed(side, pairs.weight, panel.categories) / pairs.weight.sum() for side in (pairs.a, pairs.b))
    label = int(np.lexsort((own - theirs, np.abs(own - theirs).round(9)))[-1])
    name = (
        say("a tie")
        if panel.compares and label > 1
        else say("a side")
        if panel.compares
        else f"“{panel.scale.labels[label]}”"
    )
    meant = ((2, 3) if label > 1 else (0, 1)) if panel.compares else (label,)
    if panel.compares and abs(own[2:].sum() - theirs[2:].sum()) < abs(own[label] - theirs[label]):
        name, meant = f"“{panel.scale.labels[label]}”", (label,)
    gaps = np.isin(pairs.a, meant).astype(np.float64) - np.isin(pairs.b, meant)
    method = "Its share of " + name + " less people's"  # An f-string would translate the name.
    with confidence.at_level(1 - confidence.alpha() / max(panel.categories - 1, 1)):
        shift = pairs.mean(gaps, (-1, 1), method)
    wrong = float(np.average(pairs.a != pairs.b, weights=pairs.weight))
    lean = say(
        "it chooses {answer} {own:.0%} of the time, and people {theirs:.0%}.",
        answer=name,
        own=own[[*meant]].sum(),
        theirs=theirs[[*meant]].sum(),
    )
    return shift, lean, float(np.abs(own - theirs).sum()) / 2 / wrong if wrong else 0


def _mapping(panel: Panel, source: Source, units: Mask, weights: str) -> dict[str, Any] | None:
    """Fitted on half of the cases, which a hash of their names picks, and tested on the others."""
    to_fit = np.array([zlib.crc32(name.encode()) >> 7 & 1 for name in panel.cluster_names], dtype=bool)[panel.case]
    said = source.labels or panel.numbers(source)
    fit, test = (panel.labels_paired(said, panel.said, units & half) for half in (to_fit, ~to_fit))
    in_order = panel.values is not None and len(set(panel.values)) == panel.categories
    if min(fit.units, test.units) < FEWEST_UNITS or (source.labels is None and not in_order):
        return None
    given = np.unique(np.r_[fit.a, test.a])
    becomes = (
        _by_rank(panel, fit, given) if panel.is_ordered or source.labels is None else _by_likeliest(panel, fit, given)
    )
    mapped, distance = replace(test, a=becomes[np.searchsorted(given, test.a)]), distance_of(panel, weights)
    before = source.labels and kappa_of(test, distance, "Kappa on the test cases, as it is").as_json()
    change = source.labels and kappa_change(test, mapped, distance, "Change in kappa on the test cases").as_json()
    if source.labels:
        rules = [
            (panel.scale.labels[old], new)
            for old, new in zip(given.tolist(), becomes.tolist(), strict=True)
            if old != new
        ]
    else:
        spans = [(given[becomes == new], new) for new in dict.fromkeys(becomes.tolist())]
        rules = [(_span(f"{own[0]:.4g}", f"{own[-1]:.4g}"), new) for own, new in spans]
    return {
        "rules": [{"said": old, "becomes": panel.scale.labels[new]} for old, new in rules],
        "fitted_on": fit.units,
        "tested_on": test.units,
        "before": before,
        "after": kappa_of(mapped, distance, "Kappa on the test cases, after the mapping").as_json(),
        "change": change,
    }


def _span(low: str, high: str) -> str:
    return low if low == high else say("{low} to {high}", low=low, high=high)


def _by_rank(panel: Panel, fit: Paired, given: Any) -> Codes:
    """Each answer becomes the label that stands at the same percentile among people's."""
    assert panel.values is not None
    own = summed(np.searchsorted(given, fit.a), fit.weight, len(given))
    rising = np.argsort(panel.values)
    theirs = np.cumsum(summed(fit.b, fit.weight, panel.categories)[rising])
    middle = np.clip(np.cumsum(own) - own / 2, 1e-6, theirs[-1] - 1e-6)
    return rising[np.searchsorted(theirs, middle)]


def _by_likeliest(panel: Panel, fit: Paired, given: Codes) -> Codes:
    counts = fit.confusion(panel.categories) + 1e-6 * np.eye(panel.categories)
    if panel.compares:  # A tie cannot become a side, as it names none.
        counts[np.ix_(np.arange(4) == MIRROR, np.arange(4) != MIRROR)] = 0
    return counts.argmax(axis=1)[given]
