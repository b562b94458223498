"""Showing and scoring gold: training, the exam, and checks hidden among the work. Callers hold the rater's lock."""

import uuid
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime

from django.db.models import QuerySet, TextField
from django.db.models.functions import MD5, Concat

from juryroom.core import chance
from juryroom.core.database.prepared import PreparedQuery
from raters.models import ExamAttempt, Sanction
from raters.work import exams
from studies.design import gold_dealing as design
from studies.models import Gold, Judgment, Participant, Purpose, Task
from studies.protocol.forms.base import Label
from studies.protocol.forms.labels import gold_names, matches
from studies.protocol.schema import Protocol
from studies.work.rubrics import corrections_in_any_study, same_but_for_corrections

Stage = Participant.Stage


@PreparedQuery
def _unseen_hidden_gold(study_id: uuid.UUID, rater_id: uuid.UUID, draw: int) -> QuerySet[Gold]:
    """Each `draw` shuffles the items in its own way."""
    unseen = _in_use(study_id, Gold.Use.HIDDEN).exclude(digest__in=_shown(rater_id))
    return unseen.order_by(MD5(Concat("digest", draw, output_field=TextField())))[:1]


def is_hit(protocol: Protocol, gold: Gold, labels: Mapping[str, Label], order: Sequence[int]) -> bool:
    """Every criterion that the gold answers must match."""
    names = gold_names(order)
    return all(matches(protocol.by_key[key], labels[key], answer, names) for key, answer in gold.answers.items())


def begin(participant: Participant, now: datetime) -> None:
    """Starts their training or, if a qualification carries over, admits them to the work."""
    study = participant.study
    earlier = None
    if study.plan.exam_gold:
        rubrics = same_but_for_corrections(study.rubric_hash, corrections_in_any_study())
        earlier = exams.carried_over(participant.rater, rubrics, study.protocol.exam, now)
    if earlier:
        admit(participant, earlier, now)
    else:
        start_training(participant, now)


def require_qualification(participant: Participant, now: datetime) -> None:
    """Sends a rater whose qualification no longer holds to training again."""
    held = participant.qualification
    if participant.stage == Stage.WORK and held and exams.standing_of(held, now) != "valid":
        begin(participant, now)
        participant.save()


def admit(participant: Participant, qualification: ExamAttempt | None, now: datetime) -> None:
    """Admits them to the work, which ends a pause."""
    if participant.pause_id:
        Sanction.objects.filter(pk=participant.pause_id, lifted_at=None).update(retrained_at=now)
    participant.stage, participant.queue, participant.pause = Stage.WORK, [], None
    participant.qualification = qualification or participant.qualification


def start_training(participant: Participant, now: datetime) -> None:
    _queue_up(participant, Stage.TRAINING, list(_usable(participant, Gold.Use.TRAINING)))
    if not participant.queue:
        _start_exam(participant, now)


def offer_skipped(participant: Participant, now: datetime) -> None:
    """Goes on with an exam that skips left undecided, because the rater asks to."""
    answered, size = participant.sitting, _exam_size(participant)
    rest = _in_use(participant.study_id, Gold.Use.EXAM).exclude(pk__in=[pk for pk, _ in answered])
    _queue_up(participant, Stage.EXAM, list(rest[: size - len(answered)]))
    participant.sitting, participant.queue_size = answered, size
    _advance(participant, now)


def is_next_in_queue(participant: Participant, task: Task) -> bool:
    return not task.looks_like_work and task.purpose == participant.stage and task.gold_id == participant.queue[0][0]


def move_on(participant: Participant, task: Task, hit: bool | None, now: datetime) -> None:
    """Follows an answer in training, which gives feedback on each item, or in the exam, which does at its end."""
    if hit is None:
        assert task.gold_id
        replace_item(participant, task.gold_id, now)
        return
    participant.queue = participant.queue[1:]
    if task.purpose == Purpose.TRAINING:
        participant.feedback_on = task.pk
        participant.make_last_answer_final()
    else:
        participant.sitting.append([task.gold_id, hit])
    _advance(participant, now)


def change_exam_answer(participant: Participant, judgment: Judgment) -> None:
    participant.sitting = [[pk, judgment.hit if pk == judgment.gold_id else hit] for pk, hit in participant.sitting]


def replace_item(participant: Participant, gold_id: int, now: datetime) -> None:
    """Takes an item that was skipped or retired out of the queue. In an exam, another takes its place if it can."""
    before = participant.queue
    participant.queue = [entry for entry in before if entry[0] != gold_id]
    if len(participant.queue) == len(before):
        return
    taken = {pk for pk, _ in (*before, *participant.sitting)}
    exam_items = _least_seen_first(participant) if participant.stage == Stage.EXAM else []
    if spare := [item for item in exam_items if item.pk not in taken]:
        participant.queue += _with_orders(participant.study.protocol, spare[:1])
    else:
        participant.queue_size -= 1
    _advance(participant, now)


