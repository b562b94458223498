"""Taking in a file. It is stored whole or not at all: at once if it is small, else by a job."""

import io
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import IO, Any

from django.core.files.uploadedfile import UploadedFile
from django.db import connection

from studies.drafts import changing, require_draft
from studies.formats.limits import MAX_FILE_BYTES
from studies.formats.rating_columns import mapping_of
from studies.formats.table import Table
from studies.models import Study
from studies.uploads import gold, outputs, ratings
from tenancy import jobs
from tenancy.models import Job
from tenancy.refusals import Refusal, TooLarge

# Each of these modules can `read` a table, `store` its records, and `clear` them.
LONG_JOB_BYTES = 64 * 2**20
KINDS: dict[str, Any] = {"outputs": outputs, "gold": gold, "ratings": ratings}
QUICK_BYTES = 2**20


def accept_upload(
    study: Study, kind: str, file: UploadedFile, encoding: str, map: Sequence[str] = (), *, actor: str
) -> dict[str, Any] | Job:
    """`map` names columns of ratings, each as FIELD=COLUMN."""
    if (mapping := mapping_of(map)) and kind != "ratings":
        raise Refusal("Only ratings take a mapping. Rename this file's columns.")
    if (file.size or 0) > MAX_FILE_BYTES:
        raise TooLarge(f"A file may be at most {MAX_FILE_BYTES // 2**20} MB. Split it, and upload the parts in turn.")
    _require_unfrozen(study, kind)
    if (file.size or 0) <= QUICK_BYTES:
        return store_file(study, kind, io.BytesIO(file.read()), encoding, mapping, actor=actor)
    return jobs.start_job(
        study.organization_id,
        "studies.tasks.store_upload",
        study.pk,
        title=f"Storing {kind} from {file.name}",
        actor=actor,
        chunks=iter(lambda: file.read(2**20), b""),
        kind=kind,
        encoding=encoding,
        mapping=mapping,
    )


def store_file(
    study: Study,
    kind: str,
    file: IO[bytes],
    encoding: str = "",
    mapping: Mapping[str, Sequence[str]] | None = None,
    *,
    actor: str,
    progress: Callable[[float], None] = lambda share: None,
) -> dict[str, Any]:
    table, size = Table(file, encoding.strip()), file.seek(0, io.SEEK_END)
    read = partial(KINDS[kind].read, mapping=mapping) if mapping else KINDS[kind].read
    # A first reading finds bad rows without holding a lock that raters wait for, and lets a long job show progress.
    in_one_pass = connection.vendor == "postgresql" and study.is_draft and size < LONG_JOB_BYTES
    for count, _ in enumerate(() if in_one_pass else read(study, table), start=1):
        if count % 10_000 == 0:
            progress(0.5 * file.tell() / size)
    progress(0.5)
    with changing(study, f"study.upload_{kind}", actor=actor) as study:
        progress(0.5)
        _require_unfrozen(study, kind)
        summary = KINDS[kind].store(study, read(study, table))
    return summary | {
        "columns": table.recognized,
        "unread": list(table.unread),
        "encoding": table.encoding,
        "encoding_note": table.encoding_note,
    }


def clear_upload(study: Study, kind: str, *, actor: str) -> None:
    with changing(study, f"study.clear_{kind}", actor=actor) as study:
        _require_unfrozen(study, kind)
        KINDS[kind].clear(study)


def _require_unfrozen(study: Study, kind: str) -> None:
    if kind != "ratings":
        require_draft(study)
