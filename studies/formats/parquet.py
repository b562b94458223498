from collections.abc import Iterator
from typing import IO

import pyarrow as pa
from pyarrow import parquet

from juryroom.core.errors import BadRow, Problem, Refusal, TooLarge
from juryroom.core.messages import Message
from studies.content.json_values import storable
from studies.formats.columns import Batch, Columns
from studies.formats.limits import MAX_FILE_BYTES, MAX_PACKED_ROWS


def parquet_batches(file: IO[bytes], columns: Columns) -> Iterator[Batch | Problem]:
    """Reads a Parquet file. A row's line is its number, from 1."""
    try:
        table = parquet.ParquetFile(file)
        groups = [table.metadata.row_group(index) for index in range(table.num_row_groups)]
        if sum(group.total_byte_size for group in groups) > MAX_FILE_BYTES or table.metadata.num_rows > MAX_PACKED_ROWS:
            limits = {"most": MAX_FILE_BYTES // 2**20, "rows": MAX_PACKED_ROWS}
            raise TooLarge(Message("A file may be at most {most} MB unpacked, and {rows:,} rows.", **limits))
        # pandas stores its index under this name.
        titles = [title for title in table.schema_arrow.names if not title.startswith("__index_level_")]
        header, line = columns.require(titles, 1), 1
        for batch in table.iter_batches(columns.rows_at_once, columns=titles):
            cells = {title: _storable_cells(batch[title], line) for title in titles}
            yield Batch(header, range(line, line + len(batch)), cells)
            line += len(batch)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise Refusal(Message("This Parquet file is damaged: {error}", error=error)) from None


def _storable_cells(column: pa.Array, first_line: int) -> list[object]:
    cells: list[object] = []
    try:
        cells.extend(map(storable, column.to_pylist()))
    except BadRow as bad:
        raise Refusal(Problem(bad.sentence, first_line + len(cells))) from None
    return cells
