"""Gold for later studies, from units that were adjudicated or on which the raters were unanimous."""

import tempfile
from collections.abc import Iterator, Sequence
from typing import Any

from studies import disputes, sealing
from studies.disputes import JudgedUnit
from studies.formats.bundle import as_line
from studies.formats.gold import answer_columns, output_columns
from studies.models import Adjudication, Study
from studies.protocol import Protocol
from studies.questions.base import Criterion, Label, is_answer
from studies.uploads.intake import store_file
from studies.wording import counted
from tenancy.refusals import Conflict


def gold_rows(study: Study, criteria: Sequence[Criterion]) -> Iterator[dict[str, Any]]:
    """The rows of a gold file. Each answers those of the criteria that are settled for it."""
    for unit in disputes.judged_units(study):
        answers: dict[str, Label] = {}
        for criterion in criteria:
            if settled := _settled(unit, criterion, study.protocol.design.judgments_per_unit):
                answers |= zip(answer_columns(criterion, len(unit.systems)), settled, strict=True)
        shown = disputes.shown_blind(study, unit) if answers else None
        if shown and len(set(map(as_line, shown.outputs))) == len(shown.outputs):
            outputs = dict(zip(output_columns(len(shown.outputs)), shown.outputs, strict=True))
            yield {"prompt": shown.prompt, **shown.materials, **outputs, **answers, "explanation": _explained(unit)}


def adopt_gold(study: Study, source: Study, *, actor: str) -> dict[str, Any]:
    sealing.require_unsealed(source, actor)
    alike = [one for one in source.protocol.criteria if _is_asked_alike(one, source.protocol, study.protocol)]
    if not alike:
        raise Conflict("The two studies share no criterion with the same key, answers and number of outputs.")
    with tempfile.TemporaryFile() as file:
        file.writelines(map(as_line, gold_rows(source, alike)))
        if not file.tell():
            raise Conflict("That study has no unit that is adjudicated, or on which two or more raters all agree.")
        return store_file(study, "gold", file, "utf-8", actor=actor)


def _is_asked_alike(criterion: Criterion, own: Protocol, other: Protocol) -> bool:
    twin = other.by_key.get(criterion.key)
    return twin is not None and (twin.answers(), other.unit_size) == (criterion.answers(), own.unit_size)


def _settled(unit: JudgedUnit, criterion: Criterion, due: int) -> list[Label] | None:
    """For each of the criterion's columns. A unit with several right answers would fail raters who are right."""
    ruling, answers = unit.adjudications.get(criterion.key), unit.answers(criterion, adjudicated=True)
    if ruling and ruling.cause == Adjudication.Cause.SEVERAL_RIGHT_ANSWERS:
        return None
    unanimous = len(answers) >= max(2, due) and all(given == answers[0] for given in answers)
    if criterion.form == "outcome" or not ((ruling or unanimous) and all(map(is_answer, answers[0].values()))):
        return None
    if not criterion.compares:
        return [answers[0][system] for system in unit.systems]
    label = criterion.restated(answers[0][""], sorted(unit.systems), unit.systems)
    if isinstance(label, dict):
        return [{column: label[system] for column, system in zip(output_columns(5), unit.systems, strict=False)}]
    return [label]


def _explained(unit: JudgedUnit) -> str:
    """An adjudicator's A and B are the file's first and second, if the unit's first rater still counts."""
    reasons = dict.fromkeys(row.reason for row in unit.adjudications.values() if row.systems == unit.systems)
    if unit.adjudications:
        return "\n\n".join(reasons)
    return f"All {counted(len(unit.judgments), 'rater')} of an earlier study gave this answer."
