"""Parquet, whose columns have the same types whatever rows a table holds."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from typing import IO, Any

import pyarrow as pa
from pyarrow import parquet

from juryroom.core.files.spreadsheets import Rows, as_cell

TYPES = {
    str: pa.string(),
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    datetime: pa.timestamp("us", "UTC"),
    Decimal: pa.decimal128(24, 4),
}
GROUP_BYTES = 8 * 2**20


def write_parquet(file: IO[bytes], columns: Sequence[str], types: Mapping[str, type], rows: Rows) -> None:
    """A column that `types` leaves out is text."""
    kinds = {column: types.get(column, str) for column in columns}
    schema = pa.schema({column: TYPES[kind] for column, kind in kinds.items()})
    with parquet.ParquetWriter(file, schema) as writer:
        for group in _row_groups(kinds, rows):
            writer.write_table(pa.table(group, schema))


def _row_groups(kinds: Mapping[str, type], rows: Rows) -> Iterator[dict[str, list[Any]]]:
    """Splits the rows into groups by size and not by count, as one text may be a megabyte."""
    group: dict[str, list[Any]] = {column: [] for column in kinds}
    size = 0
    for row in rows:
        for column, kind in kinds.items():
            if (value := row.get(column)) is not None and kind is str:
                value = value if isinstance(value, str) else str(as_cell(value))
                size += len(value)
            group[column].append(value)
        if (size := size + 32 * len(kinds)) > GROUP_BYTES:
            yield group
            group, size = {column: [] for column in kinds}, 0
    if size:
        yield group
