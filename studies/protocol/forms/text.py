"""The text form: the rater writes an answer, which is exported and browsed, and never ranked."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any, Literal
from xml.etree.ElementTree import Element, SubElement

from pydantic import Field

from juryroom.core.errors import BadRow
from juryroom.core.messages import Message, plural
from raters.terms.rules import Count
from studies.protocol.editor import Setting
from studies.protocol.forms.base import (
    STATES,
    TEXT_PART,
    WRITTEN,
    BadAnswer,
    Criterion,
    Label,
    LabelScale,
    Materials,
    Part,
)
from studies.protocol.label_studio import NOT_IMPORTED, SEPARATOR

BLANK = Message("Write your answer, or choose one of the others.")


class WrittenAnswer(Criterion):
    """The stored label is WRITTEN. Where the rater's text may be shown, it takes the label's place."""

    form: Literal["text"]
    rationale: Literal["none", "optional", "required"] = "none"
    max_length: Count = Field(default=5000, ge=1, le=20_000)

    title = Message("Write an answer")
    editor = {
        "max_length": Setting(Message("Longest answer"), kind="count", if_empty="5000", suffix=Message("characters"))
    }
    has_right_answer = False
    is_written = True
    seconds_to_answer = 90

    def parts(self, materials: Materials, outputs: int) -> Sequence[Part]:
        return [Part(TEXT_PART, self.question, when_blank=BLANK)]

    def read(self, given: Any) -> Label:
        text = given[TEXT_PART]
        # A zero-width space, which can come with a paste, is of the category Cf and does not count as whitespace.
        if all(character.isspace() or unicodedata.category(character) == "Cf" for character in text):
            raise BadAnswer(BLANK)
        if len(text) > self.max_length:
            raise BadAnswer(
                Message(
                    "Keep it to {max_rationale:,} characters. This has {longest:,}.",
                    max_rationale=self.max_length,
                    longest=len(text),
                )
            )
        if text in (WRITTEN, *STATES):  # In a download, it would pass for that label.
            raise BadAnswer(Message("Write more than this one word, or choose one of the other answers."))
        return WRITTEN

    def in_words(self, label: Label, materials: Materials, names: Mapping[str, str]) -> str | Message:
        return Message("A written answer")

    def add_to_label_studio(self, view: Element, output: str) -> None:
        name = SEPARATOR.join([self.key, output, NOT_IMPORTED])
        SubElement(view, "TextArea", name=name, toName=output, rows="5", maxSubmissions="1", editable="true")

    def scores(self, label: Label) -> Mapping[str, Any]:
        """A text may identify its writer, and could not be erased there."""
        return {}

    def parse(self, cell: Any, materials: Materials, outputs: int) -> Label:
        raise BadRow("The criterion {key} takes a written answer, which only a rater here can give.", key=self.key)

    def label_scale(self) -> LabelScale:
        return LabelScale("nominal", [WRITTEN], None)

    @property
    def direction(self) -> int:
        return 0

    @staticmethod
    def count_in_words(count: int) -> Message:
        return plural("{count} written answer", "{count} written answers", count)
