"""Agreement between raters, with a delete-one-case jackknife. The intervals describe these raters, not new ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from analytics.stats.estimate import CONFIDENCE, Codes, Estimate, Floats, renumbered, t_quantile, undefined, wilson

JACKKNIFE = "jackknife over cases"
SCORE = "score interval over cases"


@dataclass(frozen=True)
class Labels:
    """At most one row per unit and rater. A missing answer has no row."""

    unit: Codes
    case: Codes
    rater: Codes
    label: Codes


@dataclass(frozen=True)
class PairKappas:
    kappas: dict[tuple[int, int], Estimate]
    left_out: int


def raw_agreement(labels: Labels) -> Estimate:
    """The share of pairs of raters who agree on a unit, averaged over the units with two or more answers."""
    name, unit = "Raw agreement", renumbered(labels.unit)
    answers = np.bincount(unit)
    shared = answers >= 2
    if not shared.any():
        return undefined("No unit has answers from two raters.", 0, name)
    cell = renumbered(unit, labels.label)
    agreeing = np.bincount(unit, np.bincount(cell)[cell] - 1)
    case = np.zeros(len(answers), dtype=np.int64)
    case[unit] = labels.case
    shares = agreeing[shared] / (answers[shared] * (answers[shared] - 1))
    # Raw agreement is a kappa whose chance level is fixed. At ½ the interval is kept within 0 and 1.
    kappa = _kappa(case[shared], shares, np.empty((len(shares), 0)), lambda means: np.full(len(means), 0.5), name)
    value, low, high = (None if end is None else (end + 1) / 2 for end in (kappa.value, kappa.low, kappa.high))
    return Estimate(value, low, high, kappa.n, kappa.method, no_interval=kappa.no_interval)


def cohen_kappa(a: Codes, b: Codes, case: Codes, mirror: Codes | None = None) -> Estimate:
    """`mirror` gives each label's meaning with the sides swapped. Each unit then counts in both orientations."""
    categories = int(max(a.max(), b.max())) + 1 if mirror is None else len(mirror)
    as_share = np.eye(categories) if mirror is None else (np.eye(categories) + np.eye(categories)[mirror]) / 2

    def chance(means: Floats) -> Floats:
        return (means[:, :categories] * means[:, categories:]).sum(axis=1)

    name = "Cohen's kappa" if mirror is None else "Cohen's kappa, each unit in both orientations"
    return _kappa(case, (a == b).astype(np.float64), np.hstack([as_share[a], as_share[b]]), chance, name)


def pair_kappas(labels: Labels, mirror: Codes | None, most: int) -> PairKappas:
    """For each two raters who share a unit, or for the `most` pairs who share the most."""
    if not len(labels.unit):
        return PairKappas({}, 0)
    # Each entry is the answer's row, counted from 1 so that none is zero.
    rows = sparse.csr_array((np.arange(1, len(labels.unit) + 1), (labels.rater, labels.unit)))
    rows.sort_indices()
    answered = (rows > 0).astype(np.int64)
    shared = sparse.triu(answered @ answered.T, k=1).tocoo()
    kept = np.lexsort((shared.col, shared.row, -shared.data))[:most]
    kappas = {}
    for first, second in sorted(zip(shared.row[kept].tolist(), shared.col[kept].tolist(), strict=True)):
        one, other = (slice(rows.indptr[rater], rows.indptr[rater + 1]) for rater in (first, second))
        _, mine, theirs = np.intersect1d(
            rows.indices[one], rows.indices[other], assume_unique=True, return_indices=True
        )
        a, b = rows.data[one][mine] - 1, rows.data[other][theirs] - 1
        kappas[first, second] = cohen_kappa(labels.label[a], labels.label[b], labels.case[a], mirror)
    return PairKappas(kappas, shared.nnz - len(kept))


def _kappa(case: Codes, agreement: Floats, shares: Floats, chance: Callable[[Floats], Floats], name: str) -> Estimate:
    """(observed − chance) / (1 − chance), where chance follows from the column means of `shares`."""
    units, case = len(case), renumbered(case)
    cases = int(case.max()) + 1
    by_case = np.zeros((cases, shares.shape[1] + 2))
    np.add.at(by_case, case, np.c_[np.ones(units), agreement, shares])

    def kappas(totals: Floats) -> Floats:
        means = totals[:, 1:] / totals[:, :1]
        expected = chance(means[:, 1:])
        return np.divide(
            means[:, 0] - expected, 1 - expected, out=np.full(len(means), np.nan), where=expected < 1 - 1e-12
        )

    total = by_case.sum(axis=0, keepdims=True)
    value = float(kappas(total)[0])
    if np.isnan(value):
        return undefined("Both raters gave one and the same answer throughout, so chance explains it all.", units, name)
    if cases < 2:
        return Estimate(value, None, None, units, name, no_interval="It rests on one case.")
    without_each = kappas(total - by_case)
    if (np.abs(np.r_[without_each, value]) < 1 - 1e-12).all() and np.ptp(without_each) > 1e-12:
        margin = t_quantile(1 - CONFIDENCE, cases - 1) * np.sqrt((cases - 1) * np.arctanh(without_each).var())
        low, high = np.tanh(np.arctanh(value) + np.array([-margin, margin]))
        return Estimate(value, float(low), float(high), units, f"{name}; {JACKKNIFE}")
    # Unanimous data has no spread to jackknife, and must not get an interval of zero width.
    expected = float(chance(total[:, 2:] / units)[0])
    low, high = ((end - expected) / (1 - expected) for end in wilson(float(total[0, 1]) / units, cases))
    return Estimate(value, min(value, max(-1.0, low)), max(value, high), units, f"{name}; {SCORE}")
