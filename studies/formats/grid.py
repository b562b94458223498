"""What CSV and spreadsheets share: a title above the header, empty rows, repeated headers and cells under no column."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain, zip_longest
from operator import iadd
from typing import TypeVar

from juryroom.core.errors import Problem
from juryroom.core.messages import Message, Text
from studies.formats.columns import Batch, Columns, Header, title_key
from studies.formats.header_rows import read_header_rows
from studies.formats.surveys import is_survey

HEADER_WITHIN = 30
LONGEST_FIELD_NAME = 200
MOST_REMEMBERED = 5000

Place = TypeVar("Place")
Rows = tuple[Sequence[int], Sequence[Sequence[str]]]  # The lines on which some rows start, and their cells.


def find_header(candidates: Iterable[tuple[Place, Sequence[str]]], columns: Columns) -> tuple[Place, Header]:
    """Returns the first row with every needed column or, for the sake of the error, the one that comes nearest."""
    headers, tentative = [], None
    for place, titles in candidates:
        header = columns.recognize([title.strip() for title in titles])
        headers.append((place, header))
        if columns.lacking(header):
            continue
        # "Rater, Ann, Date, 3 May" would do as the header of a survey, but may be a title above the real header.
        if header.fields.keys() == {"rater"} and not is_survey(header.titles):
            tentative = tentative or headers[-1]
        elif not tentative or len(header.fields) > 1:
            return headers[-1]
    return tentative or max(headers, key=lambda candidate: _nearness(candidate[1]))


def _nearness(header: Header) -> tuple[bool, int, int]:
    return is_survey(header.titles), len(header.fields), min(len(header.others), 2)


def grid_batches(
    top: Sequence[Sequence[str]], line: int, body: Iterator[Rows], columns: Columns, stray_advice: Text
) -> Iterator[Batch | Problem]:
    """Yields the rows of `body`. The last row of `top` is the header that `find_header` chose, on `line`."""
    lines, rows = next(body, ((), ()))
    heading = read_header_rows(top, rows, columns)
    header = replace(columns.require(heading.titles, line, heading.parts), texts=heading.texts)
    if heading.extra_rows:
        columns.note(Message("The header goes on to line {line}.", line=lines[heading.extra_rows - 1]))
    grid = _Grid(header, [*top, *rows[: heading.extra_rows]], columns, stray_advice)
    for lines_and_rows in chain([(lines[heading.extra_rows :], rows[heading.extra_rows :])], body):
        yield from grid.batches(*lines_and_rows)


class _Grid:
    """Turns the rows under a header into batches, passing over empty rows and repeats of the header."""

    def __init__(self, header: Header, top: Sequence[Sequence[str]], columns: Columns, stray_advice: Text) -> None:
        self.header, self.columns, self.stray_advice = header, columns, stray_advice
        self.top = {_row_key(row) for row in top}
        self.top_starts = {spelling[0] for spelling in self.top if spelling}
        self.field_by_name = {key: name for name in header.fields for key in (title_key(name), *columns.names[name])}
        self.field_by_name |= {title_key(title): name for name, title in header.fields.items()}
        self.names = {"", *self.field_by_name, *chain.from_iterable(self.top)}
        self.titles = list(header.titles)  # In the order of the latest header.
        self.probe: str | None = None  # The column in which empty rows and headers are looked for.
        self.known_data = set[str]()  # Cells that are no column's name.

    def batches(self, lines: Sequence[int], rows: Sequence[Sequence[str]]) -> Iterator[Batch | Problem]:
        if batch := self._batch_if_tidy(lines, rows):
            yield batch
            return
        kept: dict[int, Sequence[str]] = {}
        for line, cells in zip(lines, rows, strict=True):
            trimmed = [cell.strip() for cell in cells]
            if not any(trimmed):
                continue
            # Files joined end to end repeat their header, perhaps in another spelling or order.
            if _cell_key(trimmed[0]) in self.top_starts and _row_key(trimmed) in self.top:
                titles = list(self.header.titles)
            elif self._is_a_header(trimmed):
                titles = self._titles_as_first_spelled(trimmed)
            elif problem := self._find_cell_without_title(trimmed, line):
                yield problem
                continue
            else:
                kept[line] = cells
                continue
            if sorted(filter(None, titles)) != sorted(filter(None, self.titles)):
                yield Problem(Message("This line is another header, with other columns. Give each table a file."), line)
            elif titles != self.titles:
                yield from self._batch(kept)
                self.titles, kept = titles, {}
        yield from self._batch(kept)

    def _batch(self, kept: dict[int, Sequence[str]]) -> Iterator[Batch]:
        if kept:
            by_column = zip_longest(*kept.values(), self.titles)  # The titles make up for rows that all end early.
            cells = {title: column[:-1] for title, column in zip(self.titles, by_column, strict=False)}
            yield Batch(self.header, list(kept), cells)

    def _find_cell_without_title(self, cells: list[str], line: int) -> Problem | None:
        for index, (title, cell) in enumerate(zip_longest(self.titles, cells)):
            if index and cell and not title:  # pandas writes its index as a first column with no name.
                message = Message(
                    "Cell {number} (“{text}”) has no column name above it. {advice}",
                    number=index + 1,
                    text=cell[:40],
                    advice=self.stray_advice,
                )
                return Problem(message, line)
        return None

    def _is_a_header(self, cells: list[str]) -> bool:
        """Whether the row names most of the recognized columns."""
        fields = self.header.fields
        if len(fields) > 1:
            named = {self.field_by_name.get(name) for name in map(_cell_key, cells)} - {None}
            return len(named) >= len(fields) - (len(fields) > 3)
        return bool(fields) and any(title_key(title) in map(_cell_key, cells[:2]) for title in fields.values())

    def _titles_as_first_spelled(self, cells: list[str]) -> list[str]:
        """Returns the titles of a later header as the first header spells them."""
        spelled = {name: self.header.fields[field] for name, field in self.field_by_name.items()}
        spelled |= {title_key(title): title for title in self.header.titles}
        return [spelled.get(title_key(cell), cell) for cell in cells]

    def _batch_if_tidy(self, lines: Sequence[int], rows: Sequence[Sequence[str]]) -> Batch | None:
        """Returns the rows as a batch if none is empty, ragged or a header. That spares a look at each cell.

        An empty row or a header shows in any column, so it is enough to look at one with few different cells.
        """
        titles = self.titles
        if set(map(len, rows)) != {len(titles)} or not all(titles[1:]):
            return None
        flat: list[str] = reduce(iadd, rows, [])  # This is twice as fast as `chain`.
        cells = {title: flat[index :: len(titles)] for index, title in enumerate(titles)}

        if self.probe not in cells or not self._holds_only_data(cells[self.probe]):
            fields = self.header.fields
            by_variety = sorted(fields.values(), key=lambda name: (name == fields.get("case"), len(set(cells[name]))))
            probes = (title for title in by_variety or titles[:1] if self._holds_only_data(cells[title]))
            self.probe = next(probes, None)
        return None if self.probe is None else Batch(self.header, lines, cells)

    def _holds_only_data(self, column: Sequence[str]) -> bool:
        if self.known_data.issuperset(column):
            return True
        new = set(column) - self.known_data
        if not self.names.isdisjoint(map(_cell_key, new)):
            return False
        if len(self.known_data) < MOST_REMEMBERED:
            self.known_data.update(cell for cell in new if len(cell) < LONGEST_FIELD_NAME)
        return True


def _cell_key(cell: str) -> str:
    return title_key(cell[:LONGEST_FIELD_NAME].strip())


def _row_key(row: Sequence[str]) -> tuple[str, ...]:
    names = list(map(_cell_key, row))
    while names and not names[-1]:
        names.pop()
    return tuple(names)
