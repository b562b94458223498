"""What CSV and spreadsheets share: a title above the header, empty rows, and cells under no column."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import TypeVar

from studies.formats.columns import Batch, Columns, Header
from tenancy.refusals import Problem
from tenancy.wording import say

HEADER_WITHIN = 30

Place = TypeVar("Place")


def find_header(candidates: Iterable[tuple[Place, Sequence[str]]], columns: Columns) -> tuple[Place, Header]:
    """The first with every needed column or, for the sake of the error, the one that comes nearest."""
    headers = []
    for place, titles in candidates:
        headers.append((place, columns.recognize([title.strip() for title in titles])))
        if not columns.lacking(headers[-1][1]):
            return headers[-1]
    return max(headers, key=lambda found: (len(found[1].fields), min(len(found[1].others), 2)))


def grid_batches(
    header: Header, lines: Sequence[int], rows: Sequence[Sequence[str]], stray_advice: str
) -> Iterator[Batch | Problem]:
    if batch := _if_tidy(header, lines, rows):
        yield batch
        return
    titles, kept = list(header.titles), {}
    for line, cells in zip(lines, rows, strict=True):
        trimmed = [cell.strip() for cell in cells]
        if not any(trimmed) or trimmed == titles:  # Files joined end to end repeat their header.
            continue
        # pandas writes its index as a first column with no name.
        under = list(zip_longest(titles, trimmed))
        if stray := next((index for index, (title, cell) in enumerate(under) if index and cell and not title), None):
            message = say(
                "Cell {number} (“{text}”) has no column name above it. {advice}",
                number=stray + 1,
                text=trimmed[stray][:40],
                advice=stray_advice,
            )
            yield Problem(message, line)
        else:
            kept[line] = cells
    if kept:
        by_column = zip_longest(*kept.values(), titles)  # The titles make up for rows that all end early.
        yield Batch(header, list(kept), {title: cells[:-1] for title, cells in zip(titles, by_column, strict=False)})


def _if_tidy(header: Header, lines: Sequence[int], rows: Sequence[Sequence[str]]) -> Batch | None:
    """Spares nearly every batch a look at each of its cells."""
    if set(map(len, rows)) != {len(header.titles)} or not all(header.titles[1:]):
        return None
    flat = list(chain.from_iterable(rows))
    cells = {title: flat[index :: len(header.titles)] for index, title in enumerate(header.titles)}
    probe = next(iter(header.fields.values()), header.titles[0])
    return Batch(header, lines, cells) if {"", probe}.isdisjoint(map(str.strip, cells[probe])) else None
