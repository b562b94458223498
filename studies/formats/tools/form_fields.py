"""A form that somebody filled in elsewhere, and what the fields of its task stand for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from juryroom.core.spelling import normalized
from studies.formats.cells import PROMPT_NAMES, Setting, content

TAGS = (("a", "1", "first", "left", "x"), ("b", "2", "second", "right", "y"), ("c", "3", "third"))
SYSTEM_NOUNS, OUTPUT_NOUNS = "model|system|generator", "answer|response|output|completion|reply|text|summary"
SHOWN = {"prompt", *PROMPT_NAMES, "text", "output", "response", "model", "system", "first", "second"}


@dataclass(frozen=True)
class Answer:
    values: Sequence[Any]
    # Or comparison, order or preset order. The last is a list that is saved also if nobody has touched it.
    kind: str = "choice"
    target: str = ""  # The field that it is asked of.


@dataclass(frozen=True)
class FilledForm:
    """One person's answers to one task, with the task's fields in `shown`."""

    line: int
    task: Any
    case: Any
    rater: Any
    seconds: Any
    shown: dict[str, Any]
    answers: dict[str, Answer]


def short_fields(shown: dict[str, Any]) -> dict[str, Any]:
    """Drops a task's long texts, as all forms are held in memory until each question's kind is known."""

    def cut(value: Any) -> Any:
        if isinstance(value, list):
            return [short_fields(item) for item in value if isinstance(item, dict)]
        return None if isinstance(value, dict) or len(str(value)) > 200 else value

    return {name: cut(value) for name, value in shown.items()}


def case_of(shown: dict[str, Any], task: Any) -> Any:
    """Returns a task's case. Comparisons on one prompt are one case, or they would pass as independent.

    Where tasks name no system, only the task tells two outputs on one prompt apart.
    """
    if not (paired_titles(shown, SYSTEM_NOUNS) or field_value(shown, "system", "model")):
        return task
    prompt = field_value(shown, "prompt", *PROMPT_NAMES)
    by_prompt = prompt and Setting(content(prompt, "prompt"), {}).case_name
    return field_value(shown, "case", "case_id", "question_id", "prompt_id") or by_prompt or task


@lru_cache(1024)
def is_shown_text(title: str) -> bool:
    """Whether a task's field holds a prompt, an output or a system's name."""
    sided = any(side_of(title, nouns) is not None for nouns in (SYSTEM_NOUNS, OUTPUT_NOUNS))
    return sided or normalized(title) in SHOWN


def field_value(fields: dict[str, Any], *names: str) -> Any:
    return next((cell for title, cell in fields.items() if normalized(title) in names), None)


@lru_cache(1024)
def side_of(title: str, nouns: str = OUTPUT_NOUNS) -> int | None:
    """Returns 0 for a field such as `text_a`, 1 for `text_b` and 2 for `text_c`."""
    for side, tags in enumerate(map("|".join, TAGS)):
        if re.fullmatch(rf"({nouns})_?({tags})|({tags})_({nouns})", normalized(title)):
            return side
    return None


def paired_titles(shown: dict[str, Any], nouns: str) -> list[str]:
    """Returns the titles of the first and the second side's fields, if the task has both."""
    by_side = {side_of(title, nouns): title for title in shown}
    return [by_side[0], by_side[1]] if {0, 1} <= by_side.keys() else []


def has_a_third_output(shown: dict[str, Any]) -> bool:
    return any(side_of(title, f"{SYSTEM_NOUNS}|{OUTPUT_NOUNS}") == 2 for title in shown)
