"""The pairwise form: two outputs, and seven answers that all mean different things."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from pydantic import Field

from juryroom.core.errors import BadRow
from juryroom.core.messages import Message, plural, with_commas
from juryroom.core.spelling import normalized
from studies.protocol.field_types import Text
from studies.protocol.forms.base import NON_ANSWERS, STATE_SPELLINGS, STATES, Criterion, Label, Materials, Option

CHOICES = (
    Option("first", Message("A is better"), Message("The first response does the job better."), "1"),
    Option("second", Message("B is better"), Message("The second response does the job better."), "2"),
    Option("tie", Message("Tie"), Message("Both are acceptable, and neither is better."), "3"),
    Option("both_bad", Message("Both are bad"), Message("Neither is acceptable."), "4"),
)
VALUES = (*(option.value for option in CHOICES), *STATES)
SIDES = VALUES[:2]
# A votes file names the sides by where they stood.
WINNERS = dict(zip(VALUES, ("left", "right", *VALUES[2:]), strict=True))

SPELLINGS = {
    "first": ("left", "a", "1", "model_a", "response_a", "output_a", "a_is_better"),
    "second": ("right", "b", "2", "model_b", "response_b", "output_b", "b_is_better"),
    "tie": ("draw", "equal", "same", "tied"),
    "both_bad": ("bothbad", "tie_bothbad", "both_are_bad", "neither"),
}
BY_SPELLING = {word: value for value, others in SPELLINGS.items() for word in (value, *others)} | STATE_SPELLINGS
FIELDS = {"answer": Message("answer"), "winner": Message("winner")}


def spelled(text: str, field: str, allowed: Sequence[str]) -> str:
    # A leading sign would be lost in normalizing, and -1 is not 1.
    value = BY_SPELLING.get(normalized(text.removesuffix(".0")))
    if value and text[0] not in "-−":
        return value
    raise BadRow(
        "The {field} “{text}” is not one of {names}.", field=FIELDS[field], text=text[:60], names=with_commas(allowed)
    )


def count_of_votes(count: int) -> Message:
    return plural("{count} pairwise judgment", "{count} pairwise judgments", count)


class Pairwise(Criterion):
    """The label is one of VALUES, about the outputs as shown."""

    form: Literal["pairwise"] = "pairwise"
    question: Text = Field(default="Which response is better?", min_length=1, max_length=500)

    title = Message("Pick the better of two")
    compares = True

    @property
    def unit_size(self) -> int:
        return 2

    def choices(self) -> Sequence[Option]:
        return CHOICES

    def non_answers(self) -> Sequence[Option]:
        return [replace(option, key=key) for option, key in zip(NON_ANSWERS, "567", strict=True)]

    def parse(self, cell: Any, materials: Materials, outputs: int) -> Label:
        return spelled(str(cell).strip(), "answer", VALUES)

    def restated(self, label: Label, shown: Sequence[str], other: Sequence[str]) -> Label:
        return SIDES[other.index(shown[SIDES.index(label)])] if label in SIDES else label

    def side_chosen(self, label: Label) -> int | None:
        return SIDES.index(label) if label in SIDES else None

    def blind_hits(self, gold: Sequence[Sequence[Label]]) -> float:
        """The order shown is random, so whoever always picks one side hits half of the items that have a winner."""
        without_winner = [[label] for [label] in gold if label not in SIDES]
        return max((len(gold) - len(without_winner)) / 2, super().blind_hits(without_winner))

    def in_words(self, label: Label, materials: Materials, names: Mapping[str, str]) -> str | Message:
        if label in SIDES:
            return Message("{output} is better", output=list(names.values())[SIDES.index(label)])
        return super().in_words(label, materials, names)

    def votes(self, label: Label, names: Sequence[str]) -> Iterator[tuple[int, int, str]]:
        yield 0, 1, WINNERS[label]
