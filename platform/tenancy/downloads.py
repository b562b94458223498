"""Streamed files, whose memory does not grow with their length."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from rest_framework.utils.encoders import JSONEncoder

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\0")


def csv_download(name: str, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> StreamingHttpResponse:
    return _download(name, "text/csv; charset=utf-8", _csv_lines(columns, rows))


def jsonl_download(name: str, rows: Iterable[Mapping[str, Any]]) -> StreamingHttpResponse:
    lines = (json.dumps(row, cls=JSONEncoder) + "\n" for row in rows)
    return _download(name, "application/jsonl; charset=utf-8", lines)


def _csv_lines(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    buffer = io.StringIO()
    buffer.write("\ufeff")  # Without the mark, Excel reads UTF-8 as the local code page.
    writer = csv.writer(buffer)
    writer.writerow(columns)
    for row in rows:
        writer.writerow(_inert(row.get(column)) for column in columns)
        if buffer.tell() > 64_000:
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue()


def _inert(cell: Any) -> Any:
    """Keeps a spreadsheet from running text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def _download(name: str, content_type: str, lines: Iterator[str]) -> StreamingHttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=name) or ""
    return StreamingHttpResponse(lines, content_type=content_type, headers={"Content-Disposition": disposition})
