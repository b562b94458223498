"""Files to download, whose memory does not grow with their length."""

import csv
import io
import json
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice
from typing import IO, Any

from django.core.serializers.json import DjangoJSONEncoder
from django.http import FileResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header
from rest_framework.utils.encoders import JSONEncoder

from juryroom.core.files.spreadsheets import Rows, csv_lines, write_workbook

TABLE_FORMATS = ("csv", "xlsx", "jsonl", "parquet")
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Rows
    types: Mapping[str, type] = field(default_factory=dict)  # Of the columns that are not text.
    flat: Callable[[Any], Mapping[str, Any]] | None = None  # Spreads a nested row, which JSON Lines keeps whole.
    ragged: bool = False  # Rows may have further columns.


class _Encoder(JSONEncoder):
    def default(self, value: Any) -> Any:
        """Money is a decimal string, as in the API."""
        return str(value) if isinstance(value, Decimal) else super().default(value)


def table_download(name: str, table: Table) -> HttpResponseBase:
    """Returns the table as a download, in whichever of TABLE_FORMATS the name ends in."""
    if name.endswith(".jsonl"):
        return jsonl_download(name, table.rows)
    table = spooled(table) if table.ragged else table
    rows = map(table.flat, table.rows) if table.flat else table.rows
    if name.endswith(".csv"):
        return csv_download(name, table.columns, rows)
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    if name.endswith(".xlsx"):
        write_workbook(file, table.columns, rows)
        return file_download(name, file, XLSX)
    from juryroom.core.files.parquet import write_parquet  # It is slow to load.

    write_parquet(file, table.columns, table.types, rows)
    return file_download(name, file, "application/vnd.apache.parquet")


def spooled(table: Table) -> Table:
    """Reads its rows now, and so learns all of its columns. The rows wait on disk."""
    columns, file = dict.fromkeys(table.columns), tempfile.TemporaryFile("w+")  # noqa: SIM115 (`rows` closes it)
    for row in table.rows:
        columns |= dict.fromkeys(row)
        file.write(f"{json.dumps(row)}\n")

    def rows() -> Iterator[dict[str, Any]]:
        with file:
            file.seek(0)
            yield from map(json.loads, file)

    return Table(list(columns), rows(), table.types)


def csv_download(name: str, columns: Sequence[str], rows: Rows) -> StreamingHttpResponse:
    return _download(name, "text/csv; charset=utf-8", csv_lines(columns, rows))


def bare_csv_download(name: str, rows: Iterable[Sequence[Any]]) -> StreamingHttpResponse:
    """Returns a CSV for another service's upload, with no header and no byte order mark."""
    csv.writer(text := io.StringIO()).writerows(rows)
    return _download(name, "text/csv; charset=utf-8", iter([text.getvalue()]))


def jsonl_download(name: str, rows: Rows) -> StreamingHttpResponse:
    lines = map(_Encoder().encode, rows)
    # Each piece costs a write to the socket.
    pieces = iter(lambda: "".join(f"{line}\n" for line in islice(lines, 50)), "")
    return _download(name, "application/jsonl; charset=utf-8", pieces)


def json_download(name: str, document: Any) -> StreamingHttpResponse:
    text = json.dumps(document, cls=DjangoJSONEncoder, ensure_ascii=False, indent=2)
    return _download(name, "application/json; charset=utf-8", iter([text]))


def text_download(name: str, text: str) -> StreamingHttpResponse:
    return _download(name, "text/plain; charset=utf-8", iter([text]))


def file_download(name: str, file: IO[bytes], content_type: str) -> FileResponse:
    file.seek(0)
    return FileResponse(file, content_type=content_type, as_attachment=True, filename=name)


def as_attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": content_disposition_header(as_attachment=True, filename=name) or ""}


def _download(name: str, content_type: str, lines: Iterator[str]) -> StreamingHttpResponse:
    return StreamingHttpResponse(lines, content_type=content_type, headers=as_attachment(name))
