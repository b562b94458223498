"""Juryroom's own CSV downloads, read back as the texts that they were made of.

A download puts an apostrophe before each text that a spreadsheet would run. In any other file an apostrophe is its
author's, so it is taken off only where the file is laid out as a download is, and guards every such text.
"""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from juryroom.core.files.spreadsheets import FORMULA, unguarded
from juryroom.core.messages import Message
from studies.formats.limits import MAX_LINE_LENGTH
from studies.formats.text import BLOCK
from studies.formats.tools.base import Reading

OUTPUT_COLUMNS = ("case", "prompt", "system", "output")
# Excel keeps the byte order mark and the apostrophes when it saves a download again, but may change the separator.
# Other people write the headers of outputs and gold too, so those count only after that mark.
OWN_HEADERS = (
    r"\ufeffcase,prompt,system,output(,|$)",
    r"\ufeffprompt,(?=.*\banswer\.).*\bexplanation\b",
    r"\ufeff?criterion,case,rater,(left,right,winner|system,label),seconds,",
    r"\ufeff?rater,pseudonym,criterion,",
    r"\ufeff?id,purpose,unit,case,rater,",
    r"\ufeff?id,judge,version,kind,case,",
    r"\ufeffrater,.*\bgroup\b.*\bstage\b",
)
OWN_HEADER = re.compile("|".join(OWN_HEADERS))
# A guard, or a character inside a cell that reading a file as lines would change.
NEEDS_RESTORING = re.compile(r"'[=+\-@\t\r]|\r(?!\n)|\n\ufeff")
EDITED = Message(
    "The file has the columns of a download, but a text in it starts with =, +, - or @ and has no apostrophe in front. "
    "So every apostrophe was kept as part of its text."
)


def restore_download(file: IO[bytes], encoding: str, reading: Reading) -> Iterator[str] | None:
    """Returns the download's rows as CSV with no guards. Returns None for a file that is to be read as it is."""
    header = file.readline(BLOCK).decode(errors="replace").rstrip("\r\n")
    file.seek(0)
    separator = max(",;", key=header.count)
    if not OWN_HEADER.match(header.replace(separator, ",")):
        return None
    try:
        if not (codecs.lookup(encoding).name.startswith("utf-8") and _may_need_restoring(file)):
            return None
        has_guard, has_formula = _guards_and_formulas(file, separator)
    except (LookupError, UnicodeError, csv.Error):  # The usual reader says what is wrong, and on which line.
        return None
    if has_guard and has_formula:
        reading.note(EDITED)
    return None if has_formula else _unguarded_rows(file, separator)


@contextmanager
def _exact_text(file: IO[bytes]) -> Iterator[IO[str]]:
    text = io.TextIOWrapper(file, "utf-8-sig", newline="\n")
    try:
        yield text
    finally:
        if not file.closed:
            text.detach().seek(0)


def _lines(text: IO[str]) -> Iterator[str]:
    while line := text.readline(MAX_LINE_LENGTH):
        if "\0" in line or len(line) == MAX_LINE_LENGTH:
            raise csv.Error("No download holds such a line.")
        yield line


def _may_need_restoring(file: IO[bytes]) -> bool:
    """Whether the text holds anything like a guard. This spares most files a look at each of their cells."""
    with _exact_text(file) as text:
        while block := text.read(BLOCK):
            if NEEDS_RESTORING.search(block + text.readline(MAX_LINE_LENGTH)):
                return True
    return False


def _guards_and_formulas(file: IO[bytes], separator: str) -> tuple[bool, bool]:
    """Whether any cell is guarded, and whether any that a download would guard is not."""
    has_guard = has_formula = False
    with _exact_text(file) as text:
        for row in csv.reader(_lines(text), delimiter=separator, strict=True):
            has_guard = has_guard or any(cell != unguarded(cell) for cell in row)
            has_formula = has_formula or any(map(FORMULA.match, row))
    return has_guard, has_formula


def _unguarded_rows(file: IO[bytes], separator: str) -> Iterator[str]:
    """Yields the file without its guards. Each row keeps its lines, so a problem is reported on the right one."""
    block = io.StringIO()
    writer = csv.writer(block, delimiter=separator)
    with _exact_text(file) as text:
        for row in csv.reader(text, delimiter=separator):
            writer.writerow(map(unguarded, row))
            if block.tell() > BLOCK:
                yield block.getvalue()
                block.seek(0)
                block.truncate()
    yield block.getvalue()
