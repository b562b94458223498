"""Keeping the release gate's final answers, so that a later change to the study replaces none of them unseen."""

from collections.abc import Iterator

from django.db.models import Q

from studies.formats.dossier import Row
from studies.models import Change, Study

ACTOR = "the protocol"


def record_gate(study: Study, *, changes: int, status: str, judgments: int) -> None:
    """Records a final answer that was given after this many changes, unless it is on record already."""
    answer = {"changes": changes, "status": status, "judgments": judgments}
    if study.gate_records.order_by("-pk").values(*answer).first() != answer:
        study.gate_records.create(organization_id=study.organization_id, author=ACTOR, **answer)


def earlier_gates(study: Study) -> Iterator[Row]:
    """Yields the answer that stood before each change that asked for judgments or withdrew some, if one did."""
    records = list(study.gate_records.order_by("pk"))
    unsettling = study.changes.filter(Q(slots__gt=0) | Q(kind=Change.Kind.WITHDRAWAL)).order_by("number")
    for number in unsettling.values_list("number", flat=True) if records else ():
        if before := [record for record in records if record.changes < number]:
            last, records = before[-1], records[len(before) :]
            given = {"status": last.status, "judgments": last.judgments, "created_at": last.created_at.isoformat()}
            yield given | {"before_change": number}
