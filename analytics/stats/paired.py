"""Two sources' answers on the same units, and how far they agree by Cohen's kappa."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from analytics.stats import confidence, kappa
from analytics.stats.arrays import Codes, Floats, Mask, code_count, count_distinct, per_group, renumber, sum_by
from analytics.stats.estimate import Estimate, t_quantile, undefined, with_margins
from analytics.stats.jackknife import Basis, jackknife, jackknife_error
from analytics.stats.means import TOO_FEW, Clusters
from juryroom.core.messages import Message, Text

NOTHING_SHARED = Message("They have answered no item in common.")


@dataclass(frozen=True)
class Responses:
    """One source's answers, in the order of their units, with one row for each different answer to a unit."""

    unit: Codes
    answer: Any  # Codes of labels, or numbers.
    weight: Floats

    def where(self, keep: Mask) -> "Responses":
        return Responses(self.unit[keep], self.answer[keep], self.weight[keep])

    def totals(self, units: int) -> Floats:
        return sum_by(self.unit, self.weight, units)

    def modes(self) -> "Responses":
        """Returns each unit's most common answer. Where several are, they share a weight of 1."""
        most = np.zeros(code_count(self.unit))
        np.maximum.at(most, self.unit, self.weight)
        return self.where(self.weight == most[self.unit])._sharing_weight()

    def medians(self) -> "Responses":
        """Returns each unit's median answer. Where two are, they share a weight of 1."""
        totals = self.totals(0)
        through = np.cumsum(self.weight) - (np.cumsum(totals) - totals)[self.unit]
        half = totals[self.unit] / 2
        return self.where((through >= half) & (through - self.weight <= half))._sharing_weight()

    def _sharing_weight(self) -> "Responses":
        return replace(self, weight=1 / np.bincount(self.unit)[self.unit])


def tally_responses(unit: Codes, answer: Any) -> Responses:
    """Counts how often each different answer was given on each unit."""
    cell = renumber(unit, np.unique(answer, return_inverse=True)[1])
    return Responses(per_group(cell, unit), per_group(cell, answer), sum_by(cell, None))


@dataclass(frozen=True)
class Paired:
    """Each answer of the one with each answer of the other on the same unit."""

    unit: Codes
    cluster: Codes
    a: Any
    b: Any
    weight: Floats

    def where(self, keep: Mask) -> "Paired":
        return Paired(**{name: getattr(self, name)[keep] for name in ("unit", "cluster", "a", "b", "weight")})

    def both_ways(self, swapped: Callable[[Any], Any]) -> "Paired":
        """Counts each pair of outputs in both orientations, so that renaming a system changes nothing."""
        a, b = np.r_[self.a, swapped(self.a)], np.r_[self.b, swapped(self.b)]
        return Paired(np.tile(self.unit, 2), np.tile(self.cluster, 2), a, b, np.tile(self.weight / 2, 2))

    @cached_property
    def own_cluster(self) -> Codes:
        return renumber(self.cluster)

    @cached_property
    def units(self) -> int:
        return count_distinct(self.unit)

    def basis(self, chance: float) -> Basis:
        """Returns the units and effective cases that a coefficient on these pairs rests on."""
        sizes = sum_by(self.own_cluster, self.weight)
        return Basis(self.units, max(round(sizes.sum() ** 2 / (sizes @ sizes)), min(len(sizes), 2)), chance)

    def confusion(self, categories: int) -> Floats:
        return sum_by(self.a * categories + self.b, self.weight, categories**2).reshape(categories, categories)

    def mean(self, values: Floats, limits: tuple[float, float], name: str) -> Estimate:
        means = Clusters(self.cluster, weight=self.weight).means(values, limits)
        return replace(means.estimates(name, NOTHING_SHARED)[0], n=self.units)


def paired(a: Responses, b: Responses, cluster_of: Codes) -> Paired:
    """Pairs each of one source's answers with each of the other's on the same unit."""
    first, second = _joined(a, b)
    unit = a.unit[first]
    return Paired(unit, cluster_of[unit], a.answer[first], b.answer[second], a.weight[first] * b.weight[second])


def pair_with_each_other(people: Responses, cluster_of: Codes) -> Paired:
    """Pairs each answer with the others on its unit. It counts once in all, as it does when it meets a judge's."""
    first, second = _joined(people, people)
    unit = people.unit[first]
    others = (people.weight[second] - (first == second)) / np.maximum(people.totals(0)[unit] - 1, 1)
    pairs = Paired(unit, cluster_of[unit], people.answer[first], people.answer[second], people.weight[first] * others)
    return pairs.where(others > 0)


def paired_kappa(pairs: Paired, distance: Floats, name: Text) -> Estimate:
    if not pairs.units:
        return undefined(NOTHING_SHARED, 0, name)
    kappas, chance = _kappas(pairs, distance)
    return jackknife(name, kappas[0], kappas[1:], pairs.basis(chance))


def kappa_change(before: Paired, after: Paired, distance: Floats, name: str) -> Estimate:
    """Returns the kappa `after` less that `before`. Both must be on the same units."""
    if not before.units:
        return undefined(NOTHING_SHARED, 0, name)
    change = _kappas(after, distance)[0] - _kappas(before, distance)[0]
    if np.isnan(change[0]):
        return undefined(Message("One of the two kappas is undefined."), before.units, name)
    margin, reason = np.inf, TOO_FEW
    if change[1:].var() > 1e-20:
        margin = t_quantile(confidence.alpha(), before.basis(0).cases - 1) * jackknife_error(change[1:])
    elif len(change[1:]) > 1 and not np.isnan(change).any():
        reason = Message("Every case gives the same change.")
    method = f"{name}; {confidence.percent()} jackknife over cases"
    return with_margins(change[0], margin, margin, before.units, method, otherwise=reason)


def _kappas(pairs: Paired, distance: Floats) -> tuple[Floats, float]:
    return kappa.kappa_without_each(pairs.a, pairs.b, pairs.own_cluster, distance, weight=pairs.weight)


def _joined(a: Responses, b: Responses) -> tuple[Codes, Codes]:
    """Returns the rows of `a` and of `b` for each pair of answers on the same unit."""
    start = np.searchsorted(b.unit, a.unit)
    sizes = np.searchsorted(b.unit, a.unit, side="right") - start
    first = np.repeat(np.arange(len(a.unit)), sizes)
    return first, (start - (np.cumsum(sizes) - sizes))[first] + np.arange(len(first))
