"""The pairwise form: two outputs, and seven answers that all mean different things."""

from collections.abc import Sequence
from dataclasses import dataclass

ABSTAIN = "abstain"


@dataclass(frozen=True)
class Answer:
    value: str
    label: str
    hint: str


ANSWERS = (
    Answer("first", "A is better", "The first response does the job better."),
    Answer("second", "B is better", "The second response does the job better."),
    Answer("tie", "Tie", "Both are acceptable, and neither is better."),
    Answer("both_bad", "Both are bad", "Neither is acceptable."),
    Answer("unknown", "Can’t tell", "What is shown is not enough to decide."),
    Answer("not_applicable", "Doesn’t apply", "The question makes no sense for this item."),
    Answer(ABSTAIN, "Abstain", "You are not the right person to judge this one."),
)
VALUES = tuple(answer.value for answer in ANSWERS)
SIDES = VALUES[:2]
# A votes file names the sides by where they stood.
WINNERS = dict(zip(VALUES, ("left", "right", *VALUES[2:]), strict=True))

SPELLINGS = {
    "first": ("left", "a", "1", "model_a", "response_a", "output_a", "a_is_better"),
    "second": ("right", "b", "2", "model_b", "response_b", "output_b", "b_is_better"),
    "tie": ("draw", "equal", "same", "tied"),
    "both_bad": ("bothbad", "tie_bothbad", "both_are_bad", "neither"),
    "unknown": ("can_t_tell", "cannot_tell", "unsure"),
    # Not "NA": R and pandas write that for a missing value.
    "not_applicable": ("n_a", "doesn_t_apply"),
    ABSTAIN: ("abstained", "skip", "skipped"),
}
BY_SPELLING = {spelling: value for value, others in SPELLINGS.items() for spelling in (value, *others)}


def as_stored(label: str, order: Sequence[int]) -> str:
    """Restates an answer about the outputs as shown for the outputs as stored."""
    return SIDES[order[SIDES.index(label)]] if label in SIDES else label


def better_output(label: str) -> int | None:
    return SIDES.index(label) if label in SIDES else None
