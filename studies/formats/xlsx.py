"""The sheets of an Excel workbook, streamed as rows of text. This is the only module that reads with openpyxl."""

import datetime
import re
import warnings
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import IO, Any
from xml.parsers import expat

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import range_boundaries

from juryroom.core.errors import Refusal, TooLarge
from juryroom.core.messages import Message
from studies.formats.limits import MAX_FILE_BYTES, MAX_PACKED_ROWS

# openpyxl passes on whatever its zip and XML readers raise.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, SyntaxError, LookupError, ValueError, TypeError)
# Excel stores what XML cannot hold under such an escape, which openpyxl leaves in.
ESCAPE = re.compile(r"_x(?!0000)(00[01][0-9A-F]|005F|FFF[EF])_")

# Its warnings are about styles and extensions that it would drop on saving.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")

# The column and the last line of each merged range, under the line on which it starts.
MergedCells = Mapping[int, list[tuple[int, int]]]


class Sheet:
    def __init__(self, worksheet: Any, xml: zipfile.Path) -> None:
        self.title: str = worksheet.title
        self.is_visible: bool = worksheet.sheet_state == "visible"
        self._worksheet, self._xml = worksheet, xml

    def merged_cells(self) -> MergedCells:
        """Takes a pass of its own, as the file lists these after the rows and openpyxl skips them when it streams."""
        merged = defaultdict(list)

        def note_element(name: str, attributes: dict[str, str]) -> None:
            if name.endswith("mergeCell"):
                column, first_line, _, last_line = range_boundaries(attributes["ref"])
                if column and first_line:
                    merged[first_line].append((column - 1, last_line))

        parser = expat.ParserCreate()
        parser.StartElementHandler = note_element
        with self._xml.open("rb") as xml:
            parser.ParseFile(xml)
        return merged

    def rows(self, merged: MergedCells) -> Iterator[tuple[int, list[str]]]:
        """Yields each row that is not empty, with its line. A cell that is merged downward stands in all its rows."""
        self._worksheet.reset_dimensions()  # Some programs state a wrong size, which would cut the sheet short.
        carried: dict[int, tuple[int, str]] = {}
        for line, values in enumerate(self._worksheet.iter_rows(values_only=True), start=1):
            if line > MAX_PACKED_ROWS:
                raise TooLarge(Message("A sheet may have at most {most:,} rows.", most=MAX_PACKED_ROWS))
            cells = list(map(_cell_text, values))
            while cells and not cells[-1]:
                cells.pop()
            for column, last_line in merged.get(line, ()):
                carried[column] = last_line, "".join(cells[column : column + 1])
            if not cells:
                continue
            for column, (last_line, text) in carried.items():
                if line <= last_line and text:
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = text
            yield line, cells


@contextmanager
def open_sheets(file: IO[bytes]) -> Iterator[list[Sheet]]:
    """Refuses a workbook that is too large, or that turns out to be damaged while it is being read."""
    try:
        if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_FILE_BYTES:
            raise TooLarge(Message("A file may be at most {most} MB, unpacked.", most=MAX_FILE_BYTES // 2**20))
        reader = ExcelReader(file, read_only=True, data_only=True, keep_links=False)
        reader.read()
        with closing(reader.wb) as book:
            paths = {sheet.name: relation.target for sheet, relation in reader.parser.find_sheets()}
            yield [Sheet(sheet, zipfile.Path(reader.archive, paths[sheet.title])) for sheet in book.worksheets]
    except (*DAMAGE, expat.ExpatError):
        message = Message("This is a zip archive, and not a whole Excel workbook. Save it again as xlsx or CSV.")
        raise Refusal(message) from None


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # The digits that Excel shows.
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    text = "" if value is None else str(value)
    return ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
