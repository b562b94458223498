"""Juryroom's own workbooks, read back whole: a table may go on over several sheets, and a long text stands apart."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import IO

from juryroom.core.errors import Problem, Refusal
from juryroom.core.files.spreadsheets import LONG_TEXT_COLUMNS, LONG_TEXTS, PIECE, POINTER, ROWS
from juryroom.core.messages import Message
from studies.formats.columns import Batch, Columns
from studies.formats.workbook import workbook_batches
from studies.formats.xlsx import Sheet, open_sheets

OWN_SHEET = re.compile(rf"({ROWS}|{LONG_TEXTS})( \d+)?")
PARTS = Columns(
    dict.fromkeys(LONG_TEXT_COLUMNS, ()),
    lambda header: [name for name in LONG_TEXT_COLUMNS if name not in header.fields],
    Message("Leave the sheet “{sheet}” as it was downloaded.", sheet=LONG_TEXTS),
)
CUT_SHORT = Message(
    "A text in this row is cut short, and the sheet “{sheet}” does not hold the rest. Download the file again.",
    sheet=LONG_TEXTS,
)


def whole_workbook_batches(file: IO[bytes], columns: Columns, sheet_name: str) -> Iterator[Batch | Problem]:
    """Reads any workbook. One that is not a download passes through unchanged."""
    with open_sheets(file) as sheets:
        own_sheets = [sheet.title for sheet in sheets if OWN_SHEET.fullmatch(sheet.title)]
        long_texts = _long_texts(sheets, [name for name in own_sheets if name.startswith(LONG_TEXTS)])
        tables = [name for name in own_sheets if name.startswith(ROWS)]
        for name in tables if len(own_sheets) > 1 and tables and not sheet_name else [sheet_name]:
            for batch in workbook_batches(sheets, columns, name):
                yield _with_whole_texts(batch, long_texts) if own_sheets and isinstance(batch, Batch) else batch


def _long_texts(sheets: list[Sheet], sheet_names: list[str]) -> dict[str, str]:
    """Returns each long text under the place of its cell, such as rows!D2."""
    parts = defaultdict(list)
    for name in sheet_names:
        for batch in workbook_batches(sheets, PARTS, name):
            if isinstance(batch, Problem):
                raise Refusal(PARTS.advice)
            for row in batch.rows():
                parts[row.get("cell")].append((row.get("part").zfill(9), row.get("text")))
    return {place: "".join(text for _, text in sorted(numbered)) for place, numbered in parts.items()}


def _with_whole_texts(batch: Batch, long_texts: Mapping[str, str]) -> Batch:
    def whole(cell: str | None, line: int) -> str | None:
        if not (isinstance(cell, str) and cell.startswith(POINTER, PIECE)):
            return cell
        text = long_texts.get(cell[PIECE + len(POINTER) : -1], "")
        if not text.startswith(cell[:PIECE]):
            raise Refusal(Problem(CUT_SHORT, line))
        return text

    return replace(batch, cells={title: list(map(whole, cells, batch.lines)) for title, cells in batch.cells.items()})
