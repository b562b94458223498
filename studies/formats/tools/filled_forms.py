"""Forms that people filled in elsewhere, as ratings. Each question of a form is a criterion."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from juryroom.core.errors import Problem, Refusal
from juryroom.core.messages import Message, listed
from juryroom.core.spelling import normalized
from studies.formats.columns import SKIP
from studies.formats.tools.base import ANSWER_FIELDS, Reading, Rows, slices_of
from studies.formats.tools.form_questions import (
    OUTPUT_NOUNS,
    SYSTEM_NOUNS,
    Answer,
    FilledForm,
    asks_for_the_worse,
    field_value,
    is_shown_text,
    paired_titles,
    question_kind,
    side_of,
    vote_in,
)
from studies.formats.tools.form_rankings import listed_systems, ranking_votes, require_shuffled_lists
from studies.protocol.forms import pairwise
from studies.protocol.forms.base import ORDINALS
from studies.protocol.label_studio import NOT_IMPORTED, SEPARATOR

# The field in which an exported task holds a code for each of its outputs.
CODES = "juryroom"
VOTING_KINDS = ("comparison", "order")
# Where the question asks for the worse output, "neither" says that none is worse.
OPPOSITES = {"first": "second", "second": "first", "both_bad": "tie"}

FormRows = Iterator[tuple[FilledForm, dict[str, Any]]]


@dataclass(frozen=True)
class ImportedQuestion:
    name: str
    kind: str
    criterion: str
    options: list[str]


def ratings_in(forms: Sequence[FilledForm], reading: Reading, answer_prefix: str = "") -> Rows:
    """Yields the forms' answers as rows of ratings. `answer_prefix` precedes a question's name in its title."""
    if not forms:
        raise Refusal(Message("Nobody has answered any of this file’s tasks."))
    rows: FormRows
    if CODES in forms[0].shown:
        rows = ((form, row) for form in forms for row in _exported_rows(form, reading))
    else:
        rows = _foreign_rows(forms, reading, answer_prefix)
    first_task: dict[str, Any] = {}
    for form, row in rows:
        # An output stands in several tasks. As for a rater here, the first label counts.
        ballot = repr([row.get(name) for name in ("case", "rater", "criterion", "system")])
        if "system" in row and first_task.setdefault(ballot, form.task) != form.task:
            reading.left_out[Message("labels for an output that their rater had labelled before")] += 1
        else:
            yield form.line, row


def _foreign_rows(forms: Sequence[FilledForm], reading: Reading, answer_prefix: str) -> FormRows:
    """Reads tasks that Juryroom did not export, so each question's kind has to be worked out."""
    answered_by = defaultdict(list)
    for form in forms:
        for name in form.answers:
            answered_by[name].append(form)
    systems = _system_titles(forms[0], reading)
    mapped = _mapped_questions(list(answered_by), reading, answer_prefix)
    kinds = {name: question_kind(name, answering, systems) for name, answering in answered_by.items()}
    reading.questions = [answer_prefix + name for name, kind in kinds.items() if kind != "text"]
    for name, field in mapped.items():
        if field == "winner" and kinds[name] not in VOTING_KINDS:
            kinds[name] = "comparison"
        elif field == "label" and kinds[name] in ("comparison", "text"):
            kinds[name] = "choice"
        elif field == SKIP:
            kinds[name] = "text"
    kinds = {name: kind for name, kind in kinds.items() if kind != "text"}

    for name, criterion in _choose_questions(kinds, [name for name in kinds if name in mapped], reading).items():
        answers = [form.answers[name] for form in answered_by[name]]
        options = sorted({str(value) for answer in answers for value in answer.values})
        question = ImportedQuestion(name, kinds[name], criterion, options)
        if question.kind == "order":
            require_shuffled_lists(name, answered_by[name])
        unanswered = Answer((), target=answers[0].target)
        for form in forms if question.kind == "several" else answered_by[name]:
            shared = _shared_columns(form, reading) | {"criterion": criterion}
            for row in _answer_rows(form, form.answers.get(name, unanswered), question, systems, reading):
                yield form, shared | row


