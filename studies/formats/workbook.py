"""Reads an Excel workbook as the CSV that its sheets would be saved as."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import dropwhile, islice
from typing import IO

from juryroom.core.chunks import batched
from juryroom.core.errors import Problem, Refusal
from juryroom.core.files.spreadsheets import LONG_TEXT_COLUMNS, LONG_TEXTS, PIECE, POINTER, ROWS
from juryroom.core.messages import Message, listed
from juryroom.core.spelling import normalized
from studies.formats.columns import SKIP, Batch, Columns, Header, NoColumn, on_sheet, quoted
from studies.formats.grid import HEADER_WITHIN, Rows, find_header, grid_batches
from studies.formats.roles import guess_role_of_sheets, is_meant_to_fit, is_summary_sheet, without_sheet_names
from studies.formats.xlsx import Sheet, open_sheets

OWN_SHEET = re.compile(rf"({ROWS}|{LONG_TEXTS})( \d+)?")
LONG_TEXT_PARTS = Columns(
    dict.fromkeys(LONG_TEXT_COLUMNS, ()),
    lambda header: [name for name in LONG_TEXT_COLUMNS if name not in header.fields],
    Message("Leave the sheet “{sheet}” as it was downloaded.", sheet=LONG_TEXTS),
)
CUT_SHORT = Message(
    "A text in this row is cut short, and the sheet “{sheet}” does not hold the rest. Download the file again.",
    sheet=LONG_TEXTS,
)


def workbook_batches(file: IO[bytes], columns: Columns, sheet_name: str) -> Iterator[Batch | Problem]:
    """Reads a workbook. In Juryroom's own, a table may go on over several sheets, and long texts stand apart."""
    with open_sheets(file) as sheets:
        own_sheets = [sheet.title for sheet in sheets if OWN_SHEET.fullmatch(sheet.title)]
        long_texts = _long_texts(sheets, [name for name in own_sheets if name.startswith(LONG_TEXTS)])
        tables = [name for name in own_sheets if name.startswith(ROWS)]
        for name in tables if len(own_sheets) > 1 and tables and not sheet_name else [sheet_name]:
            for batch in _chosen_sheet_batches(sheets, columns, name):
                yield _restore_long_texts(batch, long_texts) if own_sheets and isinstance(batch, Batch) else batch


def _long_texts(sheets: list[Sheet], sheet_names: list[str]) -> dict[str, str]:
    """Returns each long text under the place of its cell, such as rows!D2."""
    parts = defaultdict(list)
    for name in sheet_names:
        for batch in _chosen_sheet_batches(sheets, LONG_TEXT_PARTS, name):
            if isinstance(batch, Problem):
                raise Refusal(LONG_TEXT_PARTS.advice)
            for row in batch.rows():
                parts[row.get("cell")].append((row.get("part").zfill(9), row.get("text")))
    return {place: "".join(text for _, text in sorted(numbered)) for place, numbered in parts.items()}


def _restore_long_texts(batch: Batch, long_texts: Mapping[str, str]) -> Batch:
    """Puts the whole text into each cell that was cut short and points to the rest."""

    def whole(cell: str | None, line: int) -> str | None:
        if not (isinstance(cell, str) and cell.startswith(POINTER, PIECE)):
            return cell
        text = long_texts.get(cell[PIECE + len(POINTER) : -1], "")
        if not text.startswith(cell[:PIECE]):
            raise Refusal(Problem(CUT_SHORT, line))
        return text

    return replace(batch, cells={title: list(map(whole, cells, batch.lines)) for title, cells in batch.cells.items()})


def _chosen_sheet_batches(sheets: list[Sheet], columns: Columns, sheet_name: str) -> Iterator[Batch | Problem]:
    """Reads the named sheet or, if none is named, the visible sheets that hold such a table."""
    if not sheet_name:
        return _sheet_batches([sheet for sheet in sheets if sheet.is_visible], columns)
    if named := [sheet for sheet in sheets if sheet.title.casefold() == sheet_name.casefold()]:
        return _sheet_batches(named, columns)
    titles = listed([sheet.title for sheet in sheets])
    raise Refusal(Message("The workbook has no sheet “{name}”. It has {sheets}.", name=sheet_name, sheets=titles))


