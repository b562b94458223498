"""Adding outputs to a study that has opened. An addition is stored whole, as one link of the chain, or not at all."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, cast

from django.db import transaction
from django.utils import timezone

from juryroom.core.errors import Problem, Refusal, naming_file
from juryroom.core.messages import Message, Text
from studies.enrollment.names import scrub_for_record
from studies.exchange.uploads import intake, outputs
from studies.formats.arrivals import Arrival
from studies.formats.chain import checksum_of
from studies.formats.columns import parse_mapping
from studies.lifecycle.additions.asking import Cost, ask_for, cost_of, require_room_to_grow
from studies.lifecycle.additions.placing import begin_placements, plan_placements
from studies.lifecycle.additions.units import units_for
from studies.lifecycle.changes import next_number, record_change
from studies.models import Change, Study
from studies.work import material
from studies.work.locking import change_study

Rows = Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Added:
    added: int  # Cases.
    already_present: int
    outputs_added: int
    outputs_already_present: int
    systems_added: list[str]
    judgments: int  # On a leaderboard, the most that it may come to.
    cost: Cost | None
    number: int | None  # Of its link. A dry run, or an addition that adds nothing, makes none.
    reopens: bool
    dry_run: bool
    notes: list[Text] = field(default_factory=list)


def add_outputs(
    study: Study,
    source: intake.Opened | Rows,
    *,
    reason: str = "",
    priority: int = 0,
    due: datetime | None = None,
    baseline: str = "",
    dry_run: bool = False,
    actor: str,
) -> Added:
    """Adds the cases, outputs and systems of these tables or rows, and asks for their judgments."""
    opened = _as_tables(source)
    reason = reason.strip() and scrub_for_record(study, reason, "reason")
    with transaction.atomic():
        with change_study(study, "study.add", actor=actor, reason=reason) as study:
            require_room_to_grow(study)
            number, systems = next_number(study), set(study.systems.values_list("name", flat=True))
            arrival, stored = Arrival(number, timezone.now(), priority=priority, due_at=due), []
            for upload, table in opened:
                with naming_file(upload.name if len(opened) > 1 else ""):
                    records = outputs.read(study, table, parse_mapping(upload.map))
                    stored.append(outputs.store(study, records, arrival))
            counts = intake.combine_results(stored, [table for _, table in opened], "outputs")
            new_systems = sorted(set(counts["systems"]) - systems)
            units, placements = (
                units_for(study, number, new_systems),
                plan_placements(study, number, new_systems, baseline),
            )
            judgments = sum(len(unit.blocks) for unit in units) + sum(placement.to_come for placement in placements)
            reopens = study.is_closed and judgments > 0
            if reopens and not (reason or dry_run):
                raise Refusal(Problem(Message("The study is closed. Give a reason to reopen it."), field="reason"))
            if is_kept := bool(counts["outputs_added"]) and not dry_run:
                checksums = {
                    "cases": checksum_of(material.case_rows(study, number), number),
                    "outputs": checksum_of(material.output_rows(study, number), number),
                }
                details = {"cases": counts["added"], "outputs": counts["outputs_added"], "systems": new_systems}
                details |= {"gold": 0, "checksums": checksums}
                if baseline:
                    details["baseline"] = baseline
                record_change(study, Change.Kind.ADDITION, details, reason=reason, actor=actor, slots=judgments)
                ask_for(study, units)
                begin_placements(study, placements)
        added = Added(
            added=counts["added"],
            already_present=counts["already_present"],
            outputs_added=counts["outputs_added"],
            outputs_already_present=counts["outputs_already_present"],
            systems_added=new_systems,
            judgments=judgments,
            cost=cost_of(study, judgments),
            number=number if is_kept else None,
            reopens=reopens,
            dry_run=dry_run,
            notes=counts["notes"],
        )
        transaction.set_rollback(not is_kept)
    return added


def _as_tables(source: intake.Opened | Rows) -> intake.Opened:
    if not source:
        raise Refusal(Message("There is nothing to add."))
    if isinstance(source[0], tuple):
        return cast(intake.Opened, source)
    lines = "".join(f"{json.dumps(row, default=datetime.isoformat)}\n" for row in source).encode()
    return intake.open_tables([intake.Upload("", len(lines))], [io.BytesIO(lines)])
