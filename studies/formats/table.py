"""The one reader behind every upload: bytes in, checked records out, and problems by line."""

import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import IO, TypeVar

from studies.formats.columns import BadRow, Columns, Row
from studies.formats.delimited import delimited_rows
from studies.formats.json_lines import UNSTORABLE, json_rows
from studies.formats.limits import MAX_LINE_LENGTH
from tenancy.refusals import Problem, Refusal, TooLarge

Record = TypeVar("Record")

MAX_PROBLEMS = 20
OTHER_FORMATS = {
    b"PK\x03\x04": "an Excel workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"PAR1": "a Parquet file",
    b"\x1f\x8b": "a gzip archive",
}


class Problems:
    """Collects a file's problems, so that one attempt shows several."""

    def __init__(self) -> None:
        self.found: list[Problem] = []

    def add(self, problem: Problem) -> None:
        if len(self.found) == MAX_PROBLEMS:
            raise Refusal(*self.found, f"Reading stopped after {MAX_PROBLEMS} problems.")
        self.found.append(problem)

    def refuse_if_any(self) -> None:
        if self.found:
            raise Refusal(*self.found)


@dataclass
class Table:
    file: IO[bytes]
    encoding: str = ""  # By default Unicode. An older encoding cannot be told from the bytes, so it must be named.
    recognized: dict[str, str] = field(default_factory=dict)

    def records(self, columns: Columns, parse: Callable[[Row], Iterable[Record]]) -> Iterator[Record]:
        """Reads from the start. A bad row raises only at the end, so use the records inside a transaction."""
        problems, empty = Problems(), True
        for row in self._rows(columns):
            empty = False
            if isinstance(row, Problem):
                problems.add(row)
                continue
            self.recognized |= row.header.fields
            try:
                yield from parse(row)
            except BadRow as bad:
                problems.add(Problem(str(bad), row.line))
        problems.refuse_if_any()
        if empty:
            raise Refusal(f"The file has no rows. {columns.advice}")

    def _rows(self, columns: Columns) -> Iterator[Row | Problem]:
        self.file.seek(0)
        start = self.file.read(4096)
        self.file.seek(0)
        for signature, name in OTHER_FORMATS.items():
            if start.startswith(signature):
                raise Refusal(f"This is {name}. Save it as “CSV UTF-8” or as JSON Lines, and upload that.")
        self.encoding = self.encoding or json.detect_encoding(start)
        lines, blank = self._lines(), 0
        for first in lines:
            if first.strip():
                break
            blank += 1
        else:
            return
        if re.match(r"\s*\[\s*(\{|$)", first):
            raise Refusal("This is one JSON array. Save it as JSON Lines, with one object on each line.")
        reader = json_rows if first.lstrip().startswith("{") else delimited_rows
        yield from reader(chain(("\n" for _ in range(blank)), [first], lines), columns)

    def _lines(self) -> Iterator[str]:
        try:
            text = io.TextIOWrapper(self.file, self.encoding, errors="surrogateescape")
        except (LookupError, ValueError):
            raise Refusal(Problem("Name a text encoding, such as cp1252 or gb18030.", field="encoding")) from None
        number = 0
        try:
            while line := text.readline(MAX_LINE_LENGTH):
                number += 1
                if len(line) == MAX_LINE_LENGTH:
                    raise TooLarge(Problem(f"A line may be at most {MAX_LINE_LENGTH // 2**20} MB.", number))
                if found := UNSTORABLE.search(line):
                    raise self._not_text(number, "a NUL byte" if found[0] == "\0" else "bytes")
                yield line.removeprefix("\ufeff")
        except UnicodeError:
            raise self._not_text(number + 1, "bytes") from None
        finally:
            if not self.file.closed:
                text.detach()

    def _not_text(self, line: int, what: str) -> Refusal:
        advice = "Save it as “CSV UTF-8”, or name its encoding, such as cp1252 (Western) or gb18030 (Chinese)."
        return Refusal(Problem(f"This line holds {what} that cannot be read as {self.encoding} text. {advice}", line))
