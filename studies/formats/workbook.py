"""Excel workbooks, read as the CSV that the sheet would be saved as."""

import datetime
import re
import warnings
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import IO, Any

import openpyxl
from openpyxl.utils import range_boundaries

from studies.batching import batched
from studies.formats.columns import Batch, Columns
from studies.formats.grid import HEADER_WITHIN, find_header, grid_batches
from studies.formats.limits import MAX_FILE_BYTES, MAX_PACKED_ROWS
from tenancy.refusals import Problem, Refusal, TooLarge
from tenancy.wording import listed, say

# openpyxl passes on whatever its zip and XML readers raise.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, SyntaxError, LookupError, ValueError, TypeError)
# Excel stores what XML cannot hold under such an escape, which openpyxl leaves in.
ESCAPE = re.compile(r"_x(?!0000)(00[01][0-9A-F]|005F|FFF[EF])_")
MERGE = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]{1,3}\d+:[A-Z]{1,3}\d+)"')

# Its warnings are about styles and extensions that it would drop on saving.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


def workbook_batches(file: IO[bytes], columns: Columns, sheet_name: str) -> Iterator[Batch | Problem]:
    try:
        if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_FILE_BYTES:
            raise TooLarge(say("A file may be at most {most} MB, unpacked.", most=MAX_FILE_BYTES // 2**20))
        with closing(openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)) as book:
            yield from _sheet_batches(_sheets(book, sheet_name), columns)
    except DAMAGE:
        raise Refusal(
            say("This is a zip archive, and not a whole Excel workbook. Save it again as xlsx or CSV.")
        ) from None


def _sheets(book: Any, name: str) -> list[Any]:
    if not name:
        return [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if named := [sheet for sheet in book.worksheets if sheet.title.casefold() == name.casefold()]:
        return named
    raise Refusal(
        say("The workbook has no sheet “{name}”. It has {sheets}.", name=name, sheets=listed(book.sheetnames))
    )


def _sheet_batches(sheets: list[Any], columns: Columns) -> Iterator[Batch | Problem]:
    heads = {sheet: list(islice(_rows(sheet, {}), HEADER_WITHIN)) for sheet in sheets}
    found = {sheet: find_header(head, columns) for sheet, head in heads.items() if head}
    fitting = [sheet for sheet, (_, header) in found.items() if not columns.lacking(header)]
    if len(fitting) > 1:
        names = listed([f"“{sheet.title}”" for sheet in fitting])
        raise Refusal(
            say("The sheets {names} each hold such a table. Name one, or save it as a file of its own.", names=names)
        )
    for sheet in fitting or list(found)[:1]:
        merged = _merged_down(sheet)
        start, header = found[sheet]
        columns.require(header.titles, start)
        width = len(header.titles)
        for batch in batched((row for row in _rows(sheet, merged) if row[0] > start), columns.rows_at_once):
            rows = [cells + [""] * (width - len(cells)) for _, cells in batch]
            yield from grid_batches(header, [line for line, _ in batch], rows, say("Name that column, or empty it."))


def _merged_down(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By the line on which they start, the column and the last line of cells merged downward.

    When it streams a sheet, openpyxl skips these: they come after the rows.
    """
    found, tail = defaultdict(list), b""
    with sheet._get_source() as source:
        while block := source.read(2**20):
            for reference in MERGE.findall(text := tail + block):
                column, first, _, last = range_boundaries(reference.decode())
                found[first].append((column - 1, last))
            tail = text[-80:]
    return found


def _rows(sheet: Any, merged: dict[int, list[tuple[int, int]]]) -> Iterator[tuple[int, list[str]]]:
    """Those that are not empty, with their numbers. A cell that is merged downward stands in each of its rows."""
    sheet.reset_dimensions()  # Some programs state a wrong size, which would cut the sheet short.
    carried: dict[int, tuple[int, str]] = {}
    for line, values in enumerate(sheet.iter_rows(values_only=True), start=1):
        if line > MAX_PACKED_ROWS:
            raise TooLarge(say("A sheet may have at most {most:,} rows.", most=MAX_PACKED_ROWS))
        cells = list(map(_text, values))
        while cells and not cells[-1]:
            cells.pop()
        for column, last in merged.get(line, ()):
            carried[column] = last, "".join(cells[column : column + 1])
        for column, (last, text) in carried.items() if cells else ():
            if line <= last and text:
                cells += [""] * (column + 1 - len(cells))
                cells[column] = text
        if cells:
            yield line, cells


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # The digits that Excel shows.
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    text = "" if value is None else str(value)
    return ESCAPE.sub(lambda found: chr(int(found[1], 16)).replace("\r", ""), text)
