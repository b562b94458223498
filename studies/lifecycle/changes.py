"""Recording a change to an opened study as the next link of its chain."""

from typing import Any

from studies.formats.chain import chained_hash
from studies.models import Change, Study


def next_number(study: Study) -> int:
    return (study.changes.order_by("-number").values_list("number", flat=True).first() or 0) + 1


def record_change(
    study: Study, kind: str, details: dict[str, Any], *, reason: str, actor: str, slots: int = 0
) -> Change:
    """Adds a link, and moves the study's hash. Call it inside `change_study`, and before `ask_for` writes its slots.

    The hash covers `details`, so they must be plain JSON. `reason` must be cleared of raters' names already.
    """
    study.protocol_hash = chained_hash(study.protocol_hash, kind, details)
    return Change.objects.create(
        organization_id=study.organization_id,
        study=study,
        author=actor,
        number=next_number(study),
        kind=kind,
        reason=reason,
        details=details,
        protocol_hash=study.protocol_hash,
        judgments=study.judgments.work().count(),
        sealed=study.sealed,
        slots=slots,
        last_unit=study.units.order_by("-pk").values_list("pk", flat=True).first() or 0,
        reopened=study.is_closed and slots > 0,
    )
