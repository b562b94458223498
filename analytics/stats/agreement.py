"""Agreement among any number of raters: raw, Fleiss' kappa, Gwet's AC1 and Krippendorff's alpha."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from analytics.stats.arrays import Codes, Floats, code_count, ratio, renumber
from analytics.stats.estimate import Estimate, undefined
from analytics.stats.jackknife import NO_OVERLAP, jackknife, jackknife_share
from analytics.stats.labels import Labels, row_sums
from juryroom.core.messages import Message

LEVELS = ("nominal", "ordinal", "interval", "ratio")
MOST_RATIO_VALUES = 2000
ALPHAS = {
    "nominal": Message("Krippendorff's alpha, nominal"),
    "ordinal": Message("Krippendorff's alpha, ordinal"),
    "interval": Message("Krippendorff's alpha, interval"),
    "ratio": Message("Krippendorff's alpha, ratio"),
}


def unit_agreement(labels: Labels) -> Floats:
    """Returns the share of pairs of raters who agree on each unit. NaN where there is no pair."""
    return ratio(row_sums(labels.counts, 2) - labels.sizes, labels.sizes * (labels.sizes - 1))


def agreement_with_others(labels: Labels) -> Floats:
    """Returns, for each row, the share of the unit's other raters who said the same."""
    cell = renumber(labels.unit, labels.label)
    return ratio(np.bincount(cell)[cell] - 1, labels.sizes[labels.unit] - 1)


def confusion(labels: Labels) -> Codes:
    """Returns how often one rater said the row where another said the column. Each two count both ways round."""
    counts = labels.counts
    pairs = (counts.T @ counts).toarray() - np.diag(counts.sum(axis=0))
    return pairs.round().astype(np.int64)


def raw_agreement(labels: Labels) -> Estimate:
    observed = _observed_agreement(labels.shared, labels.shared.case_of_unit)
    return jackknife_share(Message("Raw agreement"), observed[0], observed[1:], labels.basis)


def fleiss_kappa(labels: Labels) -> Estimate:
    is_balanced = np.ptp(labels.sizes[labels.sizes > 0].tolist() or [0]) == 0
    name = Message("Fleiss' kappa") if is_balanced else Message("Fleiss' kappa (Gwet's form)")
    return _correct_for_chance(labels, name, lambda alike: alike)


def gwet_ac1(labels: Labels) -> Estimate:
    others = labels.categories - 1
    return _correct_for_chance(
        labels,
        Message("Gwet's AC1 on {count} categories", count=labels.categories),
        lambda alike: ratio(1 - alike, others),
        rests_on_rare_labels=False,
    )


def _observed_agreement(labels: Labels, case_of_unit: Codes) -> Floats:
    """Returns the raw agreement: first on all cases, then without each."""
    shares = unit_agreement(labels)
    shared, cases = ~np.isnan(shares), code_count(case_of_unit)
    sums, units = (np.r_[0, np.bincount(case_of_unit[shared], weights, cases)] for weights in (shares[shared], None))
    return ratio(sums.sum() - sums, units.sum() - units)


def _correct_for_chance(
    labels: Labels, name: Message, chance_from: Callable[[Floats], Floats], *, rests_on_rare_labels: bool = True
) -> Estimate:
    """Corrects agreement for chance. By Gwet's convention, label shares are the mean of every unit's own shares."""
    if not labels.basis.units:
        return undefined(NO_OVERLAP, 0, labels.named(name))
    case, case_of_unit = renumber(labels.case), np.zeros(len(labels.sizes), dtype=np.int64)
    case_of_unit[labels.unit] = case
    by_case = labels.both_ways(labels.tally(case, code_count(case), 1 / labels.sizes[labels.unit]))
    total, units = by_case.sum(axis=0), np.r_[0, row_sums(by_case)]
    squares = total @ total - np.r_[0, 2 * (by_case @ total) - row_sums(by_case, 2)]
    chance = chance_from(ratio(squares, (units.sum() - units) ** 2, least=1e-9))
    values = ratio(_observed_agreement(labels, case_of_unit) - chance, 1 - chance, least=1e-12)
    return jackknife(labels.named(name), values[0], values[1:], labels.basis, rests_on_rare_labels=rests_on_rare_labels)


@dataclass(frozen=True)
class _Distance:
    within: Callable[[sparse.csr_array], Floats]  # Summed over all pairs of answers within each row of counts.
    to: Callable[[Floats], Floats]  # Summed from each label to all the answers counted.


def alpha(labels: Labels, level: str = "nominal", values: Floats | None = None) -> Estimate:
    """Returns Krippendorff's alpha. The interval and ratio levels need the labels' `values`, in rising order."""
    name, shared = labels.named(ALPHAS[level]), labels.shared
    if not labels.basis.units:
        return undefined(NO_OVERLAP, 0, name)
    if level == "ratio" and values is not None and (values[0] < 0 or len(values) > MOST_RATIO_VALUES):
        reason = Message(
            "It needs values of 0 or more, and at most {most_ratio_values:,} different ones.",
            most_ratio_values=MOST_RATIO_VALUES,
        )
        return undefined(reason, labels.basis.units, name)
    cases, copies = labels.basis.cases, 1 if labels.mirror is None else 2
    by_case = shared.counts if np.array_equal(shared.case, shared.unit) else shared.tally(shared.case, cases)
    by_case = shared.both_ways(by_case)
    total = by_case.sum(axis=0)
    distance = _distance(level, np.arange(float(labels.categories)) if values is None else values, total)

    seen = np.r_[0, np.bincount(shared.case_of_unit, distance.within(shared.counts) / (shared.sizes - 1), cases)]
    answers, to_all = np.r_[0, np.bincount(shared.case, minlength=cases)], distance.to(total)
    expected = total @ to_all - np.r_[0, 2 * (by_case @ to_all) - distance.within(by_case)]
    pairs = answers.sum() - answers - 1 / copies
    alphas = 1 - ratio(pairs * (seen.sum() - seen), expected, least=1e-12 * expected[0])
    return jackknife(name, alphas[0] if np.count_nonzero(total) > 1 else np.nan, alphas[1:], labels.basis)


def _distance(level: str, values: Floats, total: Floats) -> _Distance:
    """Returns the distance between labels at this level. `total` counts the answers with each label."""
    if level == "nominal":
        return _Distance(lambda rows: row_sums(rows) ** 2 - row_sums(rows, 2), lambda counts: counts.sum() - counts)
    if level == "ratio":
        table = np.nan_to_num(ratio(np.subtract.outer(values, values), np.add.outer(values, values))) ** 2

        def within(rows: sparse.csr_array) -> Floats:
            parts = (rows[start : start + 2000] for start in range(0, rows.shape[0], 2000))
            return np.concatenate([part.multiply(part @ table).sum(axis=1) for part in parts])

        return _Distance(within, lambda counts: table @ counts)
    # The ordinal distance is the interval one between mid-ranks. The jackknife holds those fixed.
    x = np.cumsum(total) - total / 2 if level == "ordinal" else values
    x = x - x @ total / total.sum()
    return _Distance(
        lambda rows: 2 * (row_sums(rows) * (rows @ x**2) - (rows @ x) ** 2),
        lambda counts: counts.sum() * x**2 - 2 * x * (counts @ x) + counts @ x**2,
    )
