"""CSV and xlsx that a spreadsheet opens correctly, and that keep text as text."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import IO, Any

from juryroom.core.errors import Conflict
from juryroom.core.messages import Message

Rows = Iterable[Mapping[str, Any]]

# A negative number is no formula.
FORMULA = re.compile(r"(?!-\d+(\.\d+)?(e[+-]\d+)?\Z)[=+\-@\t\r\0]")
# Excel writes what XML cannot hold as _xHHHH_, and so must escape a text that looks like that.
TO_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
SHEET_ROWS, SHEET_COLUMNS, CELL_LENGTH = 2**20, 2**14, 2**15 - 1
PIECE = CELL_LENGTH // len("_x0000_")  # It fits a cell even if every character is escaped.
ROWS, LONG_TEXTS = "rows", "long texts"
LONG_TEXT_COLUMNS = ("cell", "part", "text")
POINTER = f"… [the whole text is on the sheet “{LONG_TEXTS}”, under "


def as_cell(value: Any) -> Any:
    """Returns a list or a dict as JSON text, and any other value as it is."""
    if isinstance(value, list):
        value = list(map(_with_role_first, value))
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value


def _with_role_first(item: Any) -> Any:
    """An upload knows chat messages in a cell by their first key, and PostgreSQL does not keep the order of keys."""
    return {"role": item["role"], **item} if isinstance(item, dict) and "role" in item else item


def csv_lines(columns: Sequence[str], rows: Rows) -> Iterator[str]:
    buffer = io.StringIO()
    buffer.write("\ufeff")  # Without the mark, Excel reads UTF-8 as the local code page.
    writer = csv.writer(buffer)
    writer.writerow(map(_guard_formula, columns))
    for row in rows:
        writer.writerow(_guard_formula(row.get(column)) for column in columns)
        if buffer.tell() > 64_000:
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue()


def _guard_formula(cell: Any) -> Any:
    """Puts an apostrophe before a text that a spreadsheet would run as a formula.

    A text that only looks guarded, such as '=1, gets one too, so that `unguarded` can undo this exactly.
    """
    if isinstance(cell, str):
        return f"'{cell}" if FORMULA.match(cell.lstrip("'")) else cell
    return as_cell(cell)


def unguarded(cell: str) -> str:
    """Returns the text that `csv_lines` wrote as this cell."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell.lstrip("'")) else cell


def write_workbook(file: IO[bytes], columns: Sequence[str], rows: Rows) -> None:
    """Rows that a sheet cannot hold go on to the next, and a text that a cell cannot hold to a sheet of its own."""
    from openpyxl import Workbook  # It is slow to load.
    from openpyxl.utils import get_column_letter

    if len(columns) > SHEET_COLUMNS:
        raise Conflict(Message("A sheet holds at most {most:,} columns. Download another format.", most=SHEET_COLUMNS))
    book = Workbook(write_only=True)
    table, long_texts = _Sheets(book, ROWS, columns), _Sheets(book, LONG_TEXTS, LONG_TEXT_COLUMNS)
    table.make_room()
    for row in rows:
        table.make_room()
        values = [as_cell(row.get(column)) for column in columns]
        for index, text in enumerate(values):
            if isinstance(text, str) and len(text) > PIECE and not _fits_in_cell(text):
                place = f"{table.sheet.title}!{get_column_letter(index + 1)}{table.filled + 1}"
                values[index] = f"{text[:PIECE]}{POINTER}{place}]"
                for part, start in enumerate(range(0, len(text), PIECE), start=1):
                    long_texts.make_room()
                    long_texts.append([place, part, text[start : start + PIECE]])
        table.append(values)
    book.save(file)


class _Sheets:
    """One table, on as many sheets as it takes."""

    def __init__(self, book: Any, title: str, header: Sequence[str]) -> None:
        from openpyxl.cell import WriteOnlyCell

        self.book, self.title, self.header, self.new_cell = book, title, header, WriteOnlyCell
        self.count, self.filled = 0, SHEET_ROWS

    def make_room(self) -> None:
        if self.filled == SHEET_ROWS:
            self.count, self.filled = self.count + 1, 0
            self.sheet = self.book.create_sheet(self.title if self.count == 1 else f"{self.title} {self.count}")
            self.sheet.freeze_panes = "A2"
            self.append(self.header)

    def append(self, values: Iterable[Any]) -> None:
        self.sheet.append(list(map(self._cell, values)))
        self.filled += 1

    def _cell(self, value: Any) -> Any:
        if isinstance(value, datetime):
            return value.astimezone(UTC).replace(tzinfo=None)  # Excel knows no time zones.
        if not isinstance(value, str):
            return value
        cell = self.new_cell(self.sheet, _escaped(value))
        cell.data_type = "s"  # openpyxl would take =A1 for a formula, and #N/A for an error.
        return cell


def _escaped(text: str) -> str:
    return TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _fits_in_cell(text: str) -> bool:
    """Excel counts an emoji as two."""
    return len(_escaped(text).encode("utf-16-le")) <= 2 * CELL_LENGTH
