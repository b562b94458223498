"""Keeping the release gate's final answers, so that a later change to the study replaces none of them unseen."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Q

from juryroom.core.messages import Text
from studies.formats.dossier import Row
from studies.models import Change, Study

ACTOR = "the protocol"


def record_gate(study: Study, changes: int, *, status: str, reason: Text, lead: Any, judgments: int) -> None:
    """Records a final answer that was given after this many changes, unless it is on record already."""
    answer = {"changes": changes, "status": status, "judgments": judgments}
    if study.gate_records.order_by("-pk").values(*answer).first() != answer:
        study.gate_records.create(
            organization_id=study.organization_id, author=ACTOR, reason=reason, lead=lead, **answer
        )


def earlier_gates(study: Study) -> Iterator[Row]:
    """Yields the answer that stood before each change that asked for judgments or withdrew some, if one did."""
    records = list(study.gate_records.order_by("pk"))
    unsettling = study.changes.filter(Q(slots__gt=0) | Q(kind=Change.Kind.WITHDRAWAL)).order_by("number")
    for number in unsettling.values_list("number", flat=True) if records else ():
        if before := [record for record in records if record.changes < number]:
            records = records[len(before) :]
            row = {name: getattr(before[-1], name) for name in ("status", "reason", "lead", "judgments")}
            yield row | {"before_change": number, "created_at": before[-1].created_at.isoformat()}
