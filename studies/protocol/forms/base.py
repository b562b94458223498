"""What every form of question has: its rubric, its fields on the page, and the three ways not to answer."""

import re
from abc import abstractmethod
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from juryroom.core.errors import BadRow
from juryroom.core.spelling import normalized
from juryroom.core.wording import say
from raters.terms.rules import Section

# One answer to one question. It is JSON, and each form says what it holds.
Label = Any
# What a rater sees above the outputs besides the prompt: context, reference and checklist.
Materials = Mapping[str, Any]

ABSTAIN = "abstain"
PLACES = "ABCDE"
ORDINALS = ("first", "second", "third", "fourth", "fifth")
RESPONSES = {letter: say("Response {letter}", letter=letter) for letter in PLACES}
# A protocol holds its defaults in English, as they are hashed.
DEFAULT_QUESTIONS = {
    question: question
    for question in (
        say("Which response is better?"),
        say("Put the responses in order, best first."),
        say("Which of these are true of the response?"),
        say("How did it go?"),
    )
}


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError(say("Remove the NUL character"))
    return text.replace("\r\n", "\n")


def _as_text(value: Any) -> Any:
    """YAML reads a bare 4 or true as something other than text."""
    return str(value).lower() if isinstance(value, bool | int | float) else value


def _plain_name(key: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", key):
        raise ValueError(say("Use up to 40 lower-case letters, digits, _ and -, starting with a letter"))
    return key


def _from_commas(value: Any) -> Any:
    return [part for part in map(str.strip, value.split(",")) if part] if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_as_text), AfterValidator(_storable)]
Line = Annotated[Text, AfterValidator(lambda text: " ".join(text.split()))]
Key = Annotated[str, AfterValidator(_plain_name)]
COMMAS = BeforeValidator(_from_commas)


def lines_of(text: str) -> list[str]:
    return [line for line in map(str.strip, text.splitlines()) if line]


@dataclass(frozen=True)
class Option:
    value: str
    label: str
    hint: str = ""
    key: str = ""  # On the keyboard.


@dataclass(frozen=True)
class Part:
    """One radio group of a question that takes several. With no options it takes a number."""

    name: str
    legend: str
    options: Sequence[Option] = ()
    input_mode: Literal["numeric", "decimal"] = "numeric"  # Which keys a phone offers for the number.


NON_ANSWERS = (
    Option("unknown", say("Can’t tell"), say("What is shown is not enough to decide."), "u"),
    Option("not_applicable", say("Doesn’t apply"), say("The question makes no sense for this item."), "d"),
    Option(ABSTAIN, say("Abstain"), say("You are not the right person to judge this one."), "x"),
)
STATES = tuple(option.value for option in NON_ANSWERS)
STATE_SPELLINGS = {
    **{state: state for state in STATES},
    **dict.fromkeys(("can_t_tell", "cannot_tell", "unsure"), "unknown"),
    # Not "NA": R and pandas write that for a missing value.
    **dict.fromkeys(("n_a", "doesn_t_apply"), "not_applicable"),
    **dict.fromkeys(("abstained", "skip", "skipped"), ABSTAIN),
}
YES_NO = (Option("yes", say("Yes"), key="y"), Option("no", say("No"), key="n"))


def is_answer(label: Label) -> bool:
    return label not in STATES


def state_in(cell: Any, advice: str) -> str:
    """For a file's cell that is none of a form's own answers."""
    if isinstance(cell, str) and (state := STATE_SPELLINGS.get(normalized(cell))):
        return state
    raise BadRow(say("The answer “{answer}” {advice}.", answer=str(cell)[:60], advice=advice))


class BadAnswer(Exception):
    """The parts of an answer do not fit together."""


class Anchor(Section):
    example: Text = Field(min_length=1, max_length=5000)
    label: Line = Field(min_length=1, max_length=200)
    why: Text = Field(default="", max_length=2000)


class Criterion(Section):
    key: Key
    form: str
    question: Text = Field(min_length=1, max_length=500)
    unit: Literal["claim", "citation", "response", "turn", "conversation", "tool_call", "task"] = "response"
    applies: Text = Field(default="", max_length=2000)
    evidence: Text = Field(default="", max_length=2000)
    anchors: list[Anchor] = Field(default=[], max_length=20)
    rationale: Literal["none", "optional", "required"] = "optional"

    # A form that does not compare is asked of each output in turn.
    compares: ClassVar[bool] = False

    @property
    def shown_question(self) -> str:
        """The team's own wording is never translated."""
        return DEFAULT_QUESTIONS.get(self.question, self.question)

    def choices(self) -> Sequence[Option]:
        """The answers on offer, if one click gives the whole answer."""
        return ()

    def non_answers(self) -> Sequence[Option]:
        return NON_ANSWERS

    def parts(self, materials: Materials, outputs: int) -> Sequence[Part]:
        return ()

    def read(self, given: Any) -> Label:
        """From the page: the value of one of `choices`, or each of `parts` by name."""
        return given

    @abstractmethod
    def parse(self, cell: Any, materials: Materials, outputs: int) -> Label:
        """From a file's cell, or from a label as it is stored."""

    def restated(self, label: Label, shown: Sequence[str], other: Sequence[str]) -> Label:
        """The same answer for the same outputs in another order."""
        return label

    def is_hit(self, given: Label, expected: Label) -> bool:
        return bool(given == expected)

    def points(self, label: Label) -> Mapping[Hashable, Hashable]:
        """The points on which two raters' answers can differ."""
        return {"": label}

    def in_words(self, label: Label, materials: Materials, names: Mapping[str, str]) -> str:
        """`names` say what to call each output."""
        return next(option.label for option in self.choices() if option.value == str(label))

    def worth(self, label: Label, materials: Materials) -> float | None:
        """The answer about one output as a number, if it has one."""
        return None

    def votes(self, label: Label, names: Sequence[str]) -> Iterator[tuple[int, int, str]]:
        """A comparison as the rows of a votes file: the left place, the right place and the winner."""
        return iter(())

    def answers(self) -> Any:
        """Says which labels can be stored."""
        return self.form, {one.value for one in self.choices()}, {one.name for one in self.parts({}, 1)}

    def scoring(self) -> Any:
        """How labels count, in results and on gold. An amendment may not change it."""
        return None

    def settled(self) -> "Criterion":
        """With any default that depends on other keys written out, to be frozen."""
        return self

    @property
    def direction(self) -> int:
        """1 if a higher worth is better, −1 if a lower is, and 0 if answers have no order."""
        return 1
