"""A study's downloads."""

import json
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, fields
from typing import Any

from django.http import Http404, HttpResponseBase
from django.utils.text import slugify

from raters.models import LedgerEntry
from studies import records, sealing, settled_gold
from studies.design.sampling import slice_value
from studies.dossier import RATING_FIELDS, dossier_of, judgment_rows
from studies.formats import judged
from studies.formats.bundle import as_line, write_bundle
from studies.judges.records import label_record, labels_of
from studies.models import Case, Output, Rating, Study
from studies.people.inviting import invitations_to
from studies.people.roster import RaterStanding, standings
from studies.preregistration import preregistration_of
from studies.questions.base import ORDINALS
from studies.rubrics import as_asked_now
from tenancy import audit
from tenancy.downloads import csv_download, file_download, jsonl_download, text_download
from tenancy.scoping import within

LEDGER_COLUMNS = ("id", "rater", "kind", "amount", "currency", "judgment", "note", "created_at")
NOT_EXPORTED = ("name", "email", "url", "mail", "screening", "lacks")


def download(study: Study, name: str, member: str) -> HttpResponseBase:
    if name not in DOWNLOADS:
        raise Http404(f"The downloads are {', '.join(DOWNLOADS)}.")
    response = DOWNLOADS[name](study, file_name(study, name), member)
    if name != "bundle.zip":  # That is recorded with its seal.
        audit.record(study.organization_id, "study.download", study.pk, actor=member, file=name)
    return response


def file_name(study: Study, ending: str) -> str:
    return f"{slugify(study.title)[:50] or 'study'}-{ending}"


def _records(study: Study, *, sealed: bool) -> Iterator[dict[str, Any]]:
    last = 0
    while True:
        # The response is streamed after the view has left its scope, and no scope may stay open across a yield.
        with within(study.organization_id):
            batch = records.records_of(list(records.judgments_of(study).filter(pk__gt=last)[:500]), sealed=sealed)
        if not batch:
            return
        last = batch[-1].id
        yield from map(vars, batch)


def _judgments_jsonl(study: Study, name: str, member: str) -> HttpResponseBase:
    return jsonl_download(name, _records(study, sealed=bool(sealing.seal_on(study, member))))


def _judgments_csv(study: Study, name: str, member: str) -> HttpResponseBase:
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
    columns = [column for field in fields(records.JudgmentRecord) for column in spread.get(field.name, [field.name])]
    return csv_download(name, columns, map(flat, _records(study, sealed=bool(sealing.seal_on(study, member)))))


def _counted_answers(study: Study, member: str, *, compares: bool) -> Iterator[tuple[Any, ...]]:
    """Each judgment with each criterion and its label: raw, and under the criterion's present wording."""
    sealing.require_unsealed(study, member)
    current = as_asked_now(study)
    criteria = [(one, current[one.key]) for one in study.protocol.criteria if one.compares == compares]
    return (
        (judgment, criterion, judgment["labels"][criterion.key])
        for judgment in filter(judged.counts, judgment_rows(study))
        for criterion, revisions in criteria
        if judgment["rubric_revision"] in revisions
    )


def _csv_of(name: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> HttpResponseBase:
    return csv_download(name, columns, (dict(zip(columns, row, strict=True)) for row in rows))


def _votes_csv(study: Study, name: str, member: str) -> HttpResponseBase:
    answers = _counted_answers(study, member, compares=True)
    return _csv_of(name, judged.VOTE_COLUMNS, (row for answer in answers for row in judged.votes_in(*answer)))


def _labels_csv(study: Study, name: str, member: str) -> HttpResponseBase:
    rows = (row for answer in _counted_answers(study, member, compares=False) for row in judged.labels_in(*answer))
    return _csv_of(name, judged.LABEL_COLUMNS, (part for row in rows for part in judged.spread(row)))


def _cases_csv(study: Study, name: str, member: str) -> HttpResponseBase:
    named = study.protocol.design.fields
    rows = Case.objects.filter(study=study).order_by("pk").values_list("key", "slices")
    values = ((key, *(slice_value(slices, field) for field in named)) for key, slices in rows.iterator())
    return _csv_of(name, ("case", *named), values)


def _outputs_jsonl(study: Study, name: str, member: str) -> HttpResponseBase:
    """As an outputs file that can be uploaded again. It ties texts to systems, so a member who is rating must wait."""
    sealing.require_done_rating(study, member)
    columns = ("case__key", "case__prompt", "case__materials", "case__slices", "system__name", "content", "fields")
    outputs = Output.objects.filter(case__study=study).order_by("case", "system").values_list(*columns)
    rows = (
        {"case": case, "prompt": prompt, "system": system, "output": content, **materials, **slices, **own}
        for case, prompt, materials, slices, system, content, own in outputs.iterator(200)
    )
    return jsonl_download(name, rows)


def _imported_csv(study: Study, name: str, member: str) -> HttpResponseBase:
    sealing.require_unsealed(study, member)
    columns = ("rater", "pseudonym", *(name for name in RATING_FIELDS if name != "slices"))
    return _csv_of(name, columns, Rating.objects.filter(study=study).order_by("pk").values_list(*columns).iterator())


def _judge_labels_jsonl(study: Study, name: str, member: str) -> HttpResponseBase:
    sealing.require_unsealed(study, member)
    return jsonl_download(name, (vars(label_record(one)) for one in labels_of(study).iterator(200)))


def _ledger_csv(study: Study, name: str, member: str) -> HttpResponseBase:
    entries = LedgerEntry.objects.filter(study_id=study.pk).select_related("rater").order_by("pk")
    rows = (
        {**vars(entry), "rater": entry.rater.pseudonym, "amount": entry.amount, "judgment": entry.judgment_id}
        for entry in entries.iterator()
    )
    return csv_download(name, LEDGER_COLUMNS, rows)


def _raters_csv(study: Study, name: str, member: str) -> HttpResponseBase:
    columns = [field.name for field in fields(RaterStanding) if field.name not in NOT_EXPORTED]
    return csv_download(name, columns, map(asdict, standings(study, invitations_to(study), reveal=False)))


def _gold_jsonl(study: Study, name: str, member: str) -> HttpResponseBase:
    sealing.require_unsealed(study, member)
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    file.writelines(map(as_line, settled_gold.gold_rows(study, study.protocol.criteria)))
    return file_download(name, file, "application/jsonl")


def _bundle(study: Study, name: str, member: str) -> HttpResponseBase:
    sealing.require_unsealed(study, member)
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    seal = write_bundle(dossier_of(study), file)
    audit.record(study.organization_id, "study.bundle", study.pk, actor=member, seal=seal)
    response = file_download(name, file, "application/zip")
    response["Bundle-Seal"] = seal
    return response


DOWNLOADS: dict[str, Callable[[Study, str, str], HttpResponseBase]] = {
    "judgments.csv": _judgments_csv,
    "judgments.jsonl": _judgments_jsonl,
    "votes.csv": _votes_csv,
    "labels.csv": _labels_csv,
    "cases.csv": _cases_csv,
    "outputs.jsonl": _outputs_jsonl,
    "imported.csv": _imported_csv,
    "judge-labels.jsonl": _judge_labels_jsonl,
    "ledger.csv": _ledger_csv,
    "raters.csv": _raters_csv,
    "gold.jsonl": _gold_jsonl,
    "preregistration.txt": lambda study, name, member: text_download(name, preregistration_of(study)),
    "bundle.zip": _bundle,
}
