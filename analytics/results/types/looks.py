"""Where a study stands among its declared looks."""

from typing import Literal

from analytics.results.types.base import Result, Text

Outcome = Literal["go_on", "winner", "no_difference", "guardrail", "out_of_cases"]
SequenceState = Literal["running", "stopped", "complete", "closed"]


class PlannedLook(Result):
    cases: int
    alpha: float


class TakenLook(Result):
    number: int
    outcome: Outcome
    judgments: int
    alpha: float
    summary: Text
    created_at: str


class LookRound(Result):
    number: int
    slots: int
    comparisons: list[list[str]] | None  # The pairs that it was spent on, if a look chose them.


class LookSequence(Result):
    state: SequenceState
    provisional: bool
    planned: list[PlannedLook]
    looks: list[TakenLook]
    rounds: list[LookRound]