def _mapped_questions(names: list[str], reading: Reading, answer_prefix: str) -> dict[str, str]:
    """Returns the field to which the user has mapped each question."""
    by_title = {normalized(prefix + name): name for prefix in (answer_prefix, "") for name in names}
    mapped = {}
    for field in (*ANSWER_FIELDS, SKIP):
        for title in reading.mapping.get(field, ()):
            if normalized(title) in by_title:
                mapped[by_title[normalized(title)]] = field
            elif field not in (SKIP, normalized(title)):
                message = Message(
                    "The file has no question “{title}”. Its questions are {questions}.",
                    title=title,
                    questions=listed([answer_prefix + name for name in names]),
                )
                raise Refusal(message)
    return mapped


def _field_titled(title: str, form: FilledForm) -> str | None:
    """Returns the task's field that a mapping names. MTurk puts `Input.` before its name."""
    names = (normalized(title), normalized(title).removeprefix("input_"))
    return next((field for field in form.shown if normalized(field) in names), None)


def _system_titles(form: FilledForm, reading: Reading) -> list[str]:
    """Returns the two fields that name the systems, if the tasks have them."""
    mapped = [_field_titled(title, form) for side in ("left", "right") for title in reading.mapping.get(side, ())]
    return list(filter(None, mapped)) if len(mapped) == 2 and all(mapped) else paired_titles(form.shown, SYSTEM_NOUNS)


def _shared_columns(form: FilledForm, reading: Reading) -> dict[str, Any]:
    """Returns the columns that all of a form's ratings share, with those that the user has mapped."""
    columns = slices_of({title: cell for title, cell in form.shown.items() if not is_shown_text(title)})
    form_ids = {"workerid": form.rater, "annotator": form.rater, "hitid": form.task, "id": form.task}
    for field in reading.mapping.keys() - {*ANSWER_FIELDS, SKIP}:
        for title in reading.mapping[field]:
            if shown := _field_titled(title, form):
                columns.pop(shown, None)
                columns[title] = form.shown[shown]
            elif normalized(title) in form_ids:
                columns[title] = form_ids[normalized(title)]
    return {"case": form.case, "rater": form.rater, "seconds": form.seconds} | columns


def _choose_questions(kinds: dict[str, str], mapped: list[str], reading: Reading) -> dict[str, str]:
    """Returns the questions to read, each with the criterion that it answers."""
    asked = {normalized(name) for name in reading.compares}
    if not asked:
        return {name: name for name in mapped or kinds}
    chosen = {name: name for name in mapped or kinds if normalized(name) in asked}
    if not chosen:
        criteria = {key: compares for key, compares in reading.compares.items() if "." not in key}
        fitting = mapped or [name for name in kinds if (kinds[name] in VOTING_KINDS) in criteria.values()]
        # Where both the best and the worst are asked for, the best is the vote.
        fitting = [name for name in fitting if kinds[name] != "comparison" or not asks_for_the_worse(name)] or fitting
        if len(criteria) > 1 or len(fitting) != 1:
            message = Message(
                "The file’s questions are {questions}, and the study’s are {criteria}. Use the file’s names as the "
                "keys of the study’s questions or, in a study of one question, map one of the file’s as label or "
                "winner.",
                questions=listed(list(kinds)),
                criteria=listed(list(criteria)),
            )
            raise Refusal(message)
        chosen = {fitting[0]: next(iter(criteria))}
    if others := [name for name in kinds if name not in chosen]:
        message = Message("The study has no question for {questions}, so it left them out.", questions=listed(others))
        reading.note(message)
    return chosen


