"""Streamed files, whose memory does not grow with their length."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import IO, Any

from django.core.serializers.json import DjangoJSONEncoder
from django.http import FileResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header
from rest_framework.utils.encoders import JSONEncoder

from tenancy.spreadsheets import csv_lines


def csv_download(name: str, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> StreamingHttpResponse:
    return _download(name, "text/csv; charset=utf-8", csv_lines(columns, rows))


def bare_csv_download(name: str, rows: Iterable[Sequence[Any]]) -> StreamingHttpResponse:
    """For another service's upload: no header and no byte order mark."""
    csv.writer(text := io.StringIO()).writerows(rows)
    return _download(name, "text/csv; charset=utf-8", iter([text.getvalue()]))


def jsonl_download(name: str, rows: Iterable[Mapping[str, Any]]) -> StreamingHttpResponse:
    lines = map(JSONEncoder().encode, rows)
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
