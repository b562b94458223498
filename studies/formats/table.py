"""The one reader behind every upload and `juryroom analyze`: bytes in, checked records out, and problems by line."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import IO, TypeVar

from studies.formats.columns import BadRow, Batch, Columns, Row
from studies.formats.delimited import delimited_batches
from studies.formats.json_files import json_batches
from studies.formats.text import blocks_of, encoding_of
from tenancy.refusals import Problem, Refusal

Record = TypeVar("Record")

MAX_PROBLEMS = 20
# A comment or a Markdown fence above JSON is then reported as bad JSON, and not as bad CSV.
JSON_START = re.compile(r"(\s*(//|#|```).*\n){0,30}\s*(\{|\[\s*[{\[\]])")
OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook. Save it as xlsx, with no password, or as CSV",
    b"\x1f\x8b": "a gzip archive. Unpack it first",
    b"%PDF": "a PDF. Save the table as CSV or xlsx",
}


class Problems:
    """Collects a file's problems, so that one attempt shows several."""

    def __init__(self) -> None:
        self.found: list[Problem] = []

    def add(self, problem: Problem) -> None:
        if len(self.found) == MAX_PROBLEMS:
            raise Refusal(*self._by_line(), f"Reading stopped after {MAX_PROBLEMS} problems.")
        if problem not in self.found:
            self.found.append(problem)

    def refuse_if_any(self) -> None:
        if self.found:
            raise Refusal(*self._by_line())

    def _by_line(self) -> list[Problem]:
        return sorted(self.found, key=lambda problem: problem.line or 0)


@dataclass
class Table:
    file: IO[bytes]
    encoding: str = ""  # If empty, it is detected. It stays empty for a file that is not text.
    sheet: str = ""
    recognized: dict[str, str] = field(default_factory=dict)
    unread: dict[str, None] = field(default_factory=dict)  # Columns of a ratings file, in order.

    @property
    def encoding_note(self) -> str:
        """An older encoding is a guess that the user should hear of."""
        if not self.encoding or self.encoding.startswith("utf"):
            return ""
        return f"The file is not Unicode, and was read as {self.encoding}. If its text looks wrong, name its encoding."

    def records(self, columns: Columns, parse: Callable[[Row], Iterable[Record]]) -> Iterator[Record]:
        problems = Problems()
        for batch in self.batches(columns, problems):
            self.recognized |= batch.header.fields
            for row in batch.rows():
                try:
                    yield from parse(row)
                except BadRow as bad:
                    problems.add(Problem(str(bad), row.line))

    def batches(self, columns: Columns, problems: Problems) -> Iterator[Batch]:
        """Reads from the start. Problems raise only at the end, so use what comes before inside a transaction."""
        empty = True
        for batch in self._by_format(columns):
            empty = False
            if isinstance(batch, Problem):
                problems.add(batch)
            else:
                yield batch
        problems.refuse_if_any()
        if empty:
            raise Refusal(f"The file has no rows. {columns.advice}")

    def _by_format(self, columns: Columns) -> Iterator[Batch | Problem]:
        """Goes by the content, as names often lie. Libraries that are slow to load wait for a file that needs them."""
        self.file.seek(0)
        start = self.file.read(2**20)
        self.file.seek(0)
        if start.startswith(b"PK\x03\x04"):
            from studies.formats.workbook import workbook_batches

            return workbook_batches(self.file, columns, self.sheet)
        if start.startswith(b"PAR1"):
            from studies.formats.parquet import parquet_batches

            return parquet_batches(self.file, columns)
        for signature, advice in OTHER_FORMATS.items():
            if start.startswith(signature):
                raise Refusal(f"This is {advice}.")
        self.encoding = self.encoding or encoding_of(start)
        blocks = blocks_of(self.file, self.encoding)
        first = next(blocks, "")
        reader = json_batches if JSON_START.match(first) else delimited_batches
        return reader(chain([first], blocks), columns)
