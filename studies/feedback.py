"""Feedback on gold. It shows the outputs in the gold file's order, which is the order that the explanation means."""

from dataclasses import dataclass

from raters import exams
from raters.models import ExamAttempt
from studies import gold
from studies.models import Judgment, Participant, Purpose
from studies.questions import labels
from studies.questions.base import ORDINALS
from studies.showing import Shown, shown_as


@dataclass(frozen=True)
class Marking:
    question: str
    hit: bool
    given: list[str]
    expected: list[str]


@dataclass(frozen=True)
class ItemFeedback:
    shown: Shown
    hit: bool
    reordered: bool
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
    names, stored = labels.gold_names(judgment.order), labels.gold_names(sorted(judgment.order))
    # The task page went by letters. These may stand in another order, so they go by other names.
    called = {name: f"The {ordinal}" for name, ordinal in zip(stored, ORDINALS, strict=False)}
    markings = [
        Marking(
            criterion.question,
            hit=labels.matches(criterion, judgment.labels[key], item.answers[key], names),
            given=list(labels.in_words(criterion, judgment.labels[key], names, item.materials, called)),
            expected=list(labels.in_words(criterion, item.answers[key], stored, item.materials, called)),
        )
        for key, criterion in participant.study.protocol.by_key.items()
        if key in item.answers
    ]
    return ItemFeedback(
        shown_as(item, item.shown_outputs), bool(judgment.hit), names != stored, markings, item.explanation
    )
