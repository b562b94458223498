"""Recognizing a file's columns, whatever their spelling."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from juryroom.core.errors import Problem, Refusal
from juryroom.core.messages import Message, Text, joined_by, listed, paragraph, with_commas
from juryroom.core.spelling import normalized

SKIP = "skip"  # In a mapping, the columns to leave out.


def mapping_of(pairs: Iterable[str]) -> dict[str, list[str]]:
    mapping = defaultdict(list)
    for pair in pairs:
        name, _, title = pair.partition("=")
        if not title:
            raise Refusal(
                Message("Write a mapping as FIELD=COLUMN, such as rater=worker. It got “{pair}”.", pair=pair[:100])
            )
        mapping[name.strip().lower()].append(title.strip())
    return dict(mapping)


def require_one_column_each(mapping: Mapping[str, Sequence[str]], *but: str) -> None:
    for name, titles in mapping.items():
        if len(titles) > 1 and name not in (SKIP, *but):
            only = Message("Only {fields} take several.", fields=listed(but)) if but else ""
            raise Refusal(paragraph([Message("Map one column to {name}.", name=name), only]))


def how_it_was_read(recognized: Mapping[str, str], unread: Sequence[str], raters: Sequence[str] = ()) -> Iterator[Text]:
    def some(titles: Sequence[str]) -> Text:
        more = [Message("{count:,} more", count=len(titles) - 12)] if titles[12:] else []
        return listed([*(f"“{title}”" for title in titles[:12]), *more])

    renamed = [
        Message("“{title}” as {field}", title=title, field=name)
        for name, title in recognized.items()
        if title.lower() != name
    ]
    if renamed := renamed + [Message("{columns} as raters", columns=some(raters))] * bool(raters):
        yield Message("Read {columns}.", columns=listed(renamed))
    if unread:
        yield Message("Not read: {columns}.", columns=some(unread))


def on_sheet(problem: Problem, sheet: str) -> Problem:
    """Where several sheets are read, a line's number is not enough to find it."""
    if not sheet or problem.line is None:
        return problem
    return replace(
        problem, message=Message("{message} (On the sheet “{sheet}”.)", message=problem.message, sheet=sheet)
    )


class NoColumn(Refusal):
    def __init__(self, *problems: Problem, titles: Sequence[str] = ()) -> None:
        super().__init__(*problems)
        self.titles = titles


@dataclass(frozen=True)
class Parts:
    """Titles that are made of several names, such as a system's above a rater's."""

    levels: Sequence[str] = ()  # What the file calls each level, or "".
    by_title: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Header:
    titles: Sequence[str]
    fields: dict[str, str]  # Our name for each recognized column, and the file's.
    others: list[str]
    mapped: dict[str, list[str]]  # The columns that the user named for a field. One alone is in `fields` too.
    questions: Sequence[str] = ()  # The columns that are named after a study's criteria.
    parts: Parts = field(default_factory=Parts)
    texts: Mapping[str, str] = field(default_factory=dict)  # The question that each column of a survey stands for.
    sheet: str = ""  # If several sheets are read.
    sheet_role: str = ""  # The field that the sheet's name stands for.


@dataclass(frozen=True)
class Columns:
    # For each field, the names that it goes by. Where a file has several, the earliest in this list wins.
    names: Mapping[str, Sequence[str]]
    missing: Callable[[Header], list[str]]
    advice: Text
    mapping: Mapping[str, Sequence[str]] = field(default_factory=dict)
    rows_at_once: int = 50
    questions: Sequence[str] = ()
    holds: str = ""  # outputs or ratings, which other tools' files can hold too.
    is_foreign: Callable[[Iterable[str]], object] = lambda titles: False
    # The fields that a mapping may give a name that is no column's, such as a system that a survey's questions name.
    take_names: Callable[[Header], Sequence[str]] = lambda header: ()
    note: Callable[[Text], None] = lambda sentence: None  # Tells the user what had to be assumed.

    def __post_init__(self) -> None:
        for name in self.mapping.keys() - {*self.names, SKIP}:
            fields = with_commas(self.names)
            raise Refusal(
                Message("There is no field “{name}” to map. The fields are {fields}.", name=name, fields=fields)
            )

    def recognize(self, titles: Sequence[str]) -> Header:
        by_name = {title_key(title): title for title in titles}
        mapped = {
            name: [by_name[title_key(title)] for title in wanted if title_key(title) in by_name]
            for name, wanted in self.mapping.items()
        }
        taken = {title for chosen in mapped.values() for title in chosen}
        mapped.pop(SKIP, None)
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
        if self.is_foreign(header.titles):
            return []
        present = set(map(title_key, header.titles))
        exempt = (SKIP, *self.take_names(header))
        wanted = [title for name, titles in self.mapping.items() if name not in exempt for title in titles]
        absent = [f"“{title}”" for title in wanted if title_key(title) not in present]
        return absent or self.missing(header)

    def require(self, titles: Sequence[str], line: int, parts: Parts | None = None) -> Header:
        header = replace(self.recognize(titles), parts=parts) if parts else self.recognize(titles)
        if self.is_foreign(titles):
            return header
        if missing := self.lacking(header):
            message = Message(
                "No column for {missing} among {found}. {advice}",
                missing=joined_by("or", missing),
                found=", ".join(f"“{title[:40]}”" for title in titles[:12] if title),
                advice=self.advice,
            )
            raise NoColumn(Problem(message, line), titles=titles)
        seen, recognized = set(), set(map(title_key, header.fields.values()))
        for title in filter(None, titles):
            if title in seen or (title in header.others and title_key(title) in recognized):
                raise Refusal(
                    Problem(Message("Two columns are named “{title}”. Rename or remove one.", title=title), line)
                )
            seen.add(title)
        return header


ANY_COLUMNS = Columns({}, lambda header: [], "")


@lru_cache(4096)
def title_key(title: str) -> str:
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