def _answer_rows(
    form: FilledForm, answer: Answer, question: ImportedQuestion, systems: list[str], reading: Reading
) -> Iterator[dict[str, Any]]:
    if question.kind == "order":
        yield from ranking_votes(answer, listed_systems(form, answer), reading)
    elif question.kind == "several":
        for option in question.options:
            label = "yes" if option in map(str, answer.values) else "no"
            item = f"{question.criterion}.{option}"
            yield {"criterion": item, **_system_column(form, answer, systems), "label": label}
    elif len(answer.values) > 1:
        raise _stray_answer_refusal(form, answer, question)
    elif question.kind == "comparison":
        yield _vote_columns(form, answer, question, systems, reading)
    else:
        yield _system_column(form, answer, systems) | {"label": answer.values[0]}


def _stray_answer_refusal(form: FilledForm, answer: Answer, question: ImportedQuestion) -> Refusal:
    message = Message(
        "The answer “{text}” is unlike the other answers to “{question}”. Correct it, or clear the cell.",
        text="|".join(map(str, answer.values))[:60],
        question=question.name,
    )
    return Refusal(Problem(message, form.line))


def _vote_columns(
    form: FilledForm, answer: Answer, question: ImportedQuestion, systems: list[str], reading: Reading
) -> dict[str, Any]:
    if systems:
        left, right = (form.shown[title] for title in systems)
    elif outputs := paired_titles(form.shown, OUTPUT_NOUNS):
        message = Message(
            "The file names no systems, so {fields} stand for them. If the sides were shuffled, add the "
            "systems as model_a and model_b.",
            fields=listed(outputs),
        )
        reading.note(message)
        left, right = outputs
    else:
        raise Refusal(Message("The tasks do not say what was compared. Give each a model_a and a model_b."))
    if (vote := vote_in(str(answer.values[0]), form, systems)) is None:
        raise _stray_answer_refusal(form, answer, question)
    if asks_for_the_worse(question.name):
        vote = OPPOSITES.get(vote, vote)
        message = Message(
            "“{question}” asks for the worse output, so each vote goes to the other one.", question=question.name
        )
        reading.note(message)
    if answer.kind == "comparison" and side_of(answer.target) == 1:
        left, right = right, left
    return {"left": left, "right": right, "winner": pairwise.WINNERS[vote]}


def _system_column(form: FilledForm, answer: Answer, systems: list[str]) -> dict[str, Any]:
    """Returns the column that says what a label is about: its system or, failing that, its task."""
    if systems and (side := side_of(answer.target)) is not None and side < len(systems):
        return {"system": form.shown[systems[side]]}
    if system := field_value(form.shown, "system", "model"):
        return {"system": system}
    # JSON-MIN does not say which output a question is about, so the label is the task's.
    return {"case": form.task}


def _exported_rows(form: FilledForm, reading: Reading) -> Iterator[dict[str, Any]]:
    """Reads a task that Juryroom exported, whose outputs are known by their blinded codes."""
    if reading.unblind is None:
        raise Refusal(Message("These tasks are blinded. Upload the file to the study that exported them."))
    codes = form.shown[CODES].split()
    cases, systems = zip(*map(reading.unblind, codes), strict=True)
    shared = {"case": cases[0], "rater": form.rater, "seconds": form.seconds}
    for name, answer in form.answers.items():
        criterion, _, place = name.rpartition(SEPARATOR)
        if place == NOT_IMPORTED and name not in reading.compares:
            continue
        if answer.kind in ("order", "preset order"):
            for vote in ranking_votes(answer, dict(zip(codes, systems, strict=True)), reading):
                yield shared | {"criterion": name} | vote
        elif place in ORDINALS and name not in reading.compares:
            system = systems[ORDINALS.index(place)]
            yield shared | {"criterion": criterion, "system": system, "label": answer.values[0]}
        else:
            yield shared | {"criterion": name, "left": systems[0], "right": systems[1], "winner": answer.values[0]}
