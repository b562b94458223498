"""When a growing study's cases came, and how they were chosen. That says how much each answer stands for."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

import numpy as np

from analytics.stats.arrays import Codes, Floats, Mask, code_count, ratio, renumber, sum_by

# A day's answers stand for it once they come from priorities that hold this share of its cases.
REPRESENTED = 0.9


class Arrivals:
    """Each array has an entry for each case, and a last one that stands for any name that is no case."""

    def __init__(self, rows: Iterable[Mapping[str, Any]], withdrawn: Collection[str]) -> None:
        listed = sorted(rows, key=lambda row: row["case"])
        self.place = {row["case"]: place for place, row in enumerate(listed)}
        seconds = [datetime.fromisoformat(row["arrived_at"]).astimezone(UTC).timestamp() for row in listed]
        self.time: Floats = np.array([*seconds, 0.0])
        self.day: Codes = (self.time // 86_400).astype(np.int64)  # Since 1970, in UTC.
        self.chance: Floats = np.array([*(row["chance"] for row in listed), None], dtype=np.float64)  # NaN if unknown.
        self.priority: Codes = np.array([*(row.get("priority", 0) for row in listed), 0], dtype=np.int64)
        self.is_known: Mask = ~np.isnan(self.chance)
        self.is_wanted: Mask = self.is_known & np.array([*(row["case"] not in withdrawn for row in listed), False])

    @cached_property
    def are_alike(self) -> bool:
        """Whether no case needs a weight."""
        return not self.priority.any() and len(np.unique(self.chance[self.is_known])) <= 1

    @cached_property
    def stratum(self) -> Codes:
        """Within one, the cases are judged in random order."""
        return renumber(self.day, self.priority - self.priority.min(), self.is_known.astype(np.int64))

    @cached_property
    def kind(self) -> Codes:
        """Cases of one kind were chosen and ranked alike, so their quality can be compared over time."""
        odds = np.round(-np.log2(np.nan_to_num(self.chance, nan=1))).astype(np.int64)
        return renumber(self.priority - self.priority.min(), odds)

    def places(self, names: Sequence[str]) -> Codes:
        return np.array([self.place.get(name, len(self.place)) for name in names], dtype=np.int64)

    def weights(self, judged: Codes) -> Floats:
        """Weighs each case by its chance, and so that a day's priorities have their due while urgent ones lead."""
        is_judged = self._marked(judged)
        wanted, done = (
            sum_by(self.stratum, mask.astype(np.float64)) for mask in (self.is_wanted | is_judged, is_judged)
        )
        day = renumber(self.day)
        days_share = ratio(
            sum_by(day, is_judged.astype(np.float64)), sum_by(day, (self.is_wanted | is_judged).astype(np.float64))
        )
        return np.nan_to_num(ratio(wanted, done)[self.stratum] * days_share[day] / np.nan_to_num(self.chance, nan=1))

    def represented(self, judged: Codes) -> Mask:
        """Marks the cases of the days whose answers are not just those to the most urgent cases."""
        has_answers = sum_by(self.stratum, self._marked(judged).astype(np.float64), code_count(self.stratum)) > 0
        stands_for, day = np.nan_to_num(self.is_wanted / self.chance), renumber(self.day)
        return (sum_by(day, stands_for * has_answers[self.stratum]) >= REPRESENTED * sum_by(day, stands_for))[day]

    def _marked(self, places: Codes) -> Mask:
        return np.bincount(places, minlength=len(self.day)) > 0
