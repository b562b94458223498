"""The judgment record as it leaves the server: the same through the API, in a download and in a bundle."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from studies.models import Judgment, Rationale, Referral, Study
from studies.models.material import gold_name
from studies.models.record import is_excluded, is_surplus
from studies.models.work import unit_name

AS_STORED = (
    *("purpose", "systems", "labels", "unclear", "state", "hit", "outputs", "lengths", "order", "population", "group"),
    *("block", "batch", "position", "started_at", "submitted_at", "seconds", "protocol_hash", "interface_revision"),
    "review",
)
# The files of votes and labels need none of these, and reading them takes over half of the time.
DETAILS = (
    *("unclear", "outputs", "order", "block", "started_at", "submitted_at"),
    *("protocol_hash", "interface_revision", "qualification_id"),
)
FLAGS = ("late", "too_fast", "reported", "surplus", "excluded", "referred")


@dataclass
class JudgmentRecord:
    id: int
    purpose: str
    unit: str
    case: str | None
    rater: str
    systems: list[str]
    labels: dict[str, Any]
    unclear: list[str]
    state: str
    hit: bool | None
    review: str
    flags: list[str]
    outputs: list[str]
    lengths: list[int]
    order: list[int]
    population: str
    group: str
    qualification: str | None
    block: int | None
    batch: int | None
    position: int | None
    started_at: datetime
    submitted_at: datetime
    seconds: float
    protocol_hash: str
    rubric_revision: str
    interface_revision: int
    rationales: dict[str, str] = field(default_factory=dict)
    evidence: dict[str, dict[str, str]] = field(default_factory=dict)


def judgments_of(study: Study, *, whole: bool = True) -> QuerySet[Any, dict[str, Any]]:
    others = (
        "pk",
        "unit",
        "gold__digest",
        "case__key",
        "rater__pseudonym",
        "qualification_id",
        "rubric_hash",
        "is_surplus",
    )
    judgments = Judgment.objects.filter(study=study).annotate(
        excluded=is_excluded(),
        is_surplus=is_surplus(),
        referred=Exists(Referral.objects.filter(unit=OuterRef("unit"))),
    )
    return judgments.values(*(name for name in (*AS_STORED, *FLAGS, *others) if whole or name not in DETAILS)).order_by(
        "pk"
    )


def record_of(row: dict[str, Any]) -> JudgmentRecord:
    """Without its free text."""
    row = dict.fromkeys(DETAILS) | row | {"surplus": row["is_surplus"]}
    return JudgmentRecord(
        id=row["pk"],
        unit=unit_name(row["unit"]) if row["unit"] else gold_name(row["gold__digest"]),
        case=row["case__key"],
        rater=row["rater__pseudonym"],
        flags=[flag for flag in FLAGS if row[flag]],
        qualification=row["qualification_id"] and str(row["qualification_id"]),
        rubric_revision=row["rubric_hash"],
        **{name: row[name] for name in AS_STORED},
    )


def records_of(rows: Sequence[dict[str, Any]], *, sealed: bool) -> list[JudgmentRecord]:
    """Sealed, they say who judged which unit and when, but not what it showed or what they answered."""
    records = {row["pk"]: record_of(row) for row in rows}
    if sealed:
        return [
            replace(one, systems=[], labels={}, outputs=[], lengths=[], order=[], block=None)
            for one in records.values()
        ]
    for rationale in Rationale.objects.filter(judgment__in=records).order_by("pk"):
        record = records[rationale.judgment_id]
        if rationale.text:
            record.rationales[rationale.criterion] = rationale.text
        if rationale.quote:
            record.evidence[rationale.criterion] = {"quote": rationale.quote, "source": rationale.source}
    return list(records.values())
