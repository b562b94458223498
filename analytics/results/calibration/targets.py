"""The quantities that people and judges estimate together: means, win shares and differences."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from analytics.results.calibration.panel import Panel, Rows
from analytics.results.types.calibration import Measure
from analytics.stats.arrays import Codes, Floats, Mask, code_count, sum_by
from analytics.stats.powered import PeoplesMean, Population, Sample

MOST_SYSTEMS, MOST_PAIRS = 30, 15


@dataclass(frozen=True)
class Target:
    """One quantity to estimate, and the units that it is about."""

    measure: Measure
    systems: list[str]
    units: Mask
    second: Mask  # The units that a difference subtracts, or that have the target's system in second place.

    def turned(self, values: Floats, units: Codes, even: float) -> Floats:
        """Returns a pair's numbers as they stand for the target's system."""
        is_pair = self.measure in ("win_share", "head_to_head")
        return np.where(self.second[units] & is_pair, 2 * even - values, values)

    def limits(self, of_one: tuple[float, float]) -> tuple[float, float]:
        return (of_one[0] - of_one[1], of_one[1] - of_one[0]) if self.measure == "difference" else of_one

    def population(self, panel: Panel, units: Codes, weight: Floats) -> Population:
        side = self.second[units] & (self.measure == "difference")
        return Population(panel.cluster[units], side.astype(np.int64), weight[units])

    def peoples_mean(
        self, population: Population, units: Codes, rows: Rows, chance: Floats, *, by_rater: bool
    ) -> PeoplesMean | None:
        """Returns people's estimate of the target, or None if a side lacks answers."""
        rows = rows.where(np.isin(rows.unit, units))
        place = np.searchsorted(units, rows.unit)
        if len(set(population.side[place].tolist())) < (2 if self.measure == "difference" else 1):
            return None
        values = self.turned(rows.number, rows.unit, 0.5)
        return PeoplesMean(population, Sample(place, rows.rater * by_rater, values, chance[units]))


def targets_of(panel: Panel, focus: tuple[str, str] | None) -> Iterator[Target]:
    """Yields the comparisons of pairs, with the pair in focus first, and then each system's own figure."""
    size, nowhere = len(panel.systems), np.zeros(panel.units, dtype=bool)
    answers = sum_by(np.r_[panel.first, panel.second], np.tile(panel.judged, 2), size)
    systems = sorted(np.argsort(-answers, kind="stable")[: min(MOST_SYSTEMS, np.count_nonzero(answers))].tolist())
    named = {panel.systems.index(name) for name in focus or () if name in panel.systems}
    pairs = [(panel.systems.index(focus[0]), panel.systems.index(focus[1]))] if focus and len(named) == 2 else []
    if len(systems) * (len(systems) - 1) <= 2 * MOST_PAIRS:
        pairs += [pair for pair in combinations(systems, 2) if set(pair) != named]
    for a, b in pairs:
        names = [panel.systems[a], panel.systems[b]]
        if panel.compares:
            of_the_pair = (panel.first == min(a, b)) & (panel.second == max(a, b))
            yield Target("head_to_head", names, of_the_pair, panel.second == a)
        else:
            cases = [sum_by(panel.case[panel.first == side], None, code_count(panel.case)) > 0 for side in (a, b)]
            # Paired, unless the two were mostly given different cases.
            both = cases[0] & cases[1]
            kept = both[panel.case] | (2 * both.sum() < min(map(np.sum, cases)))
            yield Target("difference", names, np.isin(panel.first, (a, b)) & kept, panel.first == b)
    for system in systems if not panel.compares or len(systems) > 2 else ():
        names = [panel.systems[system]] if panel.systems[system] else []
        has_it_first = panel.first == system
        if panel.compares:
            yield Target("win_share", names, has_it_first | (panel.second == system), ~has_it_first)
        else:
            yield Target("mean", names, has_it_first, nowhere)
