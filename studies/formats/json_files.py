"""JSON Lines, a JSON array of objects, and the one object in which pandas and others wrap a table."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, groupby, islice
from typing import Any

from juryroom.core.chunks import batched
from juryroom.core.errors import BadRow, Problem, TooLarge
from juryroom.core.messages import Message
from studies.content.json_values import explaining_limits, parse_json, storable, strict_decoder
from studies.formats.columns import ANY_COLUMNS, Batch, Columns
from studies.formats.limits import MAX_LINE_LENGTH
from studies.formats.text import BLOCK, split_lines

BETWEEN_OBJECTS = re.compile(r"[\s,\[\]]*")
NOT_AN_OBJECT = Message("Each row must be an object, in braces.")

# A line, and the value that starts on it or what is wrong with that.
NumberedValue = tuple[int, Any]


def json_batches(blocks: Iterator[str], columns: Columns) -> Iterator[Batch | Problem]:
    first = next(blocks)
    by_line = re.match(r"\s*\{.*\}[ \t]*\n\s*\{", first)
    values = (_parse_lines if by_line else _parse_array)(chain([first], blocks))
    start = list(islice(values, 2))
    # Where lines do not tell the rows apart, their numbers stand in.
    if len(start) == 1 and (rows := _rows_in_wrapper(start[0][1], columns)) is not None:
        start, values = [], enumerate(rows, start=1)
    elif len(start) == 2 and start[0][0] == start[1][0]:
        start, values = [], enumerate((row for _, row in chain(start, values)), start=1)
    return object_batches(chain(start, values), columns)


def object_batches(values: Iterator[NumberedValue], columns: Columns) -> Iterator[Batch | Problem]:
    """Yields runs of objects that have the same keys as batches, and a problem for any other value."""
    start = list(islice(values, 1))
    if start and isinstance(start[0][1], dict) and columns.is_foreign(start[0][1]):
        columns = ANY_COLUMNS  # A tool's later records may have other keys.
    for keys, alike in groupby(chain(start, values), lambda row: tuple(row[1]) if isinstance(row[1], dict) else None):
        for batch in batched(alike, columns.rows_at_once):
            if keys is not None:
                header = columns.require(keys, batch[0][0])
                yield Batch(header, [line for line, _ in batch], {key: [row[key] for _, row in batch] for key in keys})
                continue
            for line, value in batch:
                yield Problem(value.sentence if isinstance(value, BadRow) else NOT_AN_OBJECT, line)


def _parse_lines(blocks: Iterator[str]) -> Iterator[NumberedValue]:
    for line, text in enumerate(split_lines(blocks), start=1):
        if text.strip():
            try:
                yield line, parse_json(text)
            except BadRow as bad:
                yield line, bad


def _parse_array(blocks: Iterator[str]) -> Iterator[NumberedValue]:
    """Yields the objects of an array one at a time, so that memory does not grow with their number."""
    text, at, line, unclosed = "", 0, 1, 0
    while True:
        gap = BETWEEN_OBJECTS.match(text, at)
        assert gap
        line, at, unclosed = line + gap[0].count("\n"), gap.end(), unclosed + gap[0].count("[") - gap[0].count("]")
        try:
            with explaining_limits():
                value, end = strict_decoder.raw_decode(text, at)
            yield line, storable(value)
            line, at = line + text.count("\n", at, end), end
        except json.JSONDecodeError as error:
            cut_short = len(text) - error.pos < 10 or error.msg.startswith("Unterminated string")
            if cut_short and len(text) - at > MAX_LINE_LENGTH:
                message = Message("One JSON object may be at most {most} MB.", most=MAX_LINE_LENGTH // 2**20)
                raise TooLarge(Problem(message, line)) from None
            if more := cut_short and "".join(islice(blocks, 1 + (len(text) - at) // BLOCK)):
                text, at = text[at:] + more, 0
                continue
            if at < len(text) or unclosed:
                cause = error.msg.removesuffix(" at") if error.pos < len(text) else Message("the file ends too soon")
                yield line + text.count("\n", at, error.pos), BadRow("This is not valid JSON: {cause}.", cause=cause)
            return
        except BadRow as bad:
            yield line, bad
            return


def _rows_in_wrapper(value: Any, columns: Columns) -> Iterable[Any] | None:
    """Returns the rows of a file that is one object, or None if that object is itself the only row."""
    if not isinstance(value, dict) or not value or columns.is_foreign(value):
        return None
    parts = list(value.values())
    with suppress(ValueError, TypeError):
        if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
            return [dict(zip(map(str, value["columns"]), row, strict=True)) for row in value["data"]]
    if columns.lacking(columns.recognize(list(value))):
        tables = [part for part in parts if isinstance(part, list) and part and isinstance(part[0], dict)]
        if len(tables) == 1:
            return tables[0]
    if all(isinstance(part, dict) for part in parts):
        if all(key.isdigit() for key in value):
            return parts
        index = dict.fromkeys(chain.from_iterable(parts))
        return ({title: part.get(row) for title, part in value.items()} for row in index)
    plain_lists = all(isinstance(part, list) and not any(isinstance(cell, dict) for cell in part) for part in parts)
    if plain_lists and len(set(map(len, parts))) == 1:
        return (dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True))
    return None
