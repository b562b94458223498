"""Juryroom's own workbooks, read back whole: a table may go on over several sheets, and a long text stands apart."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import IO

from juryroom.core.errors import Problem, Refusal
from juryroom.core.files.spreadsheets import LONG_TEXT_COLUMNS, LONG_TEXTS, PIECE, POINTER, ROWS
from juryroom.core.wording import say
from studies.formats.columns import Batch, Columns
from studies.formats.text import BLOCK
from studies.formats.workbook import DAMAGE, workbook_batches

OWN_SHEET = re.compile(rf'<sheet [^>]*?name="((?:{ROWS}|{LONG_TEXTS})(?: \d+)?)"')
PARTS = Columns(
    dict.fromkeys(LONG_TEXT_COLUMNS, ()),
    lambda header: [name for name in LONG_TEXT_COLUMNS if name not in header.fields],
    say("Leave the sheet “{sheet}” as it was downloaded.", sheet=LONG_TEXTS),
)
CUT_SHORT = say(
    "A text in this row is cut short, and the sheet “{sheet}” does not hold the rest. Download the file again.",
    sheet=LONG_TEXTS,
)


def whole_workbook_batches(file: IO[bytes], columns: Columns, sheet_name: str) -> Iterator[Batch | Problem]:
    """Reads any workbook. One that is not a download passes through unchanged."""
    own_sheets = _own_sheets(file)
    long_texts = _long_texts(file, [name for name in own_sheets if name.startswith(LONG_TEXTS)])
    tables = [name for name in own_sheets if name.startswith(ROWS)]
    for name in tables if len(own_sheets) > 1 and tables and not sheet_name else [sheet_name]:
        for batch in workbook_batches(file, columns, name):
            yield _with_whole_texts(batch, long_texts) if own_sheets and isinstance(batch, Batch) else batch


def _own_sheets(file: IO[bytes]) -> list[str]:
    """Asks the archive, as openpyxl would first load every text of the workbook."""
    try:
        with zipfile.ZipFile(file).open("xl/workbook.xml") as index:
            return OWN_SHEET.findall(index.read(BLOCK).decode())
    except DAMAGE:
        return []


def _long_texts(file: IO[bytes], sheet_names: list[str]) -> dict[str, str]:
    """Returns each long text under the place of its cell, such as rows!D2."""
    parts = defaultdict(list)
    for name in sheet_names:
        for batch in workbook_batches(file, PARTS, name):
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
