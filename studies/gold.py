"""Showing and scoring gold: training, the exam, and checks hidden among the work."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime

from django.db.models import QuerySet

from raters import exams
from studies.design import gold as design
from studies.models import Gold, Judgment, Participant, Purpose, Task
from studies.protocol import Protocol
from studies.questions import pairwise
from studies.questions.base import Label
from studies.questions.labels import gold_names, matches


def is_hit(protocol: Protocol, gold: Gold, labels: Mapping[str, Label], order: Sequence[int]) -> bool:
    """Every criterion that the gold answers must match."""
    names = gold_names(order)
    return all(matches(protocol.by_key[key], labels[key], answer, names) for key, answer in gold.answers.items())


def start_training(participant: Participant) -> None:
    participant.stage = Participant.Stage.TRAINING
    _queue_up(participant, list(_gold(participant, Gold.Use.TRAINING)))
    if not participant.queue:
        _start_exam(participant)


def move_on(participant: Participant, task: Task, now: datetime) -> None:
    """After an answer in training or the exam. Training gives feedback on each item, the exam only at its end."""
    participant.queue = participant.queue[1:]
    if task.purpose == Purpose.TRAINING or not participant.queue:
        participant.feedback_on = task.pk
    if participant.queue:
        return
    if task.purpose == Purpose.TRAINING:
        _start_exam(participant)
    else:
        _mark_exam(participant, now)


def last_exam_answers(participant: Participant) -> list[Judgment]:
    answers = Judgment.objects.filter(rater=participant.rater, study=participant.study, purpose=Purpose.EXAM)
    return list(answers.select_related("gold").order_by("-pk")[: participant.study.protocol.exam.items])[::-1]


def hidden_gold_due(participant: Participant) -> Gold | None:
    """None as well once the rater has seen it all: work then goes on, and the results say so."""
    study = participant.study
    rate = study.protocol.checks.hidden_gold if study.plan.hidden_gold else 0
    if not design.hidden_gold_is_due(participant.seed, participant.worked, rate):
        return None
    return _gold(participant, Gold.Use.HIDDEN).exclude(pk__in=_shown(participant)).order_by("?").first()


def _start_exam(participant: Participant) -> None:
    pool, shown = list(_gold(participant, Gold.Use.EXAM)), Counter(_shown(participant))
    random.shuffle(pool)
    pool.sort(key=lambda item: shown[item.pk])  # A retake prefers unseen items.
    _queue_up(participant, pool[: participant.study.protocol.exam.items])
    participant.stage = Participant.Stage.EXAM if participant.queue else Participant.Stage.WORK


def _mark_exam(participant: Participant, now: datetime) -> None:
    study, exam = participant.study, participant.study.protocol.exam
    hits = sum(bool(answer.hit) for answer in last_exam_answers(participant))
    attempt = exams.record_attempt(
        participant.rater, exam, hits, study_id=study.pk, rubric_hash=study.rubric_hash, now=now
    )
    if attempt.passed:
        participant.stage, participant.qualification = Participant.Stage.WORK, attempt
    elif exams.attempts_left(attempt, exam):
        _start_exam(participant)
    else:
        participant.stage = Participant.Stage.FAILED


def _queue_up(participant: Participant, items: list[Gold]) -> None:
    rng = random.Random()
    rng.shuffle(items)
    protocol = participant.study.protocol
    if protocol.unit_size == 2:
        keys = [criterion.key for criterion in protocol.criteria if criterion.compares]
        leading = [next((item.answers[key] for key in keys if key in item.answers), None) for item in items]
        orders = design.gold_orders([pairwise.SIDES.index(a) if a in pairwise.SIDES else None for a in leading], rng)
    else:
        orders = [rng.sample(range(len(item.outputs)), len(item.outputs)) for item in items]
    participant.queue = [[item.pk, order] for item, order in zip(items, orders, strict=True)]


def _gold(participant: Participant, use: Gold.Use) -> QuerySet[Gold]:
    return Gold.objects.filter(study_id=participant.study_id, use=use).only("answers", "outputs")


def _shown(participant: Participant) -> QuerySet[Task, int | None]:
    return Task.objects.filter(participant_id=participant.pk, gold__isnull=False).values_list("gold", flat=True)