def hidden_gold_due(participant: Participant) -> Gold | None:
    """Returns None as well once the rater has seen it all, here or in another study. Work then goes on unchecked."""
    study = participant.study
    rate = study.protocol.checks.hidden_gold if study.plan.hidden_gold else 0
    if participant.gold_ran_out or not design.hidden_gold_is_due(participant.seed, participant.worked, rate):
        return None
    item = _unseen_hidden_gold.first(participant.study_id, participant.rater_id, chance.source().getrandbits(62))
    participant.gold_ran_out = item is None
    return item


def _advance(participant: Participant, now: datetime) -> None:
    if participant.queue:
        return
    if participant.stage == Stage.TRAINING:
        _start_exam(participant, now)
    else:
        _mark_exam(participant, now)


def _start_exam(participant: Participant, now: datetime) -> None:
    if not participant.study.plan.exam_gold:
        admit(participant, None, now)
        return
    _queue_up(participant, Stage.EXAM, _least_seen_first(participant)[: participant.study.protocol.exam.items])
    if not participant.queue:
        participant.stage = Stage.UNEXAMINED


def _mark_exam(participant: Participant, now: datetime) -> None:
    study, rater, exam = participant.study, participant.rater, participant.study.protocol.exam
    participant.make_last_answer_final()
    retired = set(study.retirements.values_list("gold", flat=True))
    missed, size = [pk for pk, hit in participant.sitting if not hit and pk not in retired], _exam_size(participant)
    # Skips leave it open if the answers to those items could have gone either way.
    if len(participant.sitting) - len(missed) < exam.needed_of(size) <= size - len(missed):
        participant.stage = Stage.UNEXAMINED
        return
    attempt = exams.record_attempt(
        rater, exam, len(participant.sitting), missed, study_id=study.pk, rubric_hash=study.rubric_hash, now=now
    )
    answers = rater.judgments.filter(study=study, purpose=Purpose.EXAM)
    participant.feedback_on = answers.latest("pk").task_id
    if attempt.passed:
        admit(participant, attempt, now)
    elif exams.attempts_left(rater, study.pk, exam) > 0:
        start_training(participant, now)
    else:
        participant.stage = Stage.FAILED


def _exam_size(participant: Participant) -> int:
    unanswered = _in_use(participant.study_id, Gold.Use.EXAM).exclude(pk__in=[pk for pk, _ in participant.sitting])
    return min(participant.study.protocol.exam.items, len(participant.sitting) + unanswered.count())


def _least_seen_first(participant: Participant) -> list[Gold]:
    items, shown = list(_usable(participant, Gold.Use.EXAM)), Counter(_shown(participant.rater_id))
    chance.source().shuffle(items)
    return sorted(items, key=lambda item: shown[item.digest])


def _queue_up(participant: Participant, stage: Stage, items: list[Gold]) -> None:
    participant.make_last_answer_final()
    participant.queue = _with_orders(participant.study.protocol, chance.source().sample(items, len(items)))
    participant.stage, participant.queue_size, participant.sitting = stage, len(items), []


def _with_orders(protocol: Protocol, items: list[Gold]) -> list[list[object]]:
    rng = chance.source()
    if protocol.unit_size == 2:
        orders = design.gold_orders([_winning_side(protocol, item) for item in items], rng)
    else:
        orders = [rng.sample(range(len(item.outputs)), len(item.outputs)) for item in items]
    return [[item.pk, order] for item, order in zip(items, orders, strict=True)]


def _winning_side(protocol: Protocol, gold: Gold) -> int | None:
    """Goes by the first comparison that the item answers."""
    for criterion in protocol.criteria:
        if criterion.compares and criterion.key in gold.answers:
            return criterion.side_chosen(gold.answers[criterion.key])
    return None


def _in_use(study_id: uuid.UUID, use: Gold.Use) -> QuerySet[Gold]:
    items = Gold.objects.filter(study=study_id, use=use, retirement=None)
    return items.only("answers", "outputs", "digest").order_by("pk")  # So that a seeded draw can be repeated.


def _usable(participant: Participant, use: Gold.Use) -> QuerySet[Gold]:
    """Nobody is shown again what they skipped as upsetting."""
    skipped = Judgment.objects.filter(rater_id=participant.rater_id, state="skipped", gold__isnull=False)
    return _in_use(participant.study_id, use).exclude(digest__in=skipped.values("gold__digest"))


def _shown(rater_id: uuid.UUID) -> QuerySet[Task, str | None]:
    return Task.objects.filter(rater=rater_id, gold__isnull=False).values_list("gold__digest", flat=True)
