"""The units that a judge has not settled. No Django."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from studies.design.plan import Plan
from studies.formats.dossier import Row
from studies.protocol.forms.base import Criterion, is_answer
from studies.protocol.forms.labels import answers_in
from studies.protocol.schema import Protocol


def doubts_in(labels: Iterable[Row], criteria: Sequence[Criterion]) -> Iterator[tuple[str, ...]]:
    """Yields the case and systems of each unit on which the judge abstained, failed or contradicted itself."""
    by_unit = defaultdict(list)
    for row in labels:
        by_unit[(row["case"], *sorted(row["systems"]))].append(row)
    for unit, tries in by_unit.items():
        if not all(_is_settled(criterion, tries) for criterion in criteria):
            yield unit


def is_traceable(criterion: Criterion, protocol: Protocol, plan: Plan) -> bool:
    """Whether whatever the criterion is about stands in one unit only."""
    return criterion.unit_size == 2 or protocol.unit_size == 1 or len(plan.balance) <= protocol.unit_size


def _is_settled(criterion: Criterion, tries: list[Row]) -> bool:
    """More than half of all its tries must match one answer, as closely as a rater must match gold."""
    answers = [answers_in(criterion, row["labels"][criterion.key], row["systems"]) for row in tries if row["labels"]]
    for subject in answers[0] if answers else [""]:
        labels = [answer[subject] for answer in answers if is_answer(answer[subject])]
        if not any(2 * sum(criterion.is_hit(other, label) for other in labels) > len(tries) for label in labels):
            return False
    return True
