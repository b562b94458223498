"""The dated statement of what a study was going to do. Nothing that happens after opening changes a byte of it."""

from juryroom.core.errors import Conflict
from juryroom.core.messages import Message, plural
from studies.formats.chain import FROZEN
from studies.models import Study
from studies.protocol.schema import Protocol
from studies.protocol.yaml_text import as_yaml


def preregistration_of(study: Study) -> str:
    if study.is_draft:
        raise Conflict(Message("A study is preregistered by opening it."))
    frozen, plan = study.preregistration, study.opening_plan
    protocol = Protocol.model_validate(frozen["protocol"])
    # In the schema's order, and without any key that the schema has gained since.
    as_frozen = protocol.model_dump(mode="json", exclude_none=True, exclude_unset=True)
    if protocol.pay:  # The hash covers the decimals as they were written.
        as_frozen["pay"] |= frozen["protocol"]["pay"]
    files = {f"{name}.jsonl": frozen["checksums"][name] for name in FROZEN}
    plans = {
        "balance": [vars(row) for row in plan.balance],
        "blocks": [vars(row) for row in plan.blocks],
        "strata": [vars(row) for row in plan.strata],
    }
    judgments = plural("{count} judgment", "{count} judgments", plan.slots)
    units = plural("{count} unit", "{count} units", plan.units)
    cases = plural("{count} case", "{count} cases", plan.cases)
    size = f"{judgments.english} on {units.english} of {cases.english}"
    sections = [
        f"PREREGISTRATION\n\n{protocol.title}",
        f"Frozen on {study.opened_at:%Y-%m-%d at %H:%M:%S} UTC, before any judgment, under the SHA-256 hash",
        f"  {frozen['hash']}",
        "The hash covers the protocol below, and three files that the study's bundle holds. Their SHA-256 checksums:",
        "\n".join(f"  {checksum}  {name}" for name, checksum in files.items()),
        "The date is by the server's clock. To prove it, lodge this file with someone else now.",
        f"PLAN\n\n{size}.",
    ]
    if plan.looks:
        looks = ", ".join(map(str, plan.looks))
        sections.append(f"That is the most. It is looked at, and may stop, after these cases: {looks}.")
    sections.append(as_yaml({name: rows for name, rows in plans.items() if rows}).rstrip())
    sections.append(f"PROTOCOL\n\n{as_yaml(as_frozen)}")
    return "\n\n".join(sections)
