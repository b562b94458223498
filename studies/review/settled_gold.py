"""Gold for later studies, from units that were adjudicated or on which the raters were unanimous."""

from collections.abc import Iterator, Sequence
from typing import Any

from studies.content.blinded_columns import MasksByText
from studies.formats.dossier import as_line
from studies.formats.gold_file import answer_columns, output_columns
from studies.models import Adjudication, Study
from studies.protocol.forms.base import Criterion, Label, is_answer
from studies.review import disputes
from studies.review.disputes import JudgedUnit
from studies.work.showing import unit_as_gold


def gold_rows(
    study: Study, criteria: Sequence[Criterion], masks: MasksByText | None = None
) -> Iterator[dict[str, Any]]:
    """Yields the rows of a gold file. Each answers those of the criteria that are settled for it.

    With `masks`, the outputs keep their names, and the passages to mask are added to it.
    """
    for units, unit in ((case, case_unit) for case in disputes.judged_cases(study) for case_unit in case):
        answers: dict[str, Label] = {}
        for criterion in criteria:
            settled = _settled_labels(units, unit, criterion, study.protocol.design.judgments_per_unit)
            columns = zip(answer_columns(criterion, len(unit.systems)), settled, strict=True)
            answers |= {column: label for column, label in columns if label is not None}
        shown = unit_as_gold(study.protocol, unit.id, unit.judgments[0].order, masks) if answers else None
        if shown and len(set(map(as_line, shown.outputs))) == len(shown.outputs):
            outputs = dict(zip(output_columns(len(shown.outputs)), shown.outputs, strict=True))
            yield {"prompt": shown.prompt, **shown.materials, **outputs, **answers, "explanation": _explanation(unit)}


def _settled_labels(units: list[JudgedUnit], unit: JudgedUnit, criterion: Criterion, due: int) -> list[Label | None]:
    """Returns a label or None for each of the criterion's columns. All the case's `units` must agree on an output."""

    def settled_label(point: str) -> Label | None:
        ruling = unit.rulings.get((criterion.key, point))
        if ruling and ruling.cause == Adjudication.Cause.SEVERAL_RIGHT_ANSWERS:  # It would fail raters who are right.
            return None
        sources = units if point else [unit]
        labels = [answers[point] for source in sources for answers in source.answers(criterion) if point in answers]
        if ruling:
            label = unit.ruled(criterion, point)
        elif len(unit.answers(criterion)) >= max(2, due) and all(other == labels[0] for other in labels):
            label = labels[0]
        else:
            label = None
        return label if is_answer(label) and criterion.has_right_answer else None

    if not criterion.compares:
        return list(map(settled_label, unit.systems))
    label = criterion.restated(settled_label(""), sorted(unit.systems), unit.systems)
    if isinstance(label, dict):
        return [{column: label[system] for column, system in zip(output_columns(5), unit.systems, strict=False)}]
    return [label]


def _explanation(unit: JudgedUnit) -> str:
    """Reuses adjudicators' reasons, if they saw this very order: only then do their A and B fit the file."""
    rulings = [row for (_, point), row in unit.rulings.items() if point in ("", *unit.systems)]
    if not rulings:
        return f"All {len(unit.judgments):,} raters of an earlier study gave this answer."
    reasons = dict.fromkeys(row.reason for row in rulings if row.systems == unit.systems)
    return "\n\n".join(reasons) or "An adjudicator gave this answer in an earlier study."
