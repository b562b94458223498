"""The outcome form: the rater uses a system elsewhere, and records how it went."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from pydantic import Field

from juryroom.core.errors import BadRow
from juryroom.core.messages import Message, plural
from studies.protocol.field_types import Text
from studies.protocol.forms.base import (
    WHOLE,
    YES_NO,
    BadAnswer,
    Criterion,
    Label,
    LabelScale,
    Materials,
    Part,
    PartMeasure,
)

PARTS = (
    Part("completed", Message("Did you complete the task?"), YES_NO),
    Part("minutes", Message("How many minutes did it take?"), input_mode="decimal"),
    Part("corrections", Message("How many times did you have to correct it?")),
    Part("escalated", Message("Did you need a person to step in?"), YES_NO),
)
MOST_MINUTES = 7 * 24 * 60
# The comma, Arabic's mark and comma, and what Chinese and Japanese input methods type for a point or a comma.
DECIMAL_MARKS = str.maketrans(dict.fromkeys(",٫،。．，、", "."))


def _read_minutes(typed: str) -> float:
    """Reads digits of any script with any decimal mark, and refuses a mark that could also separate thousands."""
    text = typed.translate(DECIMAL_MARKS)
    if not re.fullmatch(r"\d{1,5}(\.\d{0,6})?|\.\d{1,6}", text) or float(text) > MOST_MINUTES:
        raise BadAnswer(
            Message("Give the minutes as a number from 0 to {most_minutes:,}, such as 4.5.", most_minutes=MOST_MINUTES)
        )
    whole, _, decimals = text.partition(".")
    if len(decimals) == 3 and 1000 <= int(whole + decimals) <= MOST_MINUTES:
        raise BadAnswer(
            Message(
                "“{typed}” could mean {thousands} or {fraction:g}. Write the minutes with no thousands separator, "
                "and with at most two decimals.",
                typed=typed,
                thousands=int(whole + decimals),
                fraction=float(text),
            )
        )
    return float(text)


class Outcome(Criterion):
    """The label has `completed`, `minutes`, `corrections` and `escalated`."""

    form: Literal["outcome"]
    question: Text = Field(default="How did it go?", min_length=1, max_length=500)
    unit: Literal["claim", "citation", "response", "turn", "conversation", "tool_call", "task"] = "task"

    title = Message("Try it, and report how it went")
    # Each rater reports a run of their own, so two reports cannot be in dispute.
    has_right_answer = False
    is_done_elsewhere = True
    is_rate = True
    measure = Message("completion rate")
    part_measures = {
        "minutes": PartMeasure(Message("Minutes")),
        "corrections": PartMeasure(Message("Corrections")),
        "escalated": PartMeasure(Message("Escalation rate"), is_rate=True),
    }
    method = Message("An attempt scores 1 if the task was completed, and 0 if not.")

    def parts(self, materials: Materials, outputs: int) -> Sequence[Part]:
        return PARTS

    def read(self, given: Any) -> Label:
        minutes = _read_minutes(given["minutes"])
        if not re.fullmatch(r"\d{1,4}", given["corrections"]):
            raise BadAnswer(Message("Give the corrections as a whole number, or 0 for none."))
        return {
            "completed": given["completed"] == "yes",
            "minutes": minutes,
            "corrections": int(given["corrections"]),
            "escalated": given["escalated"] == "yes",
        }

    def parse(self, cell: Any, materials: Materials, outputs: int) -> Label:
        raise BadRow("The criterion {key} is an outcome, which only its own rater can record.", key=self.key)

    def in_words(self, label: Label, materials: Materials, names: Mapping[str, str]) -> str | Message:
        ending = Message("Completed") if label["completed"] else Message("Not completed")
        ending = Message("{ending}, escalated", ending=ending) if label["escalated"] else ending
        return Message(
            "{ending}. Minutes: {minutes:g}. Corrections: {corrections}.",
            ending=ending,
            minutes=label["minutes"],
            corrections=label["corrections"],
        )

    def table_rows(self, label: Label, materials: Materials) -> Iterator[tuple[str, str | float]]:
        for part, answer in label.items():
            value = ("no", "yes")[answer] if isinstance(answer, bool) else float(answer)
            yield WHOLE if part == "completed" else part, value

    def label_scale(self) -> LabelScale:
        return LabelScale("nominal", ["no", "yes"], [0, 1])

    def worth(self, label: Label, materials: Materials) -> float | None:
        return float(label["completed"])

    @staticmethod
    def count_in_words(count: int) -> Message:
        return plural("{count} reported outcome", "{count} reported outcomes", count)
