"""Reading a model's reply. Whatever is not wholly an answer is unreadable: nothing is guessed. No Django."""

import json
import re
from collections.abc import Sequence
from typing import Any

from analytics.judges.prompt import Question, questions_of
from studies.formats.columns import BadRow, folded, normalized
from studies.questions.base import STATE_SPELLINGS, BadAnswer, Criterion, Label, Materials
from studies.questions.labels import recorded

# An object within other text may be an output's own, quoted back, so only thinking and a fence may stand around it.
WRAPPED = re.compile(r"\s*(?:<think>.*?</think>\s*)?(?:```(?:json)?\s*)?(\{.*\})\s*(?:```\s*)?", re.DOTALL)
LONGEST_REASON = 2000


class Unreadable(Exception):
    pass


def read_reply(
    text: str, criteria: Sequence[Criterion], materials: Materials, systems: Sequence[str]
) -> tuple[dict[str, Label], dict[str, str]]:
    """The labels, as a judgment holds them, and the reasons by question."""
    labels: dict[str, Any] = {}
    reasons = {}
    try:
        given = json.loads(found[1] if (found := WRAPPED.fullmatch(text)) else "", object_pairs_hook=_each_key_once)
        for question in questions_of(criteria, len(systems)):
            own = given[question.name.casefold()]
            label = _label(question, own["answer"], materials, len(systems))
            key = question.criterion.key
            labels[key] = label if question.place is None else [*labels.get(key, []), label]
            reasons[question.name] = made_storable(str(own.get("reason") or "")[:LONGEST_REASON])
    except (ValueError, LookupError, TypeError, RecursionError, BadRow, BadAnswer):
        raise Unreadable from None
    return {key: recorded(label, systems) for key, label in labels.items()}, reasons


def made_storable(text: str) -> str:
    return text.replace("\0", "").encode(errors="replace").decode()


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := {key.casefold(): value for key, value in pairs}) < len(pairs):
        raise ValueError
    return found


def _label(question: Question, answer: Any, materials: Materials, outputs: int) -> Label:
    criterion = question.criterion
    if not (parts := criterion.parts(materials, outputs)):
        if not isinstance(answer, str | int | float):
            raise ValueError
        return criterion.parse(answer, materials, outputs)
    if isinstance(answer, str):
        return STATE_SPELLINGS[normalized(answer)]
    values = {}
    for part in parts:
        said = answer[part.name.casefold()]
        values[part.name] = ("no", "yes")[said] if isinstance(said, bool) else folded(str(said))
        if values[part.name] not in [option.value for option in part.options]:
            raise ValueError
    return criterion.read(values)
