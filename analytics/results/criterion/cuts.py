"""Shows how a comparison holds up: in each variant, each slice of the cases and each group of raters."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from analytics.results.criterion.agreement import largest_groups
from analytics.results.criterion.comparison import compare, summarize
from analytics.results.criterion.options import Options, Scale
from analytics.results.table import RatingTable
from analytics.results.types.base import Caveat
from analytics.results.types.comparison import Comparison, Cut, CutCounts, GroupCut, SliceCut, Variant
from analytics.results.types.criterion import BaseCriterionResults
from analytics.stats import confidence
from analytics.stats.arrays import Mask, count_distinct
from juryroom.core.messages import Message
from studies.design.sampling import NO_VALUE

VARIANTS = {
    "with_excluded": Message("with the excluded judgments"),
    "with_withdrawn": Message("with what was withdrawn"),
    "without_unverified": Message("without the unverified raters"),
    "with_overrun": Message("with the answers that came after the last interim check"),
    "with_adjudication": Message("with the reviewer's final answers"),
    "ties_dropped": Message("with ties left out"),
    "ties_as_half": Message("with ties as half a win each"),
}

AnyCut = TypeVar("AnyCut", bound=Cut)


@dataclass(frozen=True)
class Cutter:
    """Makes the cuts of one criterion, all about the same two systems."""

    table: RatingTable
    scale: Scale
    options: Options
    focus: tuple[str, str] | None

    def by_variant(self, variants: Mapping[str, Comparison]) -> list[Variant]:
        return [Variant(variant=name, **vars(self._cut(comparison))) for name, comparison in variants.items()]

    def by_slice(self) -> list[SliceCut]:
        cuts = []
        for field, value_of in self.options.cases.slices.items():
            values = np.array([value_of.get(case, NO_VALUE) for case in self.table.cases], dtype=object)
            present = sorted(set(values[np.unique(self.table.case)]))
            for value in present:
                counts, cut = self._cut_part((values == value)[self.table.case], parts=len(present))
                cuts.append(SliceCut(field=field, value=value, counts=counts, **vars(cut)))
        return cuts

    def by_group(self) -> list[GroupCut]:
        cuts, codes = [], largest_groups(self.table, self.table.group)
        for code in codes:
            counts, cut = self._cut_part(self.table.group == code, parts=len(codes))
            cuts.append(GroupCut(group=self.table.groups[code], counts=counts, **vars(cut)))
        return cuts

    def _cut(self, comparison: Comparison) -> Cut:
        return summarize(comparison, self.focus, self.scale, self.options)

    def _cut_part(self, keep: Mask, *, parts: int) -> tuple[CutCounts, Cut]:
        rows = self.table.where(keep)
        counts = CutCounts(answers=len(rows.case), cases=count_distinct(rows.case), raters=count_distinct(rows.rater))
        # By Bonferroni's correction, or among many parts one would stand out by chance.
        with confidence.using(level=1 - confidence.alpha() / parts):
            return counts, self._cut(compare(rows, self.scale, self.options))


def cut_caveats(results: BaseCriterionResults) -> Iterator[Caveat]:
    """Points out each cut in which another system is ahead than the one reported."""
    reported, *variants = results.sensitivity
    for variant in variants:
        if variant.ahead != reported.ahead:
            how = VARIANTS[variant.variant]
            message = Message("The verdict would differ {how}: {verdict}", how=how, verdict=variant.verdict)
            yield Caveat(code="sensitive", message=message)
    for part in _dissenting(results.slices, reported):
        message = Message(
            "Where {field} is {value}, {ahead} is the better, which does not hold elsewhere.",
            field=part.field,
            value=part.value,
            ahead=part.ahead,
        )
        yield Caveat(code="slice_differs", message=message)
    for group in _dissenting(results.groups, reported):
        message = Message(
            "To the group {group}, {ahead} is the better, which does not hold elsewhere.",
            group=group.group,
            ahead=group.ahead,
        )
        yield Caveat(code="group_differs", message=message)


def _dissenting(cuts: list[AnyCut], reported: Cut) -> list[AnyCut]:
    leaders = {reported.ahead, *(cut.ahead for cut in cuts)} - {None}
    return [cut for cut in cuts if len(leaders) > 1 and cut.ahead not in (None, reported.ahead)]
