"""Recognizing a file's columns, whatever their spelling."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tenancy.refusals import Problem, Refusal


def normalized(name: str) -> str:
    """`Case ID`, `case-id` and `case_id` are one name."""
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


@dataclass(frozen=True)
class Header:
    fields: dict[str, str]  # Our name for each recognized column, and the file's.
    others: list[str]


@dataclass(frozen=True)
class Columns:
    # For each field, the names that it goes by. Where a file has several, the earliest in this list wins.
    names: Mapping[str, Sequence[str]]
    missing: Callable[[Header], list[str]]
    advice: str

    def recognize(self, titles: Sequence[str]) -> Header:
        by_name = {normalized(title): title for title in titles}
        fields = {}
        for field, names in self.names.items():
            if title := next((by_name[name] for name in (normalized(field), *names) if name in by_name), None):
                fields[field] = title
        return Header(fields, [title for title in titles if title and title not in fields.values()])

    def require(self, titles: Sequence[str], line: int) -> Header:
        header = self.recognize(titles)
        if missing := self.missing(header):
            found = ", ".join(f"“{title[:40]}”" for title in titles[:12] if title)
            raise Refusal(Problem(f"No column for {' or '.join(missing)} among {found}. {self.advice}", line))
        recognized = {normalized(title) for title in header.fields.values()}
        for title in header.others:
            if normalized(title) in recognized:
                raise Refusal(Problem(f"Two columns are named “{title}”. Rename or remove one.", line))
        return header


@dataclass(frozen=True)
class Row:
    line: int
    header: Header
    cells: Mapping[str, Any]

    def get(self, field: str) -> Any:
        """None when the row has no such cell."""
        title = self.header.fields.get(field)
        return None if title is None else self.cells.get(title)

    def others(self) -> dict[str, Any]:
        return {title: self.cells[title] for title in self.header.others if self.cells.get(title) is not None}


class BadRow(Exception):
    """One row is wrong. The reader adds its line and reads on, to report several at once."""
