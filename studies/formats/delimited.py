"""CSV and its kin, as people save them: any of four separators, a title above the header, empty rows."""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from studies.formats.columns import Columns, Row
from studies.formats.limits import MAX_LINE_LENGTH
from tenancy.refusals import Problem, Refusal

SEPARATORS = ",;\t|"
HEADER_WITHIN = 30

csv.field_size_limit(MAX_LINE_LENGTH)


def delimited_rows(lines: Iterator[str], columns: Columns) -> Iterator[Row | Problem]:
    head = list(islice(lines, HEADER_WITHIN))
    above, separator = _find_header(head, columns)
    # A space after the separator is padding only if the header has it too. Otherwise it may be an indent.
    padded = f"{separator} " in head[above]
    reader = csv.reader(chain(head[above:], lines), delimiter=separator, strict=True, skipinitialspace=padded)
    line = above + 1
    try:
        titles = [title.strip() for title in next(reader)]
        header = columns.require(titles, line)
        if twice := [title for title, count in Counter(titles).items() if title and count > 1]:
            raise Refusal(Problem(f"Two columns are named “{twice[0]}”. Rename or remove one.", line))
        line = above + reader.line_num + 1
        for cells in reader:
            trimmed = [cell.strip() for cell in cells]
            if any(trimmed) and trimmed != titles:  # Files joined end to end repeat their header.
                yield _stray_cell(titles, trimmed, separator, line) or Row(
                    line, header, dict(zip(titles, cells, strict=False))
                )
            line = above + reader.line_num + 1
    except csv.Error as error:
        advice = 'Put the whole cell between quotes, and write each quote inside it twice ("").'
        yield Problem(f"A quoted cell in this row does not end properly ({error}). {advice}", line)


def _find_header(head: Sequence[str], columns: Columns) -> tuple[int, str]:
    """The first line with every needed column or, for the sake of the error, the one that comes nearest."""
    nearest, most = (0, ","), (-1, 0)
    for above, line in enumerate(head):
        for separator in SEPARATORS:
            titles = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            header = columns.recognize([title.strip() for title in titles])
            if not columns.missing(header):
                return above, separator
            score = (len(header.fields), len(header.others) if most[1] == 0 or above == nearest[0] else 0)
            if score > most:
                nearest, most = (above, separator), score
    return nearest


def _stray_cell(titles: Sequence[str], cells: Sequence[str], separator: str, line: int) -> Problem | None:
    # pandas writes its index as a first column with no name.
    for index, cell in enumerate(cells[1:], start=1):
        if cell and (index >= len(titles) or not titles[index]):
            advice = f"If a text holds {separator!r}, put that text between quotes."
            return Problem(f"Cell {index + 1} (“{cell[:40]}”) has no column name above it. {advice}", line)
    return None
