"""The units that a judge has not settled. No Django."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from studies.design.plan import Plan
from studies.formats.dossier import Row
from studies.protocol.forms.base import Criterion, is_answer
from studies.protocol.forms.labels import answers_in
from studies.protocol.schema import Protocol


def doubts_in(labels: Iterable[Row], criteria: Sequence[Criterion]) -> Iterator[tuple[str, ...]]:
    """Each one's case and systems. It abstained, failed or contradicted itself there, on any criterion."""
    by_unit: dict[tuple[str, ...], list[tuple[Any, Any]]] = defaultdict(list)
    for row in labels:
        by_unit[(row["case"], *sorted(row["systems"]))].append((row["labels"], row["systems"]))
    return (unit for unit, own in by_unit.items() if not all(_is_settled(one, own) for one in criteria))


def is_traceable(criterion: Criterion, protocol: Protocol, plan: Plan) -> bool:
    """Whether whatever the criterion is about stands in one unit only."""
    return criterion.unit_size == 2 or protocol.unit_size == 1 or len(plan.balance) <= protocol.unit_size


def _is_settled(criterion: Criterion, askings: list[tuple[Any, Any]]) -> bool:
    """More than half of all its tries must match one answer, as closely as a rater must match gold."""
    answers = [answers_in(criterion, labels[criterion.key], systems) for labels, systems in askings if labels]
    for about in answers[0] if answers else [""]:
        given = [one[about] for one in answers if is_answer(one[about])]
        if not any(2 * sum(criterion.is_hit(other, one) for other in given) > len(askings) for one in given):
            return False
    return True
