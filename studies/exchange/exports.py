"""A study's downloads."""

import json
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields
from datetime import datetime
from decimal import Decimal
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.conf import settings
from django.http import Http404, HttpResponseBase
from django.utils import translation
from django.utils.text import slugify

from juryroom.core.files.downloads import TABLE_FORMATS, Table, file_download, spooled, table_download, text_download
from juryroom.core.spelling import normalized
from raters.models import LedgerEntry
from studies.design.sampling import slice_value
from studies.enrollment.inviting import invitations_to
from studies.enrollment.roster import RaterStanding, standings
from studies.exchange import judgment_records, label_studio_tasks
from studies.exchange.dossier import RATING_FIELDS, dossier_of
from studies.formats import judged
from studies.formats.bundle import write_bundle
from studies.formats.cells import MATERIALS
from studies.formats.own_csv import OUTPUT_COLUMNS
from studies.formats.rating_columns import QUANTITIES
from studies.judges.records import LabelRecord, label_record, labels_of
from studies.lifecycle.preregistration import preregistration_of
from studies.models import Case, Output, Rating, Study
from studies.models.evidence import JudgmentQuerySet
from studies.protocol.forms.base import ORDINALS
from studies.review import settled_gold
from studies.work import sealing
from studies.work.rubrics import as_asked_now
from tenancy.models.scoping import within
from tenancy.records import audit

LEDGER_COLUMNS = ("id", "rater", "kind", "amount", "currency", "judgment", "note", "created_at")
NOT_EXPORTED = ("name", "email", "url", "mail", "screening", "lacks")


def download(study: Study, name: str, member: str) -> HttpResponseBase:
    if name not in DOWNLOADS:
        raise Http404(f"The downloads are {', '.join(DOWNLOADS)}.")
    saved_as = file_name(study, name)
    # A file is the same whatever the language of the page that links to it.
    with translation.override(settings.LANGUAGE_CODE):
        if name == "bundle.zip":
            return _bundle(study, saved_as, member)
        if name == "preregistration.txt":
            statement = sealing.without_system_names(study, preregistration_of(study))
            response: HttpResponseBase = text_download(saved_as, statement)
        elif name == "label-studio.zip":
            sealing.require_done_rating(study, member)  # It would tell the work from the hidden gold.
            if study.protocol.design.self_naming == "keep":
                sealing.require_no_seal_on_systems(study)
            response = file_download(saved_as, label_studio_tasks.archive_of(study), "application/zip")
        else:
            response = table_download(saved_as, TABLES[name.partition(".")[0]](study, member))
    audit.record(study.organization_id, "study.download", study.pk, actor=member, file=name)
    return response


def file_name(study: Study, ending: str) -> str:
    return f"{slugify(study.title)[:50] or 'study'}-{ending}"


def _records(study: Study, judgments: JudgmentQuerySet, *, sealed: bool) -> Iterator[dict[str, Any]]:
    last = 0
    while True:
        # The response is streamed after the view has left its scope, and no scope may stay open across a yield.
        with within(study.organization_id):
            batch = judgment_records.records_of(
                list(judgment_records.record_rows(judgments.filter(pk__gt=last))[:500]), sealed=sealed
            )
        if not batch:
            return
        last = batch[-1].id
        yield from map(vars, batch)


def _types_in(record: Any) -> dict[str, type]:
    """Of a dataclass's fields that hold a number, a truth or a time."""
    kinds = (int, float, bool, datetime, Decimal)
    return {one.name: kind for one in fields(record) for kind in kinds if one.type in (kind, kind | None)}


def _judgments(study: Study, member: str) -> Table:
    keys, places = study.protocol.keys, ORDINALS[: study.protocol.unit_size]
    by_place = {part: [f"{part[:-1]}.{place}" for place in places] for part in ("systems", "outputs", "lengths")}
    by_key = {
        part: [f"{part.removesuffix('s')}.{key}" for key in keys] for part in ("labels", "rationales", "evidence")
    }

    def flat(record: dict[str, Any]) -> dict[str, Any]:
        for part in by_key:
            given = map(record[part].get, keys)
            record[part] = [
                json.dumps(v, ensure_ascii=False, sort_keys=True) if isinstance(v, dict) else v for v in given
            ]
        for part, columns in (by_place | by_key).items():
            record |= zip(columns, record[part], strict=False)
        return record | {part: " ".join(map(str, record[part])) for part in ("flags", "order", "unclear")}

    spread = by_place | by_key
    columns = [
        column for field in fields(judgment_records.JudgmentRecord) for column in spread.get(field.name, [field.name])
    ]
    types = _types_in(judgment_records.JudgmentRecord) | dict.fromkeys(by_place["lengths"], int)
    return Table(
        columns, _records(study, study.judgments.all(), sealed=bool(sealing.seal_on(study, member))), types, flat
    )


def _counted_answers(study: Study, member: str, *, compares: bool) -> Iterator[tuple[Any, ...]]:
    """Each judgment with each criterion and its label: raw, and under the criterion's present wording."""
    sealing.require_unsealed(study, member)
    current = as_asked_now(study)
    criteria = [(one, current[one.key]) for one in study.protocol.criteria if one.compares == compares]
    counted = study.judgments.counted()
    needs_texts = any(criterion.is_written for criterion, _revisions in criteria)
    judgments = _records(study, counted, sealed=False) if needs_texts else judgment_records.plain_records(counted)
    return (
        (judgment, criterion, judgment["labels"][criterion.key])
        for judgment in judgments
        for criterion, revisions in criteria
        if judgment["rubric_revision"] in revisions
    )


