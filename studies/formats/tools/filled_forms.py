"""Forms that people filled in elsewhere, as ratings. A form has any questions, so each one's kind is worked out."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import Any

from studies.formats.cells import PROMPT_NAMES, Setting, content
from studies.formats.columns import normalized
from studies.formats.tools.base import Reading, Rows, slices_of
from studies.questions import pairwise
from studies.questions.base import ORDINALS
from tenancy.refusals import Refusal
from tenancy.wording import listed, say

# The field in which an exported task holds a code for each of its outputs.
CODES = "juryroom"
OF_ONE_OUTPUT = "__"
TAGS = (("a", "1", "first", "left", "x"), ("b", "2", "second", "right", "y"))
SYSTEM_NOUNS, OUTPUT_NOUNS = "model|system|generator", "answer|response|output|completion|reply|text|summary"
SHOWN = {"prompt", *PROMPT_NAMES, "text", "output", "response", "model", "system", "first", "second"}
FREE_TEXT = re.compile(r"(.+_)?(comments?|feedback|notes?|reasons?|rationale|why|explanation)")


@dataclass(frozen=True)
class Answer:
    values: Sequence[Any]
    kind: str = "choice"  # Or comparison, or order.
    about: str = ""  # The field that it is asked of.


@dataclass(frozen=True)
class Filled:
    line: int
    task: Any
    case: Any
    rater: Any
    seconds: Any
    shown: dict[str, Any]
    answers: dict[str, Answer]


def brief(shown: dict[str, Any]) -> dict[str, Any]:
    """All forms are held until each question's kind is known, so their long texts are not."""

    def cut(value: Any) -> Any:
        if isinstance(value, list):
            return [brief(item) for item in value if isinstance(item, dict)]
        return None if isinstance(value, dict) or len(str(value)) > 200 else value

    return {name: cut(value) for name, value in shown.items()}


def case_of(shown: dict[str, Any], task: Any) -> Any:
    """Comparisons on one prompt are one case, or they would pass as independent.

    Where tasks name no system, only the task tells two outputs on one prompt apart.
    """
    if not (_pair(shown, SYSTEM_NOUNS) or _value(shown, "system", "model")):
        return task
    prompt = _value(shown, "prompt", *PROMPT_NAMES)
    by_prompt = prompt and Setting(content(prompt, "prompt"), {}).case_name
    return _value(shown, "case", "case_id", "question_id", "prompt_id") or by_prompt or task


@lru_cache(1024)
def is_shown_text(title: str) -> bool:
    sided = any(_side_of(title, nouns) is not None for nouns in (SYSTEM_NOUNS, OUTPUT_NOUNS))
    return sided or normalized(title) in SHOWN


def ratings_in(forms: Sequence[Filled], reading: Reading) -> Rows:
    if not forms:
        raise Refusal(say("Nobody has answered any of this file’s tasks."))
    exported = ((form, row) for form in forms for row in _exported_rows(form, reading))
    first_task: dict[str, Any] = {}
    for form, row in exported if CODES in forms[0].shown else _foreign_rows(forms, reading):
        # An output stands in several tasks. As for a rater here, the first label counts.
        ballot = repr([row.get(name) for name in ("case", "rater", "criterion", "system")])
        if "system" in row and first_task.setdefault(ballot, form.task) != form.task:
            reading.left_out[say("labels for an output that their rater had labelled before")] += 1
        else:
            yield form.line, row


def _foreign_rows(forms: Sequence[Filled], reading: Reading) -> Iterator[tuple[Filled, dict[str, Any]]]:
    by_question = defaultdict(list)
    for form in forms:
        for name, answer in form.answers.items():
            by_question[name].append(answer)
    kinds = {name: _kind_of(name, answers, forms[0].shown) for name, answers in by_question.items()}
    for name, criterion in _chosen({name: kind for name, kind in kinds.items() if kind != "text"}, reading).items():
        options = sorted({str(value) for answer in by_question[name] for value in answer.values})
        field = "winner" if kinds[name] in ("comparison", "order") else "label"
        # A mapping names the question as it would name a column.
        title = name if name in reading.mapping.get(field, ()) else field
        unanswered = Answer((), about=by_question[name][0].about)
        for form in forms:
            slices = slices_of({title: cell for title, cell in form.shown.items() if not is_shown_text(title)})
            shared = slices | {"case": form.case, "rater": form.rater, "seconds": form.seconds}
            for row in _rows(form, form.answers.get(name, unanswered), kinds[name], criterion, options, reading):
                yield form, shared | {(title if key == field else key): cell for key, cell in row.items()}


def _kind_of(name: str, answers: list[Answer], shown: dict[str, Any]) -> str:
    if answers[0].kind != "choice":
        return answers[0].kind
    values = {str(value) for answer in answers for value in answer.values}
    if FREE_TEXT.fullmatch(normalized(name)) or len(values) > 100 or any(len(value) > 200 for value in values):
        return "text"
    if any(len(answer.values) > 1 for answer in answers):
        return "several"
    sides = {pairwise.BY_SPELLING.get(normalized(value)) for value in values}
    is_a_side = None not in sides and not sides.isdisjoint(pairwise.SIDES) and not all(map(str.isdigit, values))
    return "comparison" if is_a_side and (_pair(shown, SYSTEM_NOUNS) or _pair(shown, OUTPUT_NOUNS)) else "choice"


