"""Splitting lines into rows, in a file whose quotes may be plain text.

Google Sheets and many scripts write a quote as it was typed. By the rules of CSV, one at the start of a cell swallows
every row up to the next quote. So a quoted cell of several lines is checked: are its lines rows of this table?
"""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from itertools import accumulate, islice, repeat, tee

from juryroom.core.errors import Problem
from juryroom.core.messages import Message, Text
from studies.formats.row_shapes import LONGEST_NAME, RegularColumns, shape_of

NEIGHBOURS = 100  # The lines on either side of a doubtful row that it is compared with.
QUOTING = Message('Put the whole cell between quotes, and write each quote inside it twice ("").')

Rows = list[list[str]]


class BadQuote(Exception):
    def __init__(self, message: Text, line: int) -> None:
        self.problem = Problem(message, line)


class RowReader:
    """Reads rows by the rules of CSV, and reads a line by itself where a stray quote would swallow the next ones."""

    def __init__(
        self, lines: Iterator[str], line: int, separator: str, padded: bool, note: Callable[[Text], None]
    ) -> None:
        """The first of `lines` is the header's, and has the number `line`."""
        self.lines = tee(lines, 1)[0]  # A copy of a tee reads ahead, and loses nothing.
        self.line, self.separator, self.padded, self.note = line, separator, padded, note
        mark = re.escape(separator)
        self.cell = re.compile(rf'{" *" if padded else ""}(?:"((?:[^"]|"")*+)" *|([^{mark}]*))(?:{mark}|\Z)')
        first = next(copy(self.lines))
        self.width = len(next(csv.reader([first], delimiter=separator, skipinitialspace=padded)))
        self.escapes = first.startswith('"')  # Whether the file's writer is known to quote by the rules.
        self.earlier: Rows = []
        self.regular, self.compared_until = RegularColumns([]), 0
        self.nearby: set[tuple[int, str]] = set()  # The places and shapes of the short cells in the rows around.
        self.has_stray = False

    def header(self) -> list[str]:
        _, [titles], _ = self._read(1)
        self.width, self.earlier, self.compared_until = len(titles), [], 0
        return titles

    def batches(self, size: int) -> Iterator[tuple[Sequence[int], Rows]]:
        """Yields rows with the lines on which they start. The rows above a bad quote come before it is raised."""
        step = size
        starts: list[int] = []
        rows: Rows = []
        try:
            while True:
                more_starts, more_rows, had_a_stray = self._read(min(step, size - len(rows)))
                # What was read past a stray quote is read again, so after one the steps start small.
                step = 1 if had_a_stray else min(2 * step, size)
                if len(more_rows) == size:
                    yield more_starts, more_rows
                    continue
                starts += more_starts
                rows += more_rows
                if rows and (len(rows) == size or not more_rows):
                    yield starts, rows
                    starts, rows = [], []
                if not more_rows:
                    return
        except BadQuote:
            yield starts, rows
            raise

    def _read(self, count: int) -> tuple[Sequence[int], Rows, bool]:
        """Returns up to `count` rows with their lines, and whether it stopped for a doubtful quote."""
        ahead = copy(self.lines)
        reader = csv.reader(ahead, delimiter=self.separator, strict=True, skipinitialspace=self.padded)
        rows: Rows = []
        error = None
        try:
            rows.extend(islice(reader, count))
        except csv.Error as raised:
            error = raised
        if error and not rows:
            return self._read_row_with_stray_quote(error)
        lost_a_tab = self.separator == "\t" and set(map(len, rows)) != {self.width}
        starts: Sequence[int] = range(self.line, self.line + len(rows))
        if error or lost_a_tab or reader.line_num > len(rows):
            lines = list(islice(copy(self.lines), reader.line_num))
            breaks = map(str.count, map("".join, rows), repeat("\n"))
            offsets = list(accumulate(map((1).__add__, breaks), initial=0))
            kept = self._count_sound_rows(rows, lines, offsets, lost_a_tab)
            if not kept and rows:
                return self._read_row_with_stray_quote(None)
            starts = [self.line + offset for offset in offsets[:kept]]
            if error or kept < len(rows):
                self._advance(offsets[kept])
                self.earlier = [*self.earlier, *rows[:kept]][-NEIGHBOURS:]
                return starts, rows[:kept], True
        self.lines, self.line = ahead, self.line + reader.line_num
        self.earlier = [*self.earlier, *rows[-NEIGHBOURS:]][-NEIGHBOURS:]
        return starts, rows, False

    def _count_sound_rows(self, rows: Rows, lines: list[str], offsets: list[int], lost_a_tab: bool) -> int:
        """Counts the rows above the first that stray quotes may have made."""
        separators = list(map(str.count, lines, repeat(self.separator)))
        for offset in offsets[:-1]:
            separators[offset] = -1
        # Nearly always, no quoted cell has a line that could be a row.
        if not lost_a_tab and max(separators) < self._fewest_separators:
            self.escapes |= offsets[-1] > len(rows)
            return len(rows)
        for index, (row, start, end) in enumerate(zip(rows, offsets, offsets[1:], strict=False)):
            try:
                if (end > start + 1 or len(row) < self.width) and self._has_stray_quotes(row, lines[start:end], start):
                    return index
            except BadQuote:
                if not index:
                    raise
                return index  # It is raised on the next reading, after the rows above it.
        return len(rows)

    def _read_row_with_stray_quote(self, error: csv.Error | None) -> tuple[Sequence[int], Rows, bool]:
        """Reads the next line as a row whose quotes are text, or raises if it is the start of a damaged cell."""
        line, text = self.line, next(copy(self.lines))
        if error and not self._is_a_row_by_itself(text):
            message = Message(
                "A quoted cell in this row does not end properly ({error}). {quoting}", error=error, quoting=QUOTING
            )
            raise BadQuote(message, line)
        if not self.has_stray:
            self.has_stray = True
            self.note(Message("Quotes that enclose no cell, first on line {line}, were read as text.", line=line))
        self._advance(1)
        return [line], [self._split(text)], True

    @property
    def _fewest_separators(self) -> int:
        """A line with fewer is no row, even of a file that leaves off empty cells."""
        return self.width // 2

    def _advance(self, count: int) -> None:
        next(islice(self.lines, count, count), None)
        self.line += count

    def _split(self, line: str) -> list[str]:
        """Splits one line by itself. A quote that does not enclose a whole cell is text."""
        line = line.rstrip("\r\n")
        plain = line.split(self.separator)
        if '"' not in line:
            return plain
        cells = []
        for match in self.cell.finditer(line):
            cells.append(match[2] if match[1] is None else match[1].replace('""', '"'))
            if not match[0].endswith(self.separator):
                break
        # Nobody types a tab into a cell, so two quotes with one between them belong to two cells.
        is_plain = self.separator == "\t" and len(cells) < len(plain) == self.width
        return plain if is_plain else cells

    def _has_stray_quotes(self, row: list[str], lines: list[str], offset: int) -> bool:
        """Whether stray quotes made a row that keeps the rules of CSV. It raises if that cannot be told."""
        if len(lines) == 1:
            return self.separator == "\t" and len(row) < len(self._split(lines[0]))
        if self._holds_no_rows(lines):
            self.escapes = True
            return False
        opening, *swallowed = map(self._split, filter(str.strip, lines))
        self._compare_with_neighbours(offset, len(lines))
        alike = [len(cells) <= self.width and self.regular.is_like_a_row(cells) for cells in swallowed]
        all_fit = all(len(cells) == self.width for cells in (opening, *swallowed))
        # The cells after a closing quote look like a row's in either reading, so the opening line must look so too.
        opens_a_row = len(opening) <= self.width and self.regular.is_like_a_row(opening)
        is_unlike = len(self.regular) > 1 and not any(map(self.regular.matches, swallowed))
        if opens_a_row and all(alike):
            is_stray = None if self.escapes else True
        elif opens_a_row and 2 * sum(alike) >= len(alike) and not self.escapes:
            is_stray = True if all_fit else None
        elif not all_fit or self.escapes:
            is_stray = False
        elif self.separator == "\t":
            is_stray = not is_unlike
        else:
            is_stray = False if is_unlike or self._is_prose([opening, *swallowed]) else None
        if is_stray is None or self._speaks_against(is_stray, row, [opening, *swallowed]):
            message = Message(
                "A quote opens on this line and closes on line {last}, but the lines between look like rows of their "
                "own. If they are, put that cell between quotes and write the quote inside it twice. If they are one "
                "cell, save the file as xlsx or JSON.",
                last=self.line + offset + len(lines) - 1,
            )
            raise BadQuote(message, self.line + offset)
        return is_stray

    def _enclosed_cells(self, row: list[str], lines: Rows) -> list[tuple[int, str]]:
        """Returns the places and texts of the cells that two quotes would have swallowed, if both are stray.

        A typed comment may have separators of its own. So the columns before it are counted from the start of each
        line, and those after it from the end.
        """
        spanning = [index for index, cell in enumerate(row) if "\n" in cell]
        if len(spanning) != 1 or len(row) != self.width:
            return []
        before, after = range(spanning[0]), range(spanning[0] + 1 - self.width, 0)
        enclosed = []
        for number, cells in enumerate(lines):
            places = [*(before if number else ()), *(after if number < len(lines) - 1 else ())]
            is_whole = len(cells) >= self.width or (not after and len(cells) == len(before))
            enclosed += [(place % self.width, cells[place] if is_whole else "") for place in places]
        return enclosed

    def _is_like_its_column(self, place: int, cell: str, row: list[str]) -> bool:
        if not cell.strip() or (cell.startswith(" ") and not self.padded):
            return False
        return shape_of(cell) == shape_of(row[place]) or (place, shape_of(cell)) in self.nearby

    def _speaks_against(self, is_stray: bool, row: list[str], lines: Rows) -> bool:
        """Whether the text between the quotes contradicts what the lines as a whole suggested."""
        enclosed = self._enclosed_cells(row, lines)
        alike = [(place, cell) for place, cell in enclosed if self._is_like_its_column(place, cell, row)]
        if is_stray:
            return bool(enclosed) and not alike and len(self.regular) > 1
        # An output may hold a table of numbers, so it takes a name or a code, or else every cell.
        has_a_name = any(shape_of(cell) != "#" for _, cell in alike)
        are_enough = 3 * len(alike) >= len(enclosed) if has_a_name else len(alike) == len(enclosed)
        return are_enough and len({place for place, _ in alike}) > 1

    def _is_prose(self, rows: Rows) -> bool:
        """In prose a space follows a comma."""
        return not self.padded and any(cell.startswith(" ") for cells in rows for cell in cells[1:])

    def _is_a_row_by_itself(self, line: str) -> bool:
        """Whether a line that breaks the rules of CSV is a whole row, and not the start of a damaged cell."""
        cells = self._split(line)
        self._compare_with_neighbours(0, 1)
        following = next((text for text in islice(copy(self.lines), 1, NEIGHBOURS) if text.strip()), None)
        if not self._fits_table(cells) or (following and not self._fits_table(self._split(following))):
            return False
        if self.separator == "\t" and not self.escapes:
            return True
        opened = [cell.strip() for cell in cells if cell.lstrip().startswith('"')]
        if any(cell.count('"') > 2 and cell.endswith('"') for cell in opened):  # Are the outer two part of the text?
            return False
        is_cut_short = self.escapes or not line.endswith("\n")
        return not (is_cut_short and any(cell.replace('""', "").count('"') == 1 for cell in opened))

    def _fits_table(self, cells: list[str]) -> bool:
        return len(cells) == self.width or (len(cells) < self.width and self.regular.is_like_a_row(cells))

    def _compare_with_neighbours(self, offset: int, length: int) -> None:
        """Learns from the rows around a doubtful one what a row looks like, and whether the writer keeps the rules."""
        if self.line + offset < self.compared_until:
            return
        self.compared_until = self.line + offset + NEIGHBOURS
        lines = list(islice(copy(self.lines), offset + length + NEIGHBOURS))
        rows = [*self.earlier[-NEIGHBOURS:], *self._rows_in(lines[:offset]), *self._rows_in(lines[offset + length :])]
        self.regular = RegularColumns(rows[-3 * NEIGHBOURS :])
        self.nearby = {
            (place, shape_of(cell)) for row in rows for place, cell in enumerate(row) if len(cell) <= LONGEST_NAME
        }

    def _rows_in(self, lines: list[str]) -> Iterator[list[str]]:
        """Yields the rows that keep the rules of CSV, and notices any quoting that no stray quote could explain."""
        reader = csv.reader(lines, delimiter=self.separator, strict=True, skipinitialspace=self.padded)
        while (start := reader.line_num) < len(lines):
            try:
                row = next(reader)
            except csv.Error:
                continue
            row_lines = lines[start : reader.line_num]
            if row_lines[1:]:
                self.escapes |= self._holds_no_rows(row_lines)
            elif len(row) == self.width:
                doubles_a_quote = '""' in row_lines[0] and any('"' in cell and cell not in row_lines[0] for cell in row)
                self.escapes |= doubles_a_quote or any(self.separator in cell for cell in row)
            if row:
                yield row

    def _holds_no_rows(self, lines: list[str]) -> bool:
        """Whether the lines of a quoted cell have too few separators to be rows. This settles nearly every cell."""
        swallowed = [*filter(str.strip, lines)][1:3]
        return all(line.count(self.separator) < self._fewest_separators for line in swallowed)
