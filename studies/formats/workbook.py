"""Excel workbooks, read as the CSV that the sheet would be saved as."""

import datetime
import re
import warnings
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import dropwhile, islice
from typing import IO, Any

import openpyxl
from openpyxl.utils import range_boundaries

from juryroom.core.chunks import batched
from juryroom.core.errors import Problem, Refusal, TooLarge
from juryroom.core.spelling import normalized
from juryroom.core.wording import listed, say
from studies.formats.columns import SKIP, Batch, Columns, Header, NoColumn, on_sheet
from studies.formats.grid import HEADER_WITHIN, Rows, find_header, grid_batches
from studies.formats.limits import MAX_FILE_BYTES, MAX_PACKED_ROWS
from studies.formats.sheets import is_meant_to_fit, is_nobodys, role_of_sheets, without_sheet_names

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
    skipped = set(map(normalized, columns.mapping.get(SKIP, ())))
    sheets = [sheet for sheet in sheets if normalized(sheet.title) not in skipped] or sheets
    heads = {sheet: head for sheet in sheets if (head := list(islice(_rows(sheet, {}), HEADER_WITHIN)))}
    titles = {normalized(cell) for head in heads.values() for cell in head[0][1]}
    own_columns = without_sheet_names(
        columns, [sheet.title for sheet in heads if normalized(sheet.title) not in titles]
    )
    own_columns = own_columns if len(heads) > 1 else columns
    found = {sheet: find_header(head, own_columns) for sheet, head in heads.items()}
    fitting = [sheet for sheet, (_, header) in found.items() if not own_columns.lacking(header)]
    if len(fitting) < 2:
        for sheet in fitting or list(found)[:1]:
            yield from _table_batches(sheet, found[sheet][0], columns)
        return
    kept = [sheet for sheet in fitting if not is_nobodys(sheet.title)]
    role = None
    if columns.holds == "ratings" and len(kept) > 1:
        raters = {sheet.title: _raters_in(heads[sheet], *found[sheet]) for sheet in kept}
        role = role_of_sheets({sheet.title: found[sheet][1] for sheet in kept}, raters, columns)
    if role is None:
        message = say(
            "The sheets {names} each hold such a table. Name one with --sheet, or leave the others out by mapping "
            "skip=SHEET.",
            names=_quoted(fitting),
        )
        raise NoColumn(Problem(message), titles=[sheet.title for sheet in fitting])
    for sheet, (start, header) in found.items():
        if sheet not in fitting and not is_nobodys(sheet.title) and is_meant_to_fit(header, found[kept[0]][1]):
            try:
                own_columns.require(header.titles, start)
            except NoColumn as lack:
                raise NoColumn(on_sheet(lack.problems[0], sheet.title), titles=[sheet.title]) from None
    columns.note(say("Read the sheets {names}, one for each {field}.", names=_quoted(kept), field=role or "rater"))
    if unread := [sheet for sheet in heads if sheet not in kept]:
        columns.note(say("These sheets were not read: {names}.", names=_quoted(unread)))
    for sheet in kept:
        for batch in _table_batches(sheet, found[sheet][0], own_columns):
            if isinstance(batch, Problem):
                yield on_sheet(batch, sheet.title)
            else:
                yield replace(batch, header=replace(batch.header, sheet=sheet.title, sheet_role=role))


def _quoted(sheets: list[Any]) -> str:
    return listed([f"“{sheet.title}”" for sheet in sheets])


def _raters_in(head: list[tuple[int, list[str]]], start: int, header: Header) -> set[str]:
    if "rater" not in header.fields:
        return set()
    index = header.titles.index(header.fields["rater"])
    return {cells[index] for line, cells in head if line > start and index < len(cells)} - {""}


def _table_batches(sheet: Any, start: int, columns: Columns) -> Iterator[Batch | Problem]:
    merged = _merged_down(sheet)
    head = list(islice(_rows(sheet, merged), HEADER_WITHIN))
    top = [cells for line, cells in head if line <= start]
    width = len(top[-1])

    def body() -> Iterator[Rows]:
        for batch in batched(dropwhile(lambda row: row[0] <= start, _rows(sheet, merged)), columns.rows_at_once):
            yield [line for line, _ in batch], [cells + [""] * (width - len(cells)) for _, cells in batch]

    return grid_batches(top, start, body(), columns, say("Name that column, or empty it."))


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
    return ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
