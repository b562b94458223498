"""CSV and its kin, with any of four separators."""

import csv
from collections.abc import Iterator
from itertools import chain, islice

from juryroom.core.errors import Problem
from juryroom.core.messages import Message
from studies.formats.columns import Batch, Columns
from studies.formats.grid import HEADER_WITHIN, Rows, find_header, grid_batches
from studies.formats.limits import MAX_LINE_LENGTH
from studies.formats.quotes import BadQuote, RowReader
from studies.formats.text import lines_in

SEPARATORS = ",;\t|"

csv.field_size_limit(MAX_LINE_LENGTH)


def delimited_batches(blocks: Iterator[str], columns: Columns) -> Iterator[Batch | Problem]:
    lines = lines_in(blocks)
    skipped, start = next(((number, text) for number, text in enumerate(lines) if text.strip()), (0, ""))
    if not start:
        return
    head = [start, *islice(lines, HEADER_WITHIN)]

    def cells_from(index: int, separator: str) -> list[str]:
        """A title may hold line breaks, as a survey's question does."""
        return next(csv.reader(head[index:], delimiter=separator, skipinitialspace=True), [])

    (above, separator), _ = find_header(
        (
            ((above, separator), cells_from(above, separator))
            for above, line in enumerate(head)
            for separator in sorted(SEPARATORS, key=line.count, reverse=True)
        ),
        columns,
    )
    # A space after the separator is padding only if the header has it too. Otherwise it may be an indent.
    padded = f"{separator} " in "".join(head[above].split('"')[::2])
    line = skipped + above + 1
    reader = RowReader(chain(head[above:], lines), line, separator, padded, columns.note)
    advice = Message("If a text holds {separator}, put that text between quotes.", separator=repr(separator))
    bad_quotes: list[Problem] = []

    def rows_up_to_a_bad_quote() -> Iterator[Rows]:
        try:
            yield from reader.batches(columns.rows_at_once)
        except BadQuote as bad:
            bad_quotes.append(bad.problem)

    try:
        top = [*(cells_from(index, separator) for index in range(above)), reader.header()]
    except BadQuote as bad:
        yield bad.problem
        return
    yield from grid_batches(top, line, rows_up_to_a_bad_quote(), columns, advice)
    yield from bad_quotes
