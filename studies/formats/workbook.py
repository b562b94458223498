"""Excel workbooks, read as the CSV that the sheet would be saved as."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile, islice

from juryroom.core.chunks import batched
from juryroom.core.errors import Problem, Refusal
from juryroom.core.messages import Message, Text, listed
from juryroom.core.spelling import normalized
from studies.formats.columns import SKIP, Batch, Columns, Header, NoColumn, on_sheet
from studies.formats.grid import HEADER_WITHIN, Rows, find_header, grid_batches
from studies.formats.sheets import is_meant_to_fit, is_nobodys, role_of_sheets, without_sheet_names
from studies.formats.xlsx import Sheet


def workbook_batches(sheets: list[Sheet], columns: Columns, sheet_name: str) -> Iterator[Batch | Problem]:
    """Reads the named sheet or, if none is named, the visible sheets that hold such a table."""
    if not sheet_name:
        return _sheet_batches([sheet for sheet in sheets if sheet.is_visible], columns)
    if named := [sheet for sheet in sheets if sheet.title.casefold() == sheet_name.casefold()]:
        return _sheet_batches(named, columns)
    titles = listed([sheet.title for sheet in sheets])
    raise Refusal(Message("The workbook has no sheet “{name}”. It has {sheets}.", name=sheet_name, sheets=titles))


def _sheet_batches(sheets: list[Sheet], columns: Columns) -> Iterator[Batch | Problem]:
    skipped = set(map(normalized, columns.mapping.get(SKIP, ())))
    sheets = [sheet for sheet in sheets if normalized(sheet.title) not in skipped] or sheets
    heads = {sheet: head for sheet in sheets if (head := list(islice(sheet.rows({}), HEADER_WITHIN)))}
    titles = {normalized(cell) for head in heads.values() for cell in head[0][1]}
    own_columns = without_sheet_names(
        columns, [sheet.title for sheet in heads if normalized(sheet.title) not in titles]
    )
    own_columns = own_columns if len(heads) > 1 else columns
    headers = {sheet: find_header(head, own_columns) for sheet, head in heads.items()}
    fitting = [sheet for sheet, (_, header) in headers.items() if not own_columns.lacking(header)]
    if len(fitting) < 2:
        for sheet in fitting or list(headers)[:1]:
            yield from _table_batches(sheet, headers[sheet][0], columns)
        return
    kept = [sheet for sheet in fitting if not is_nobodys(sheet.title)]
    role = None
    if columns.holds == "ratings" and len(kept) > 1:
        raters = {sheet.title: _raters_in(heads[sheet], *headers[sheet]) for sheet in kept}
        role = role_of_sheets({sheet.title: headers[sheet][1] for sheet in kept}, raters, columns)
    if role is None:
        message = Message(
            "The sheets {names} each hold such a table. Name one with --sheet, or leave the others out by mapping "
            "skip=SHEET.",
            names=_quoted(fitting),
        )
        raise NoColumn(Problem(message), titles=[sheet.title for sheet in fitting])
    for sheet, (start, header) in headers.items():
        if sheet not in fitting and not is_nobodys(sheet.title) and is_meant_to_fit(header, headers[kept[0]][1]):
            try:
                own_columns.require(header.titles, start)
            except NoColumn as lack:
                raise NoColumn(on_sheet(lack.problems[0], sheet.title), titles=[sheet.title]) from None
    columns.note(Message("Read the sheets {names}, one for each {field}.", names=_quoted(kept), field=role or "rater"))
    if unread := [sheet for sheet in heads if sheet not in kept]:
        columns.note(Message("These sheets were not read: {names}.", names=_quoted(unread)))
    for sheet in kept:
        for batch in _table_batches(sheet, headers[sheet][0], own_columns):
            if isinstance(batch, Problem):
                yield on_sheet(batch, sheet.title)
            else:
                yield replace(batch, header=replace(batch.header, sheet=sheet.title, sheet_role=role))


def _quoted(sheets: list[Sheet]) -> Text:
    return listed([f"“{sheet.title}”" for sheet in sheets])


def _raters_in(head: list[tuple[int, list[str]]], start: int, header: Header) -> set[str]:
    if "rater" not in header.fields:
        return set()
    index = header.titles.index(header.fields["rater"])
    return {cells[index] for line, cells in head if line > start and index < len(cells)} - {""}


def _table_batches(sheet: Sheet, start: int, columns: Columns) -> Iterator[Batch | Problem]:
    merged = sheet.merged_cells()
    head = list(islice(sheet.rows(merged), HEADER_WITHIN))
    top = [cells for line, cells in head if line <= start]
    width = len(top[-1])

    def body() -> Iterator[Rows]:
        for batch in batched(dropwhile(lambda row: row[0] <= start, sheet.rows(merged)), columns.rows_at_once):
            yield [line for line, _ in batch], [cells + [""] * (width - len(cells)) for _, cells in batch]

    return grid_batches(top, start, body(), columns, Message("Name that column, or empty it."))
