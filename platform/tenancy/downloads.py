"""Streamed files, whose memory does not grow with their length."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import IO, Any

from django.http import FileResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header
from rest_framework.utils.encoders import JSONEncoder

from tenancy.spreadsheets import csv_lines


def csv_download(name: str, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> StreamingHttpResponse:
    return _download(name, "text/csv; charset=utf-8", csv_lines(columns, rows))


def jsonl_download(name: str, rows: Iterable[Mapping[str, Any]]) -> StreamingHttpResponse:
    lines = (json.dumps(row, cls=JSONEncoder) + "\n" for row in rows)
    return _download(name, "application/jsonl; charset=utf-8", lines)


def text_download(name: str, text: str) -> StreamingHttpResponse:
    return _download(name, "text/plain; charset=utf-8", iter([text]))


def file_download(name: str, file: IO[bytes], content_type: str) -> FileResponse:
    file.seek(0)
    return FileResponse(file, content_type=content_type, as_attachment=True, filename=name)


def as_attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": content_disposition_header(as_attachment=True, filename=name) or ""}


def _download(name: str, content_type: str, lines: Iterator[str]) -> StreamingHttpResponse:
    return StreamingHttpResponse(lines, content_type=content_type, headers=as_attachment(name))