def _table_of(columns: Sequence[str], rows: Iterable[Sequence[Any]], **types: type) -> Table:
    return Table(columns, (dict(zip(columns, row, strict=True)) for row in rows), types)


def _votes(study: Study, member: str) -> Table:
    rows = (row for answer in _counted_answers(study, member, compares=True) for row in judged.votes_in(*answer))
    return _table_of(judged.VOTE_COLUMNS, rows, seconds=float, left_length=int, right_length=int)


def _labels(study: Study, member: str) -> Table:
    rows = (row for answer in _counted_answers(study, member, compares=False) for row in judged.labels_in(*answer))
    return _table_of(judged.LABEL_COLUMNS, (part for row in rows for part in judged.spread(row)), seconds=float)


def _cases(study: Study, member: str) -> Table:
    named = study.protocol.design.fields
    rows = Case.objects.filter(study=study).order_by("pk").values_list("key", "slices")
    values = ((key, *(slice_value(slices, field) for field in named)) for key, slices in rows.iterator())
    return _table_of(("case", *named), values)


def _outputs(study: Study, member: str) -> Table:
    """As an outputs file that can be uploaded again. It ties texts to systems, so it waits for any seal."""
    sealing.require_no_seal_on_systems(study)
    sealing.require_done_rating(study, member)
    columns = ("case__key", "case__prompt", "case__materials", "case__slices", "system__name", "content", "fields")
    outputs = Output.objects.filter(case__study=study).order_by("case", "system").values_list(*columns)

    def rows() -> Iterator[dict[str, Any]]:
        for _, of_one_case in groupby(outputs.iterator(200), key=itemgetter(0)):
            # An upload takes a case's fields from its first row, so that row must have none of its own.
            for case, prompt, materials, slices, system, content, own in sorted(of_one_case, key=_has_own_fields):
                row = {"case": case, "prompt": prompt, "system": system, "output": content, **materials}
                yield row | _as_further_columns(slices | own)

    return Table(OUTPUT_COLUMNS, rows(), ragged=True)


def _has_own_fields(output_row: Sequence[Any]) -> bool:
    return bool(output_row[-1])


def _as_further_columns(given: dict[str, Any]) -> dict[str, Any]:
    """A file uploaded with a mapping may have had a spare column named `output`, which must not replace the output."""
    columns = {}
    for name, value in given.items():
        if value != "":
            columns[f"{name} (field)" if normalized(name) in (*OUTPUT_COLUMNS, *MATERIALS) else name] = value
    return columns


def _imported(study: Study, member: str) -> Table:
    sealing.require_unsealed(study, member)
    columns = ("rater", "pseudonym", *(name for name in RATING_FIELDS if name != "slices"))
    rows = Rating.objects.filter(study=study).order_by("pk").values_list(*columns)
    return _table_of(columns, rows.iterator(), **dict.fromkeys(QUANTITIES, float))


def _judge_labels(study: Study, member: str) -> Table:
    sealing.require_unsealed(study, member)
    rows = (vars(label_record(one)) for one in labels_of(study).iterator(200))
    return Table([field.name for field in fields(LabelRecord)], rows, _types_in(LabelRecord))


def _ledger(study: Study, member: str) -> Table:
    entries = LedgerEntry.objects.filter(study_id=study.pk).select_related("rater").order_by("pk")
    rows = (
        (one.pk, one.rater.pseudonym, one.kind, one.amount, one.currency, one.judgment_id, one.note, one.created_at)
        for one in entries.iterator()
    )
    return _table_of(LEDGER_COLUMNS, rows, id=int, amount=Decimal, judgment=int, created_at=datetime)


def _raters(study: Study, member: str) -> Table:
    columns = [field.name for field in fields(RaterStanding) if field.name not in NOT_EXPORTED]
    rows = ([getattr(one, name) for name in columns] for one in standings(study, invitations_to(study), reveal=False))
    return _table_of(columns, rows, **_types_in(RaterStanding))


def _gold(study: Study, member: str) -> Table:
    """Its rows take further queries, which cannot wait until the response is streamed."""
    sealing.require_unsealed(study, member)
    return spooled(Table(("prompt",), settled_gold.gold_rows(study, study.protocol.criteria)))


def _bundle(study: Study, name: str, member: str) -> HttpResponseBase:
    sealing.require_unsealed(study, member)
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    seal = write_bundle(dossier_of(study), file)
    audit.record(study.organization_id, "study.bundle", study.pk, actor=member, seal=seal)
    response = file_download(name, file, "application/zip")
    response["Bundle-Seal"] = seal
    return response


TABLES: dict[str, Callable[[Study, str], Table]] = {
    "judgments": _judgments,
    "votes": _votes,
    "labels": _labels,
    "cases": _cases,
    "outputs": _outputs,
    "imported": _imported,
    "judge-labels": _judge_labels,
    "ledger": _ledger,
    "raters": _raters,
    "gold": _gold,
}
DOWNLOADS = (
    *(f"{name}.{ending}" for name in TABLES for ending in TABLE_FORMATS),
    "preregistration.txt",
    "bundle.zip",
    "label-studio.zip",
)
