"""Recognizing a file's columns, whatever their spelling."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tenancy.refusals import Problem, Refusal


def normalized(name: str) -> str:
    """`Case ID`, `case-id` and `case_id` are one name."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", name).casefold()).strip("_")


def folded(value: str) -> str:
    """The same for a value typed in another letter case, in full-width letters, or with a full stop."""
    text = unicodedata.normalize("NFKC", value).strip().casefold()
    return text[:-1] if re.search(r"\w[.。]$", text) else text


@dataclass(frozen=True)
class Header:
    titles: Sequence[str]
    fields: dict[str, str]  # Our name for each recognized column, and the file's.
    others: list[str]
    mapped: dict[str, list[str]]  # The columns that the user named for a field. One alone is in `fields` too.
    questions: Sequence[str] = ()  # The columns that are named after a study's criteria.


@dataclass(frozen=True)
class Columns:
    # For each field, the names that it goes by. Where a file has several, the earliest in this list wins.
    names: Mapping[str, Sequence[str]]
    missing: Callable[[Header], list[str]]
    advice: str
    mapping: Mapping[str, Sequence[str]] = field(default_factory=dict)
    rows_at_once: int = 50
    questions: Sequence[str] = ()

    def recognize(self, titles: Sequence[str]) -> Header:
        by_name = {_key(title): title for title in titles}
        mapped = {
            name: [by_name[_key(title)] for title in wanted if _key(title) in by_name]
            for name, wanted in self.mapping.items()
        }
        taken = {title for chosen in mapped.values() for title in chosen}
        free = {normalized(title): title for title in titles if title not in taken}
        fields = {name: chosen[0] for name, chosen in mapped.items() if len(chosen) == 1}
        for name, aliases in self.names.items():
            title = next((free[alias] for alias in (normalized(name), *aliases) if alias in free), None)
            if title and name not in mapped:
                fields[name] = title
        taken |= set(fields.values())
        questions = [free[name] for name in map(normalized, self.questions) if name in free]
        return Header(titles, fields, [title for title in titles if title and title not in taken], mapped, questions)

    def lacking(self, header: Header) -> list[str]:
        present = set(map(_key, header.titles))
        absent = [f"“{title}”" for wanted in self.mapping.values() for title in wanted if _key(title) not in present]
        return absent or self.missing(header)

    def require(self, titles: Sequence[str], line: int) -> Header:
        header = self.recognize(titles)
        if missing := self.lacking(header):
            found = ", ".join(f"“{title[:40]}”" for title in titles[:12] if title)
            raise Refusal(Problem(f"No column for {' or '.join(missing)} among {found}. {self.advice}", line))
        seen, recognized = set(), set(map(_key, header.fields.values()))
        for title in filter(None, titles):
            if title in seen or (title in header.others and _key(title) in recognized):
                raise Refusal(Problem(f"Two columns are named “{title}”. Rename or remove one.", line))
            seen.add(title)
        return header


def _key(title: str) -> str:
    return normalized(title) or title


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


@dataclass(frozen=True)
class Batch:
    """Some rows, held by column. Every format is read into these."""

    header: Header
    lines: Sequence[int]
    cells: Mapping[str, Sequence[Any]]  # By title.

    def rows(self) -> Iterator[Row]:
        for line, *cells in zip(self.lines, *self.cells.values(), strict=True):
            yield Row(line, self.header, dict(zip(self.cells, cells, strict=True)))


class BadRow(Exception):
    """One row is wrong. The reader adds its line and reads on, to report several at once."""
