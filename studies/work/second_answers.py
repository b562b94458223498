"""An answer to a task that has one already. It is never stored, so the rater must be told unless it is the same."""

from collections.abc import Mapping, Sequence

from studies.models import Judgment, Purpose, Task
from studies.protocol.forms.base import Label
from studies.protocol.forms.labels import answers_in, gold_names, recorded
from studies.protocol.schema import Protocol
from studies.work.showing import outputs_of
from studies.work.submission import Answers


def repeats_stored_answer(task: Task, answers: Answers, protocol: Protocol) -> bool:
    """Says whether the same labels and reasons are on record, for this task or for another showing of its unit."""
    judgments = Judgment.objects.filter(rater=task.rater_id)
    judgment = judgments.filter(task=task).first()
    if judgment is None and task.purpose == Purpose.WORK:
        judgment = judgments.work().filter(unit=task.unit).first()
    if judgment is None or (judgment.state == "skipped") != answers.skipped or judgment.unclear != answers.unclear:
        return False

    rationales = judgment.rationales.all()
    stored_reasons = {rationale.criterion: (rationale.text, rationale.quote) for rationale in rationales}
    if stored_reasons != {key: (reason.text, reason.quote) for key, reason in answers.reasons.items()}:
        return False

    names = _output_names(task)
    labels = {key: recorded(label, names) for key, label in answers.labels.items()}
    stored_names = judgment.systems or gold_names(judgment.order)
    return _in_any_order(labels, names, protocol) == _in_any_order(judgment.labels, stored_names, protocol)


def _output_names(task: Task) -> list[str]:
    if task.unit is None:
        return gold_names(task.order)
    return [output.system.name for output in outputs_of(task.unit, task.order)]


def _in_any_order(labels: Mapping[str, Label], names: Sequence[str], protocol: Protocol) -> dict[str, Label]:
    return {key: answers_in(protocol.by_key[key], label, names) for key, label in labels.items()}