def _sheet_batches(sheets: list[Sheet], columns: Columns) -> Iterator[Batch | Problem]:
    """Reads the one sheet that has the needed columns or, if each is a rater's or a system's, all of them."""
    skipped = set(map(normalized, columns.mapping.get(SKIP, ())))
    sheets = [sheet for sheet in sheets if normalized(sheet.title) not in skipped] or sheets
    heads = {sheet: head for sheet in sheets if (head := list(islice(sheet.rows({}), HEADER_WITHIN)))}
    titles = {normalized(cell) for head in heads.values() for cell in head[0][1]}
    sheet_names = [sheet.title for sheet in heads if normalized(sheet.title) not in titles]
    own_columns = without_sheet_names(columns, sheet_names) if len(heads) > 1 else columns
    headers = {sheet: find_header(head, own_columns) for sheet, head in heads.items()}
    fitting = [sheet for sheet, (_, header) in headers.items() if not own_columns.lacking(header)]
    if len(fitting) < 2:
        for sheet in fitting or list(headers)[:1]:
            yield from _table_batches(sheet, headers[sheet][0], columns)
        return
    kept = [sheet for sheet in fitting if not is_summary_sheet(sheet.title)]
    role = None
    if columns.holds == "ratings" and len(kept) > 1:
        raters = {sheet.title: _raters_in(heads[sheet], *headers[sheet]) for sheet in kept}
        role = guess_role_of_sheets({sheet.title: headers[sheet][1] for sheet in kept}, raters, columns)
    if role is None:
        message = Message(
            "The sheets {names} each hold such a table. Name one with --sheet, or leave the others out by mapping "
            "skip=SHEET.",
            names=quoted(sheet.title for sheet in fitting),
        )
        raise NoColumn(message, titles=[sheet.title for sheet in fitting])
    for sheet, (start, header) in headers.items():
        if sheet not in fitting and not is_summary_sheet(sheet.title) and is_meant_to_fit(header, headers[kept[0]][1]):
            try:
                own_columns.require(header.titles, start)
            except NoColumn as lack:
                raise NoColumn(on_sheet(lack.problems[0], sheet.title), titles=[sheet.title]) from None
    names = quoted(sheet.title for sheet in kept)
    columns.note(Message("Read the sheets {names}, one for each {field}.", names=names, field=role or "rater"))
    if unread := [sheet.title for sheet in heads if sheet not in kept]:
        columns.note(Message("These sheets were not read: {names}.", names=quoted(unread)))
    for sheet in kept:
        for batch in _table_batches(sheet, headers[sheet][0], own_columns):
            if isinstance(batch, Problem):
                yield on_sheet(batch, sheet.title)
            else:
                yield replace(batch, header=replace(batch.header, sheet=sheet.title, sheet_role=role))


def _raters_in(head: list[tuple[int, list[str]]], start: int, header: Header) -> set[str]:
    if "rater" not in header.fields:
        return set()
    index = header.titles.index(header.fields["rater"])
    return {cells[index] for line, cells in head if line > start and index < len(cells)} - {""}


def _table_batches(sheet: Sheet, start: int, columns: Columns) -> Iterator[Batch | Problem]:
    """Yields the rows of one sheet, whose header is on the line `start`."""
    merged = sheet.merged_cells()
    head = list(islice(sheet.rows(merged), HEADER_WITHIN))
    top = [cells for line, cells in head if line <= start]
    width = len(top[-1])

    def body() -> Iterator[Rows]:
        for batch in batched(dropwhile(lambda row: row[0] <= start, sheet.rows(merged)), columns.rows_at_once):
            yield [line for line, _ in batch], [cells + [""] * (width - len(cells)) for _, cells in batch]

    return grid_batches(top, start, body(), columns, Message("Name that column, or empty it."))
