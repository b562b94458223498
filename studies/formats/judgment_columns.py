"""A study's judgments by column. Most say the same as many others, so what they say is kept, and worked on, once."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from juryroom.core.chunks import batched

Row = dict[str, Any]
SAID = ("purpose", "systems", "labels", "rubric_revision", "population", "group", "state", "hit", "review", "flags")


@dataclass(frozen=True)
class Judgments:
    """In the order in which they were given."""

    sayings: list[Row]  # Each has SAID, and `gold`: the item's name, if it is one.
    cases: list[str]
    raters: list[str]
    saying: NDArray[np.int64]
    case: NDArray[np.int64]
    rater: NDArray[np.int64]
    unit: NDArray[np.int64]  # Its number, or 0 for gold.
    batch: NDArray[np.int64]  # 0 in training and the exam.
    seconds: NDArray[np.float64]
    lengths: NDArray[np.int64]  # Of all the outputs shown, one judgment after another.

    def each(self, fact: Callable[[Row], Any], dtype: Any = bool) -> NDArray[Any]:
        """For every judgment, a fact about what it says."""
        return np.array([fact(one) for one in self.sayings], dtype=dtype)[self.saying]

    def first_length(self) -> NDArray[np.int64]:
        sizes = self.each(lambda one: len(one["systems"]), np.int64)
        return np.cumsum(sizes) - sizes


class Gatherer:
    """Takes judgments a batch at a time, by keys that stand for their saying, case and rater."""

    def __init__(self) -> None:
        self.keys: dict[str, dict[Any, int]] = {
            name: defaultdict(count().__next__) for name in ("saying", "case", "rater")
        }
        self.parts: dict[str, list[Any]] = defaultdict(list)

    def add(self, **columns: Iterable[Any]) -> None:
        for name, column in columns.items():
            values = map(self.keys[name].__getitem__, column) if name in self.keys else column
            self.parts[name].append(np.fromiter(values, np.float64 if name == "seconds" else np.int64))

    def done(self, saying: Callable[[Any], Row], case: Callable[[Any], str], rater: Callable[[Any], str]) -> Judgments:
        """Each function gives what a key stands for."""
        names = ("saying", "case", "rater", "unit", "batch", "seconds", "lengths")
        columns = [np.concatenate(self.parts.pop(name, [np.zeros(0, np.int64)])) for name in names]
        sayings, cases, raters = (
            list(map(of, self.keys[name])) for name, of in zip(names, (saying, case, rater), strict=False)
        )
        return Judgments(sayings, cases, raters, *columns)  # type: ignore[arg-type]


def judgments_in(rows: Iterable[Row]) -> Judgments:
    """From whole records, as a bundle has them."""
    gatherer, sayings = Gatherer(), dict[Hashable, Row]()

    def key_of(row: Row) -> str:
        said = {name: row[name] for name in SAID} | {"gold": None if row["systems"] else row["unit"]}
        sayings.setdefault(key := repr(said), said)
        return key

    for batch in batched(rows, 4096):
        gatherer.add(
            saying=map(key_of, batch),
            case=_column(batch, "case", ""),
            rater=_column(batch, "rater", ""),
            unit=(int(row["unit"].removeprefix("unit-")) if row["systems"] else 0 for row in batch),
            batch=_column(batch, "batch", 0),
            seconds=_column(batch, "seconds", 0),
            lengths=chain.from_iterable(_column(batch, "lengths", [])),
        )
    return gatherer.done(sayings.__getitem__, str, str)


def _column(rows: Sequence[Row], name: str, blank: Any) -> list[Any]:
    return [row[name] or blank for row in rows]
