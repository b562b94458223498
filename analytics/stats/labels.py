"""Raters' labels on units, and the counts that every measure of agreement starts from."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from analytics.stats.arrays import Codes, Floats, Mask, code_count, per_group, renumber
from analytics.stats.jackknife import Basis
from juryroom.core.messages import Message

# Past this many, labels are measurements and not categories, and tables of them are left out.
MOST_CATEGORIES = 200


@dataclass(frozen=True)
class Labels:
    """Raters' labels, with at most one row per unit and rater, and none for a missing answer. A unit has one case."""

    unit: Codes
    case: Codes
    rater: Codes
    label: Codes
    categories: int
    # For pairs: each label's meaning with the sides swapped. Each unit then counts in both orientations.
    mirror: Codes | None = None

    def where(self, keep: Mask | Codes) -> "Labels":
        return replace(self, **{name: getattr(self, name)[keep] for name in ("unit", "case", "rater", "label")})

    @cached_property
    def sizes(self) -> Codes:
        """The answers on each unit."""
        return np.bincount(self.unit)

    @cached_property
    def case_of_unit(self) -> Codes:
        return per_group(self.unit, self.case)

    @cached_property
    def counts(self) -> sparse.csr_array:
        """Units by labels."""
        return self.tally(self.unit, len(self.sizes))

    @cached_property
    def shared(self) -> "Labels":
        """The rows of units with two or more answers, with units and cases numbered anew."""
        rows = self if self.sizes.min(initial=2) >= 2 else self.where(self.sizes[self.unit] >= 2)
        return replace(rows, unit=renumber(rows.unit), case=renumber(rows.case))

    @cached_property
    def basis(self) -> Basis:
        shared = self.shared
        shares = shared.both_ways(np.bincount(shared.label, minlength=self.categories) / max(len(shared.label), 1))
        return Basis(len(shared.sizes), code_count(shared.case), 1 - float(shares @ shares))

    def tally(self, row: Codes, rows: int, weights: Floats | None = None) -> sparse.csr_array:
        """Sums the labels by `row`, which might be the unit or the case."""
        if rows * self.categories <= 8 * len(row):
            dense = np.bincount(row * self.categories + self.label, weights, rows * self.categories)
            cells = np.flatnonzero(dense)
            starts = np.r_[0, np.cumsum(np.bincount(cells // self.categories, minlength=rows))]
            parts = (dense[cells].astype(np.float64), cells % self.categories, starts)
            return sparse.csr_array(parts, shape=(rows, self.categories))
        weights = np.ones(len(row)) if weights is None else weights
        return sparse.csr_array((weights, (row, self.label)), shape=(rows, self.categories))

    def both_ways(self, counts: Floats | sparse.csr_array) -> Floats | sparse.csr_array:
        """Averages counts by label over the two orientations."""
        return counts if self.mirror is None else (counts + counts[..., self.mirror]) / 2

    def named(self, method: Message) -> Message:
        """Adds to a method's name that each unit counts both ways round, if it does."""
        return method if self.mirror is None else Message("{method}, each item in both orientations", method=method)


def row_sums(counts: sparse.csr_array, power: int = 1) -> Floats:
    """Sums each row, after raising its cells to this power."""
    raised = sparse.csr_array((counts.data**power, counts.indices, counts.indptr), shape=counts.shape)
    return raised @ np.ones(counts.shape[1])
