"""Gold for later studies, from units that were adjudicated or on which the raters were unanimous."""

from collections.abc import Iterator, Sequence
from typing import Any

from studies.content.blinded_columns import MasksByText
from studies.formats.bundle import as_line
from studies.formats.gold_file import answer_columns, output_columns
from studies.models import Adjudication, Study
from studies.protocol.forms.base import Criterion, Label, is_answer
from studies.review import disputes
from studies.review.disputes import JudgedUnit
from studies.work.showing import unit_as_gold


def gold_rows(
    study: Study, criteria: Sequence[Criterion], masks: MasksByText | None = None
) -> Iterator[dict[str, Any]]:
    """The rows of a gold file. Each answers those of the criteria that are settled for it.

    With `masks`, the outputs keep their names, and the passages to mask are added to it.
    """
    for units, unit in ((case, one) for case in disputes.judged_cases(study) for one in case):
        answers: dict[str, Label] = {}
        for criterion in criteria:
            settled = _settled(units, unit, criterion, study.protocol.design.judgments_per_unit)
            columns = zip(answer_columns(criterion, len(unit.systems)), settled, strict=True)
            answers |= {column: label for column, label in columns if label is not None}
        shown = unit_as_gold(study.protocol, unit.id, unit.judgments[0].order, masks) if answers else None
        if shown and len(set(map(as_line, shown.outputs))) == len(shown.outputs):
            outputs = dict(zip(output_columns(len(shown.outputs)), shown.outputs, strict=True))
            yield {"prompt": shown.prompt, **shown.materials, **outputs, **answers, "explanation": _explained(unit)}


def _settled(units: list[JudgedUnit], unit: JudgedUnit, criterion: Criterion, due: int) -> list[Label | None]:
    """For each of the criterion's columns. `units` are all those of the case, which must agree on an output."""

    def standing(about: str) -> Label | None:
        ruling = unit.rulings.get((criterion.key, about))
        if ruling and ruling.cause == Adjudication.Cause.SEVERAL_RIGHT_ANSWERS:  # It would fail raters who are right.
            return None
        given = [one[about] for each in (units if about else [unit]) for one in each.answers(criterion) if about in one]
        unanimous = len(unit.answers(criterion)) >= max(2, due) and all(one == given[0] for one in given)
        label = unit.ruled(criterion, about) if ruling else given[0] if unanimous else None
        return label if is_answer(label) and criterion.has_right_answer else None

    if not criterion.compares:
        return list(map(standing, unit.systems))
    label = criterion.restated(standing(""), sorted(unit.systems), unit.systems)
    if isinstance(label, dict):
        return [{column: label[system] for column, system in zip(output_columns(5), unit.systems, strict=False)}]
    return [label]


def _explained(unit: JudgedUnit) -> str:
    """An adjudicator's A and B are the file's first and second only if they saw this very order."""
    own = [row for (_, about), row in unit.rulings.items() if about in ("", *unit.systems)]
    if not own:
        return f"All {len(unit.judgments):,} raters of an earlier study gave this answer."
    reasons = dict.fromkeys(row.reason for row in own if row.systems == unit.systems)
    return "\n\n".join(reasons) or "An adjudicator gave this answer in an earlier study."
