"""Pages call a question by its wording, where the stored sentences and the API have its key."""

from collections.abc import Mapping
from copy import copy

from juryroom.core.messages import Message, Text
from studies.protocol.forms.base import DEFAULT_QUESTIONS

FIELDS_WITH_KEYS = ("criterion", "criteria")


def with_questions(text: Text, questions: Mapping[str, str]) -> Text:
    """Returns the sentence with each question in quotes, in place of its key. `questions` are the wordings, by key."""
    return _reworded(text, questions, holds_keys=False)


def _reworded(text: Text, questions: Mapping[str, str], *, holds_keys: bool) -> Text:
    if not isinstance(text, Message):
        wording = questions.get(text) if holds_keys else None
        return Message("“{question}”", question=DEFAULT_QUESTIONS.get(wording, wording)) if wording else text
    message = copy(text)
    message.params = {
        name: _reworded(param, questions, holds_keys=holds_keys or name in FIELDS_WITH_KEYS)
        for name, param in text.params.items()
    }
    return message
