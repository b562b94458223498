"""CSV and its kin, with any of four separators."""

import csv
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, islice

from studies.formats.columns import Batch, Columns
from studies.formats.grid import HEADER_WITHIN, find_header, grid_batches
from studies.formats.limits import MAX_LINE_LENGTH
from studies.formats.text import lines_in
from tenancy.refusals import Problem
from tenancy.wording import say

SEPARATORS = ",;\t|"

csv.field_size_limit(MAX_LINE_LENGTH)


def delimited_batches(blocks: Iterator[str], columns: Columns) -> Iterator[Batch | Problem]:
    lines = lines_in(blocks)
    skipped, start = next(((number, text) for number, text in enumerate(lines) if text.strip()), (0, ""))
    if not start:
        return
    head = [start, *islice(lines, HEADER_WITHIN)]
    (above, separator), _ = find_header(
        (
            ((above, separator), next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))
            for above, line in enumerate(head)
            for separator in sorted(SEPARATORS, key=line.count, reverse=True)
        ),
        columns,
    )
    # A space after the separator is padding only if the header has it too. Otherwise it may be an indent.
    padded = f"{separator} " in head[above]
    reader = csv.reader(chain(head[above:], lines), delimiter=separator, strict=True, skipinitialspace=padded)
    advice = say("If a text holds {separator}, put that text between quotes.", separator=repr(separator))
    line = first = skipped + above + 1
    rows: list[list[str]] = []
    try:
        header = columns.require([title.strip() for title in next(reader)], line)
        while True:
            line, rows = first + reader.line_num, []
            rows.extend(islice(reader, columns.rows_at_once))
            if not rows:
                return
            one_line_each = first + reader.line_num == line + len(rows)
            starts = range(line, line + len(rows)) if one_line_each else _starts(line, rows)[:-1]
            yield from grid_batches(header, starts, rows, advice)
    except csv.Error as error:
        *starts, broken = _starts(line, rows)
        if rows:
            yield from grid_batches(header, starts, rows, advice)
        quoting = say('Put the whole cell between quotes, and write each quote inside it twice ("").')
        yield Problem(
            say("A quoted cell in this row does not end properly ({error}). {quoting}", error=error, quoting=quoting),
            broken,
        )


def _starts(line: int, rows: Sequence[Sequence[str]]) -> list[int]:
    """The line on which each row starts, and then the one after them."""
    return list(accumulate((1 + "".join(row).count("\n") for row in rows), initial=line))
