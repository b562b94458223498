"""Cohen's kappa, plain or weighted, for each two raters, and its mean."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from analytics.stats.arrays import Codes, Floats, code_count, largest, ratio, rows_by
from analytics.stats.estimate import Estimate, undefined
from analytics.stats.jackknife import NO_OVERLAP, Basis, jackknife
from analytics.stats.labels import Labels
from analytics.stats.means import weighted
from juryroom.core.messages import Message

MOST_RATERS = 1000
MOST_PAIRS = 2000
NAMES = {
    None: Message("Cohen's kappa"),
    "linear": Message("Cohen's kappa with linear weights"),
    "quadratic": Message("Cohen's kappa with quadratic weights"),
}
SAME_THROUGHOUT = Message(
    "On the items that they share, the raters gave one answer throughout, so chance explains it all."
)


@dataclass(frozen=True)
class RaterPairs:
    """The pairs who share the most units, among the busiest raters. The number of all pairs grows with its square."""

    labels: Labels
    pairs: list[tuple[int, int]]
    pairs_left_out: int
    raters_left_out: int

    def shared_rows(self) -> Iterator[tuple[Codes, Codes]]:
        """Yields, for each pair, the one rater's rows and the other's, unit by unit."""
        labels, rows_of = self.labels, rows_by(self.labels.rater)
        row_on_unit = np.full(len(labels.sizes), -1)
        for first, second in self.pairs:
            row_on_unit[labels.unit[rows_of[first]]] = rows_of[first]
            matching = row_on_unit[labels.unit[rows_of[second]]]
            row_on_unit[labels.unit[rows_of[first]]] = -1
            yield matching[matching >= 0], rows_of[second][matching >= 0]


@dataclass(frozen=True)
class Kappas:
    by_pair: list[Estimate]
    mean: Estimate


def rater_pairs(labels: Labels) -> RaterPairs:
    """Chooses the pairs of raters for whom kappa is computed."""
    labels = labels.shared
    answers = np.bincount(labels.rater)
    busiest = largest(answers, MOST_RATERS)
    shape = (len(answers), len(labels.sizes))
    answered = sparse.csr_array((np.ones(len(labels.unit)), (labels.rater, labels.unit)), shape=shape)[busiest]
    shared = sparse.triu(answered @ answered.T, k=1).tocoo()
    kept = np.lexsort((shared.row, shared.col, -shared.data))[:MOST_PAIRS]
    pairs = sorted(zip(busiest[shared.row[kept]].tolist(), busiest[shared.col[kept]].tolist(), strict=True))
    return RaterPairs(labels, pairs, shared.nnz - len(kept), max(0, int(np.count_nonzero(answers)) - MOST_RATERS))


def kappas(pairs: RaterPairs, weights: str | None = None, values: Floats | None = None) -> Kappas:
    """Returns each pair's kappa and their mean. `weights` are linear or quadratic in the labels' `values`."""
    labels = pairs.labels
    name = labels.named(NAMES[weights])
    distance = distances(labels.categories, weights, values)
    by_pair, cases = [], code_count(labels.case)
    # What leaving out each case does to the sum of the kappas, and to their number.
    shift, lost, used = np.zeros(cases), np.zeros(cases), np.zeros(len(labels.sizes), dtype=bool)
    for first, second in pairs.shared_rows():
        shared_cases, case = np.unique(labels.case[first], return_inverse=True)
        kappa, chance = kappa_without_each(
            labels.label[first], labels.label[second], case, distance, mirror=labels.mirror
        )
        by_pair.append(
            jackknife(name, kappa[0], kappa[1:], Basis(len(first), len(shared_cases), chance), SAME_THROUGHOUT)
        )
        if not np.isnan(kappa[0]):
            shift[shared_cases] += np.nan_to_num(kappa[1:]) - kappa[0]
            lost[shared_cases] += np.isnan(kappa[1:])
            used[labels.unit[first]] = True
    defined = [estimate.value for estimate in by_pair if estimate.value is not None]
    if not defined:
        return Kappas(by_pair, undefined(SAME_THROUGHOUT if by_pair else NO_OVERLAP, 0, name))
    mean_name = Message(
        "{name}, mean over {defined:,} of the {pairs:,} pairs of raters listed",
        name=name,
        defined=len(defined),
        pairs=len(by_pair),
    )
    involved = np.unique(labels.case_of_unit[used])
    without_each = ratio(sum(defined) + shift, len(defined) - lost)[involved]
    basis = Basis(int(used.sum()), len(involved), labels.basis.chance)
    return Kappas(by_pair, jackknife(mean_name, float(np.mean(defined)), without_each, basis))


def two_rater_table(pairs: RaterPairs) -> Codes:
    """Counts, for the first pair, how often the one said the row where the other said the column."""
    (first, second), label, size = next(pairs.shared_rows()), pairs.labels.label, pairs.labels.categories
    return np.bincount(label[first] * size + label[second], minlength=size * size).reshape(size, size)


def distances(categories: int, weights: str | None, values: Floats | None) -> Floats:
    """Returns how far apart each two labels are, from 0 to 1. With no weights, all that differ are 1 apart."""
    if not weights or values is None:
        return 1 - np.eye(categories)
    return (np.abs(np.subtract.outer(values, values)) / (np.ptp(values) or 1)) ** (2 if weights == "quadratic" else 1)


def kappa_without_each(
    a: Codes, b: Codes, case: Codes, distance: Floats, *, mirror: Codes | None = None, weight: Floats | None = None
) -> tuple[Floats, float]:
    """Returns kappa on all cases and then without each, and how often the two would differ by chance."""
    rows, size = code_count(case) + 1, len(distance)
    margins = []
    for answers in (a, b):
        by_case = np.bincount((case + 1) * size + answers, weight, rows * size).reshape(rows, size)
        without = by_case.sum(axis=0) - by_case
        margins.append(without if mirror is None else (without + without[:, mirror]) / 2)
    seen, units = np.bincount(case + 1, weighted(distance[a, b], weight)), margins[0].sum(axis=1)
    expected = (margins[0] @ distance * margins[1]).sum(axis=1)
    chance = 1 - float(margins[0][0] @ margins[1][0] / units[0] ** 2)
    return 1 - ratio(units * (seen.sum() - seen), expected, least=1e-9), chance
