"""Ratings as arrays of codes. Live judgments, imported ratings and `juryroom analyze` all build this table."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress, count
from typing import Any

import numpy as np

from analytics.stats.arrays import Codes, Floats, Mask, sorted_order
from juryroom.core.chunks import batched
from studies.formats.rating_columns import QUANTITIES

# Each column of codes, and the list of names that it points into.
NAMED = {
    "criterion": "criteria",
    "case": "cases",
    "rater": "raters",
    "left": "systems",
    "right": "systems",
    "answer": "answers",
    "group": "groups",
}


@dataclass(frozen=True)
class Coded:
    """A batch's column of names, if it is in codes already."""

    names: Sequence[str]
    codes: Codes

    def __len__(self) -> int:
        return len(self.codes)


@dataclass(frozen=True)
class RatingTable:
    """One row for each rating. Codes follow the sorted names, and rows are sorted, so the source's order is lost.

    Only `arrival` keeps it. A name that the source did not give is empty, and a quantity is NaN.
    """

    are_votes: bool
    criteria: list[str]
    cases: list[str]
    raters: list[str]
    systems: list[str]
    answers: list[str | float]  # A score that was computed stays a number.
    groups: list[str]
    criterion: Codes
    case: Codes
    rater: Codes
    left: Codes  # For a label, its system.
    right: Codes
    answer: Codes
    group: Codes
    seconds: Floats
    left_length: Floats
    right_length: Floats
    line: Codes  # In the file, if there is one. Else 0.
    arrival: Codes  # The row's place before sorting.
    label: Codes | None = None  # Each answer's place on its scale, once that is known. Negative if it is none.
    larger_cluster: Codes | None = None  # If cases are not independent.
    weight: Floats | None = None  # Of each row's case, in a stratified sample.
    machines: "RatingTable | None" = None  # The rows by judges and metrics. Their group is their kind.
    blanks: "RatingTable | None" = None  # The rows with an empty label, once those are set aside.

    @property
    def cluster(self) -> Codes:
        return self.case if self.larger_cluster is None else self.larger_cluster

    @property
    def label_codes(self) -> Codes:
        """The `label` column, of a table whose scale has been read."""
        assert self.label is not None
        return self.label

    def where(self, keep: Mask) -> "RatingTable":
        if keep.all():
            return self
        columns = {name: column for name, column in vars(self).items() if isinstance(column, np.ndarray)}
        return replace(self, blanks=None, **{name: column[keep] for name, column in columns.items()})  # type: ignore[arg-type]

    def for_criterion(self, key: str) -> "RatingTable":
        return self.where(self.criterion == (self.criteria.index(key) if key in self.criteria else -1))

    @property
    def keys(self) -> list[str]:
        """The criteria, with those that only a judge or a metric has answered."""
        return sorted({*self.criteria, *(self.machines.criteria if self.machines else ())})

    def is_named(self, column: str) -> Mask:
        """Marks the rows that have a name in this column."""
        return np.array(list(map(bool, getattr(self, NAMED[column]))), dtype=bool)[getattr(self, column)]


def rating_table(batches: Iterable[Mapping[str, Any]]) -> RatingTable:
    """Builds the table from batches of equally long columns, by field. Only people's rows are the table's own."""
    return next(iter(rating_tables(batches)), None) or _Rows().table()


def rating_tables(batches: Iterable[Mapping[str, Any]]) -> list[RatingTable]:
    """Builds a table of votes and a table of labels, for those of the two that the batches hold."""
    rows: dict[bool, tuple[_Rows, _Rows]] = defaultdict(lambda: (_Rows(), _Rows()))
    for batch in batches:
        people, machines = rows["right" in batch]
        if (kinds := batch.get("kind")) is None or set(kinds) == {"human"}:
            people.add(batch)
            continue
        human = [kind == "human" for kind in kinds]
        others = [kind != "human" for kind in kinds]
        people.add({name: list(compress(column, human)) for name, column in batch.items()})
        machines.add({name: list(compress(column, others)) for name, column in {**batch, "group": kinds}.items()})
    return [
        replace(people.table(), machines=machines.table() if machines.parts else None)
        for people, machines in rows.values()
    ]


class _Rows:
    """Collects batches, and numbers their names as they come."""

    def __init__(self) -> None:
        self.numbering: dict[str, dict[str, int]] = {names: defaultdict(count().__next__) for names in NAMED.values()}
        self.parts: dict[str, list[Any]] = defaultdict(list)
        self.are_votes = True

    def add(self, batch: Mapping[str, Any]) -> None:
        size, self.are_votes = len(batch["answer"]), "right" in batch
        if size:
            for name, names in NAMED.items():
                self.parts[name].append(np.broadcast_to(_numbered(batch.get(name, [""]), self.numbering[names]), size))
        for name, blank in {"line": 0, **dict.fromkeys(QUANTITIES, np.nan)}.items():
            self.parts[name].append(np.broadcast_to(np.array(batch.get(name, blank), dtype=type(blank)), size))

    def table(self) -> RatingTable:
        parts, numbering = self.parts, self.numbering
        columns = {
            name: np.concatenate(parts.pop(name, [np.zeros(0, np.int64)])) for name in (*NAMED, "line", *QUANTITIES)
        }
        lists = {}
        for names, seen in numbering.items():
            lists[names], place = sorted(seen, key=str), np.empty(len(seen), dtype=np.int64)
            place[np.fromiter(map(seen.__getitem__, lists[names]), np.int64)] = np.arange(len(seen))
            columns |= {name: place[columns[name]] for name in NAMED if NAMED[name] == names}
        lengths = [np.nan_to_num(columns[name]).clip(max=2**24).astype(np.int64) for name in QUANTITIES[1:]]
        order = sorted_order(*(columns[name] for name in NAMED), *lengths)
        for name, column in columns.items():
            # A column that the source lacks takes no memory.
            blank = len(column) and (np.isnan(column).all() if name in QUANTITIES else not column.any())
            columns[name] = np.broadcast_to(column[0], len(column)) if blank else column[order]
        table = RatingTable(self.are_votes, **lists, **columns, arrival=order)  # type: ignore[arg-type]
        return _with_own_cases(table) if lists["cases"][:1] == [""] else table


def in_batches(fields: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[dict[str, Sequence[Any]]]:
    """Turns rows into the batches of columns that a table is built from."""
    for batch in batched(rows, 4096):
        yield dict(zip(fields, zip(*batch, strict=True), strict=True))


def _numbered(column: Sequence[str] | Coded, numbering: dict[str, int]) -> Any:
    if not isinstance(column, Coded):
        return np.fromiter(map(numbering.__getitem__, column), np.int32)
    used, numbers = np.flatnonzero(np.bincount(column.codes)), np.zeros(len(column.names), np.int32)
    numbers[used] = [numbering[column.names[code]] for code in used.tolist()]
    return numbers[column.codes]


def _with_own_cases(table: RatingTable) -> RatingTable:
    """Gives each rating that names no case a case of its own."""
    lone = table.case == 0
    case = np.where(lone, len(table.cases) + np.cumsum(lone) - 1, table.case)
    return replace(table, case=case, cases=table.cases + [""] * int(lone.sum()))
