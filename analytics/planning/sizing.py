"""The power of a size of study, and the smallest size that has a given power. No Django."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from analytics.planning.assumptions import PAIRWISE, PASS_RATE, SCALE, variances_of
from analytics.stats.loads import shares_of_work
from analytics.stats.means import FEW_CASES
from analytics.stats.power import Sample, outlook
from analytics.stats.spending import look_levels
from studies.design.effort import Effort, effort_of
from studies.design.plan import Plan
from studies.protocol.schema import Protocol

MOST_CASES, MOST_RATERS = 3_000_000, 20_000
# With no exam, a further rater still has to be found and to read the instructions.
TASKS_TO_RECRUIT = 5
# A limit on each rater's tasks leaves this much room above an even share, so that the slowest need not do theirs.
ROOM_UNDER_LIMIT = 1.5


@dataclass(frozen=True)
class Size:
    cases: int
    raters: int
    per_unit: int


@dataclass(frozen=True)
class PowerModel:
    """What a study is to show, and how it is run."""

    protocol: Protocol
    form: str
    assumed: Mapping[str, float]
    gold: Plan  # Its counts of gold.
    systems: int = 2
    units_per_case: float = 1
    margin: float | None = None  # If it is to show that the candidate is no worse than this.
    seconds: float | None = None
    criteria: int = 1  # How many, with this one, share one chance of a false finding.
    scores_are_shares: bool = False  # As a checklist's are, although it is planned like a scale.

    @cached_property
    def alpha(self) -> float:
        """The level of one comparison at the last look. An earlier look can only add to the power."""
        protocol = self.protocol
        looks = look_levels(range(1, protocol.looks + 1), 1 - protocol.analysis.confidence, evenly=protocol.is_adaptive)
        return looks[-1] / self.criteria / (1 if self.margin is not None else math.comb(self.systems, 2))

    @property
    def largest_difference(self) -> float:
        limits = {PAIRWISE: 1 - self.assumed.get("ties", 0), PASS_RATE: 1 - self.assumed.get("pass_rate", 0)}
        return limits.get(self.form, 10 * self.assumed.get("sd", 0))

    def power(self, difference: float, size: Size) -> float:
        """Returns the chance that a study of this size finds a true difference of this much."""
        parts = variances_of(self.form, self.assumed, difference)
        parts = replace(parts, noise=parts.noise / self._worth_of_a_case)
        by_rater = "raters" in self.protocol.analysis.generalize_to
        expected, margin = outlook(parts, self.sample(size), self.alpha, by_rater=by_rater), self.margin or 0
        if self.form == SCALE:
            return expected.power_of_means(difference + margin) if margin else expected.power_of_order(difference)
        if self.form == PAIRWISE and self.margin is None:
            return expected.power_of_strengths(difference, self.assumed["ties"])
        return expected.power_of_rates(difference, margin)

    @property
    def cluster_size(self) -> float:
        return self.assumed.get("cluster_size", 1)

    @property
    def fewest_cases(self) -> int:
        return math.ceil(FEW_CASES * self.cluster_size)

    def sample(self, size: Size) -> Sample:
        """Returns the size as the statistics see it: in clusters of cases, and each rater's share of the work."""
        most = self._most_work / self.judgments(size)
        loads = shares_of_work(size.raters, size.per_unit, self.assumed["load_skew"], most)
        return Sample(size.cases, min(self.cluster_size, size.cases), size.per_unit, loads)

    def with_even_loads(self, difference: float, target: float, per_unit: int) -> "PowerModel | None":
        """Returns this model under a `max_per_rater` that keeps the loads nearly even, if any size has the power."""
        size = replace(self, assumed={**self.assumed, "load_skew": 0}).smallest(difference, target, per_unit)
        if size is None:
            return None
        limit = math.ceil(ROOM_UNDER_LIMIT * self.judgments(size) / size.raters)
        design = self.protocol.design.model_copy(update={"max_per_rater": limit})
        return replace(self, protocol=self.protocol.model_copy(update={"design": design}))

    def judgments(self, size: Size) -> int:
        return math.ceil(size.cases * self.units_per_case) * size.per_unit

    @property
    def can_be_priced(self) -> bool:
        """Pay by the hour, or with an hourly floor, needs the seconds that a task takes."""
        pay = self.protocol.pay
        return bool(pay and (self.seconds or not (pay.per_hour or pay.hourly_floor)))

    def effort(self, size: Size) -> Effort:
        return effort_of(self.protocol, replace(self.gold, slots=self.judgments(size)), size.raters, self.seconds or 0)

    def rater_counts(self, per_unit: int) -> Iterator[int]:
        """Yields the numbers of raters to try, from the fewest allowed, in steps of about 6%."""
        count = max(self.protocol.design.min_raters, per_unit, 2)
        while count <= MOST_RATERS:
            yield count
            count = max(count + 1, round(count * 1.06))

    def cases_for(self, difference: float, target: float, raters: int, per_unit: int) -> Size | None:
        """Returns the size with the fewest whole clusters that reaches the target power, if any does."""

        def size_of(clusters: int) -> Size:
            return Size(math.ceil(clusters * self.cluster_size), raters, per_unit)

        most = max(FEW_CASES, math.floor(MOST_CASES / self.cluster_size))
        clusters = least(lambda count: self.power(difference, size_of(count)) >= target, FEW_CASES, most)
        return size_of(clusters) if clusters else None

    def burden(self, size: Size) -> int:
        """Returns what sizes are compared by: their tasks, and the finding of their raters."""
        return self.effort(size).tasks + TASKS_TO_RECRUIT * size.raters

    def cheapest(self, sizes: Iterable[Size | None]) -> Size | None:
        """Returns the least burdensome size that its raters can do, and that leaves each of them some work."""
        most = self._most_work
        fitting = (size for size in sizes if size and size.raters <= self.judgments(size) <= most * size.raters)
        return min(fitting, key=self.burden, default=None)

    def smallest(self, difference: float, target: float, per_unit: int) -> Size | None:
        """Returns the least burdensome size that reaches the target power, if any does."""
        best: Size | None = None
        for raters in self.rater_counts(per_unit):
            if best and self.burden(Size(1, raters, per_unit)) > self.burden(best):
                break  # These raters cost more before they have judged anything.
            best = self.cheapest([best, self.cases_for(difference, target, raters, per_unit)])
        return best

    def detectable(self, target: float, size: Size) -> float | None:
        """Returns the smallest difference that this size finds or, for a guardrail, the smallest margin."""
        steps, largest = 10_000, self.largest_difference if self.margin is None else 10 * self.assumed.get("sd", 0.1)

        def is_found(step: int) -> bool:
            if self.margin is None:
                return self.power(largest * step / steps, size) >= target
            return replace(self, margin=largest * step / steps).power(0, size) >= target

        step = least(is_found, 1, steps)
        return largest * step / steps if step else None

    @cached_property
    def _most_work(self) -> float:
        return self.gold.most_work(self.protocol)

    @property
    def _worth_of_a_case(self) -> float:
        """A case's worth in direct comparisons of two systems. A ranking also learns from their other votes."""
        if self.form != PAIRWISE:
            return 1
        shown = max(2, min(self.protocol.unit_size, self.systems))
        # The pairs of one ranking share their outputs, so they are worth less than as many votes.
        votes = self.units_per_case * math.comb(shown, 2) * 3 / (shown + 1)
        direct = self.margin is not None and not self.protocol.design.baseline
        return votes / (math.comb(self.systems, 2) if direct else self.systems - 1)


def least(holds: Callable[[int], bool], low: int, high: int) -> int | None:
    """Returns the least number for which something holds that also holds for all above it."""
    if not holds(high):
        return None
    return low + bisect_left(range(low, high), True, key=holds)
