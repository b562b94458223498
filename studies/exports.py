"""The judgment record as it leaves the server: the same through the API and in a download."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.http import Http404, StreamingHttpResponse
from django.utils.text import slugify

from raters.models import LedgerEntry
from studies.formats.rating_columns import QUANTITIES
from studies.models import Judgment, Purpose, Study
from studies.progress import RaterStanding, invitations_to, standings
from studies.questions import pairwise
from tenancy.downloads import csv_download, jsonl_download
from tenancy.scoping import within


@dataclass(frozen=True)
class JudgmentRecord:
    id: int
    purpose: str
    unit: str
    case: str | None
    rater: str
    systems: list[str]
    labels: dict[str, str]
    rationales: dict[str, str]
    state: str
    hit: bool | None
    flags: list[str]
    outputs: list[str]
    order: list[int]
    population: str
    qualification: str | None
    block: int
    batch: int | None
    position: int | None
    started_at: datetime
    submitted_at: datetime
    seconds: float
    protocol_hash: str
    rubric_revision: str
    interface_revision: int


def judgments_of(study: Study) -> QuerySet[Judgment]:
    judgments = Judgment.objects.filter(study=study).select_related("case", "rater").prefetch_related("rationales")
    return judgments.defer("case__prompt", "case__materials", "case__slices").order_by("pk")


def counted_work(study: Study) -> QuerySet[Judgment]:
    """The judgments that rankings and agreement rest on."""
    return Judgment.objects.filter(study=study, purpose=Purpose.WORK, surplus=False)


def record_of(judgment: Judgment) -> JudgmentRecord:
    return JudgmentRecord(
        id=judgment.pk,
        purpose=judgment.purpose,
        unit=f"gold-{judgment.gold_id}" if judgment.gold_id else f"unit-{judgment.unit_id}",
        case=judgment.case.key if judgment.case else None,
        rater=judgment.rater.pseudonym,
        systems=judgment.systems,
        labels=judgment.labels,
        rationales={rationale.criterion: rationale.text for rationale in judgment.rationales.all()},
        state=judgment.state,
        hit=judgment.hit,
        flags=[flag for flag in ("late", "surplus") if getattr(judgment, flag)],
        outputs=judgment.outputs,
        order=judgment.order,
        population=judgment.population,
        qualification=str(judgment.qualification_id) if judgment.qualification_id else None,
        block=judgment.block,
        batch=judgment.batch,
        position=judgment.position,
        started_at=judgment.started_at,
        submitted_at=judgment.submitted_at,
        seconds=judgment.seconds,
        protocol_hash=judgment.protocol_hash,
        rubric_revision=judgment.rubric_hash,
        interface_revision=judgment.interface_revision,
    )


def live_votes(study: Study) -> Iterator[tuple[Any, ...]]:
    """Counted work as the rows of a votes file, in the order of VOTE_COLUMNS. The query is scoped at the call."""
    columns = ("case__key", "rater__pseudonym", "systems", "labels", "seconds", "lengths", "population")
    rows = counted_work(study).order_by("pk").values_list(*columns)
    return (
        (key, case, rater, *systems, pairwise.WINNERS[label], seconds, *lengths, population)
        for case, rater, systems, labels, seconds, lengths, population in rows.iterator()
        for key, label in labels.items()
    )


VOTE_COLUMNS = ("criterion", "case", "rater", "left", "right", "winner", *QUANTITIES, "group")
LEDGER_COLUMNS = ("id", "rater", "kind", "amount", "currency", "judgment", "created_at")


def download(study: Study, name: str) -> StreamingHttpResponse:
    if name not in DOWNLOADS:
        raise Http404(f"The downloads are {', '.join(DOWNLOADS)}.")
    return DOWNLOADS[name](study, file_name(study, name))


def file_name(study: Study, ending: str) -> str:
    return f"{slugify(study.title)[:50] or 'study'}-{ending}"


def _records(study: Study) -> Iterator[dict[str, Any]]:
    last = 0
    while True:
        # The response is streamed after the view has left its scope, and no scope may stay open across a yield.
        with within(study.organization_id):
            batch = [record_of(judgment) for judgment in judgments_of(study).filter(pk__gt=last)[:500]]
        if not batch:
            return
        last = batch[-1].id
        yield from map(asdict, batch)


def _judgments_jsonl(study: Study, name: str) -> StreamingHttpResponse:
    return jsonl_download(name, _records(study))


def _judgments_csv(study: Study, name: str) -> StreamingHttpResponse:
    keys = study.protocol.keys
    spread = {
        "systems": [f"system.{side}" for side in pairwise.SIDES],
        "outputs": [f"output.{side}" for side in pairwise.SIDES],
        "labels": [f"label.{key}" for key in keys],
        "rationales": [f"rationale.{key}" for key in keys],
    }

    def flat(record: dict[str, Any]) -> dict[str, Any]:
        for part in ("labels", "rationales"):
            record[part] = [record[part].get(key) for key in keys]
        for part, columns in spread.items():
            record |= zip(columns, record[part], strict=False)
        return record | {part: " ".join(map(str, record[part])) for part in ("flags", "order")}

    columns = [column for field in fields(JudgmentRecord) for column in spread.get(field.name, [field.name])]
    return csv_download(name, columns, map(flat, _records(study)))


def _votes_csv(study: Study, name: str) -> StreamingHttpResponse:
    return csv_download(name, VOTE_COLUMNS, (dict(zip(VOTE_COLUMNS, row, strict=True)) for row in live_votes(study)))


def _ledger_csv(study: Study, name: str) -> StreamingHttpResponse:
    entries = LedgerEntry.objects.filter(study_id=study.pk).select_related("rater").order_by("pk")
    rows = (
        {**vars(entry), "rater": entry.rater.pseudonym, "amount": entry.amount, "judgment": entry.judgment_id}
        for entry in entries.iterator()
    )
    return csv_download(name, LEDGER_COLUMNS, rows)


def _raters_csv(study: Study, name: str) -> StreamingHttpResponse:
    columns = [field.name for field in fields(RaterStanding) if field.name not in ("name", "url")]
    return csv_download(name, columns, map(asdict, standings(study, invitations_to(study), reveal=False)))


DOWNLOADS: dict[str, Callable[[Study, str], StreamingHttpResponse]] = {
    "judgments.csv": _judgments_csv,
    "judgments.jsonl": _judgments_jsonl,
    "votes.csv": _votes_csv,
    "ledger.csv": _ledger_csv,
    "raters.csv": _raters_csv,
}
