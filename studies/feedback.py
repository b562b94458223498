"""Feedback on gold. It shows the outputs in the gold file's order, which is the order that the explanation means."""

from dataclasses import dataclass

from raters import exams
from raters.models import ExamAttempt
from studies import design, gold
from studies.models import Judgment, Participant, Purpose
from studies.questions import pairwise
from studies.showing import Shown, shown_as

# The task page calls the sides A and B. These may stand the other way round, so they go by other names.
NAMES = {answer.value: answer.label for answer in pairwise.ANSWERS} | {
    "first": "The first is better",
    "second": "The second is better",
}


@dataclass(frozen=True)
class Marking:
    question: str
    given: str
    expected: str


@dataclass(frozen=True)
class ItemFeedback:
    shown: Shown
    hit: bool
    swapped: bool
    markings: list[Marking]
    explanation: str


@dataclass(frozen=True)
class Feedback:
    items: list[ItemFeedback]
    attempt: ExamAttempt | None = None
    attempts_left: int = 0


def feedback_for(participant: Participant) -> Feedback:
    """One training item, or the misses of the exam just taken."""
    assert participant.feedback_on
    last = Judgment.objects.select_related("gold").get(task_id=participant.feedback_on)
    if last.purpose == Purpose.TRAINING:
        return Feedback([_item(last, participant)])
    misses = [_item(answer, participant) for answer in gold.last_exam_answers(participant) if not answer.hit]
    attempt = exams.latest_attempt(participant.rater, participant.study_id)
    assert attempt
    return Feedback(misses, attempt, exams.attempts_left(attempt, participant.study.protocol.exam))


def _item(judgment: Judgment, participant: Participant) -> ItemFeedback:
    item = judgment.gold
    assert item
    markings = [
        Marking(
            criterion.question,
            given=NAMES[pairwise.as_stored(judgment.labels[criterion.key], judgment.order)],
            expected=NAMES[item.answers[criterion.key]],
        )
        for criterion in participant.study.protocol.criteria
        if criterion.key in item.answers
    ]
    swapped = judgment.order == design.SWAPPED
    return ItemFeedback(shown_as(item, item.outputs), bool(judgment.hit), swapped, markings, item.explanation)
