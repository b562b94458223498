"""A study's judgments as columns. Most are much like many others, so what they share is kept and worked on once."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from studies.protocol.forms.base import Label

# One judgment: a key for its pattern, its case, rater, unit, batch, seconds, and the lengths of its outputs.
Entry = tuple[Any, str | None, str, int | None, int | None, float, Sequence[int]]


@dataclass(frozen=True)
class Pattern:
    """An answer and its conditions, without who gave it, on which case, or when."""

    systems: list[str]
    labels: dict[str, Label]
    gold: str | None  # The item's name, if it answers one.
    flags: list[str]
    purpose: str
    rubric_revision: str
    population: str
    group: str
    state: str
    hit: bool | None
    review: str


@dataclass(frozen=True)
class Judgments:
    """Each array has a value for every judgment, in the order in which they were given."""

    patterns: list[Pattern]
    cases: list[str]
    raters: list[str]
    pattern: NDArray[np.int64]
    case: NDArray[np.int64]
    rater: NDArray[np.int64]
    unit: NDArray[np.int64]  # Its id, or 0 for gold.
    batch: NDArray[np.int64]  # 0 in training and the exam.
    seconds: NDArray[np.float64]
    lengths: NDArray[np.int64]  # Of all the outputs shown, one judgment after another.

    def each(self, fact: Callable[[Pattern], Any], dtype: Any = bool) -> NDArray[Any]:
        """Returns, for every judgment, a fact about its pattern."""
        return np.array([fact(pattern) for pattern in self.patterns], dtype=dtype)[self.pattern]

    def counted(self, *, with_excluded: bool = False, with_referred: bool = False) -> NDArray[np.bool_]:
        """Marks those that enter the results. This is the twin of `study.judgments.counted()`."""
        left_out = {"surplus", "withdrawn"}
        if not with_excluded:
            left_out.add("excluded")
        if not with_referred:
            left_out.add("referred")
        return self.each(lambda pattern: pattern.purpose == "work" and left_out.isdisjoint(pattern.flags))

    def without_flag(self, flag: str) -> "Judgments":
        """Returns the judgments as if none had this flag."""
        patterns = [replace(row, flags=[other for other in row.flags if other != flag]) for row in self.patterns]
        return replace(self, patterns=patterns)

    def first_length(self) -> NDArray[np.int64]:
        """Returns where each judgment's own lengths begin in `lengths`."""
        sizes = self.each(lambda pattern: len(pattern.systems), np.int64)
        return np.cumsum(sizes) - sizes


def collect_judgments(entries: Iterable[Entry], read_pattern: Callable[[Any], Pattern]) -> Judgments:
    """Collects judgments into columns. It calls `read_pattern` once for each different key."""
    patterns, cases, raters = (defaultdict[Any, int](count().__next__) for _ in range(3))
    codes, seconds, lengths = array("q"), array("d"), array("q")
    for key, case, rater, unit, batch, time_taken, output_lengths in entries:
        codes.extend((patterns[key], cases[case or ""], raters[rater], unit or 0, batch or 0))
        seconds.append(time_taken)
        lengths.extend(output_lengths)
    columns: Any = (*np.array(codes).reshape(-1, 5).T.copy(), np.array(seconds), np.array(lengths))
    return Judgments(list(map(read_pattern, patterns)), list(cases), list(raters), *columns)