def _chosen(kinds: dict[str, str], reading: Reading) -> dict[str, str]:
    """The questions to read, each with the criterion that it answers."""
    asked = {normalized(name) for name in reading.compares}
    named = [name for name in kinds if name in (*reading.mapping.get("winner", ()), *reading.mapping.get("label", ()))]
    if not asked:
        return {name: name for name in named or kinds}
    chosen = {name: name for name in named or kinds if normalized(name) in asked}
    if not chosen:
        criteria = {key: compares for key, compares in reading.compares.items() if "." not in key}
        fitting = named or [name for name in kinds if (kinds[name] in ("comparison", "order")) in criteria.values()]
        if len(criteria) > 1 or len(fitting) != 1:
            raise Refusal(
                say(
                    "The file’s questions are {questions}, and the study’s criteria are {criteria}. Give a criterion "
                    "a question’s name as its key or, in a study of one criterion, map the question as label or "
                    "winner.",
                    questions=listed(list(kinds)),
                    criteria=listed(list(criteria)),
                )
            )
        chosen = {fitting[0]: next(iter(criteria))}
    if others := [name for name in kinds if name not in chosen]:
        reading.note(say("The study has no criterion for {questions}, so it left them out.", questions=listed(others)))
    return chosen


def _rows(
    form: Filled, answer: Answer, kind: str, criterion: str, options: list[str], reading: Reading
) -> Iterator[dict[str, Any]]:
    if kind == "order":
        items = next((value for value in form.shown.values() if isinstance(value, list) and value), [])
        systems = {str(item["id"]): _value(item, "model", "system") or item["id"] for item in items}
        yield from _votes(criterion, systems, answer.values)
    elif kind == "comparison" and answer.values:
        if not (titles := _pair(form.shown, SYSTEM_NOUNS)):
            if not (titles := _pair(form.shown, OUTPUT_NOUNS)):
                raise Refusal(say("The tasks do not say what was compared. Give each a model_a and a model_b."))
            reading.note(
                say(
                    "The file names no systems, so {fields} stand for them. If the sides were shuffled, add the "
                    "systems as model_a and model_b.",
                    fields=listed(titles),
                )
            )
            left, right = titles
        else:
            left, right = (form.shown[title] for title in titles)
        if answer.kind == "comparison" and _side_of(answer.about) == 1:
            left, right = right, left
        yield {"criterion": criterion, "left": left, "right": right, "winner": answer.values[0]}
    elif kind == "several":
        for option in options:
            label = "yes" if option in map(str, answer.values) else "no"
            yield {"criterion": f"{criterion}.{option}", **_system(form, answer), "label": label}
    elif answer.values:
        yield {"criterion": criterion, **_system(form, answer), "label": answer.values[0]}


def _votes(criterion: str, systems: dict[str, Any], best_first: Sequence[Any]) -> Iterator[dict[str, Any]]:
    rank = {str(item): place for place, item in enumerate(best_first)}
    for a, b in combinations([item for item in systems if item in rank], 2):
        winner = "left" if rank[a] < rank[b] else "right"
        yield {"criterion": criterion, "left": systems[a], "right": systems[b], "winner": winner}


def _system(form: Filled, answer: Answer) -> dict[str, Any]:
    if (side := _side_of(answer.about)) is not None and (titles := _pair(form.shown, SYSTEM_NOUNS)):
        return {"system": form.shown[titles[side]]}
    if system := _value(form.shown, "system", "model"):
        return {"system": system}
    # JSON-MIN does not say which output a question is about, so the label is the task's.
    return {"case": form.task}


def _value(fields: dict[str, Any], *names: str) -> Any:
    return next((cell for title, cell in fields.items() if normalized(title) in names), None)


@lru_cache(1024)
def _side_of(title: str, nouns: str = OUTPUT_NOUNS) -> int | None:
    for side, tags in enumerate(map("|".join, TAGS)):
        if re.fullmatch(rf"({nouns})_?({tags})|({tags})_({nouns})", normalized(title)):
            return side
    return None


def _pair(shown: dict[str, Any], nouns: str) -> list[str]:
    by_side = {_side_of(title, nouns): title for title in shown}
    return [by_side[0], by_side[1]] if {0, 1} <= by_side.keys() else []


def _exported_rows(form: Filled, reading: Reading) -> Iterator[dict[str, Any]]:
    if reading.unblind is None:
        raise Refusal(say("These tasks are blinded. Upload the file to the study that exported them."))
    codes = form.shown[CODES].split()
    cases, systems = zip(*map(reading.unblind, codes), strict=True)
    shared = {"case": cases[0], "rater": form.rater, "seconds": form.seconds}
    for name, answer in form.answers.items():
        criterion, _, place = name.rpartition(OF_ONE_OUTPUT)
        if answer.kind == "order":
            yield from (shared | row for row in _votes(name, dict(zip(codes, systems, strict=True)), answer.values))
        elif place in ORDINALS and name not in reading.compares:
            system = systems[ORDINALS.index(place)]
            yield shared | {"criterion": criterion, "system": system, "label": answer.values[0]}
        else:
            yield shared | {"criterion": name, "left": systems[0], "right": systems[1], "winner": answer.values[0]}
