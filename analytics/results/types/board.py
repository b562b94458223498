"""A standing leaderboard, and the board that the studies of a series make together."""

from typing import Literal

from analytics.results.types.base import Caveat, Estimate, Result, Text
from analytics.results.types.comparison import Difference, RankedSystem

BoardStatus = Literal["placing", "placed", "retired"]


class BoardStep(Result):
    """The board as it stood on the items that were there before the next entrant joined."""

    change: int  # The number of the last change that brought a system, or 0 for the opening.
    at: str
    systems: int  # How many had joined by then.
    judgments: int


class PastStanding(Result):
    change: int  # Names its step.
    place: int  # By strength, among those that were not retired then.
    rank: list[int]
    strength: Estimate


class BoardSystem(Result):
    """It has no strength until it has votes, and no rank while it is retired."""

    system: str
    status: BoardStatus
    joined: int
    joined_at: str
    strength: Estimate | None
    rank: list[int] | None
    tier: int | None
    history: list[PastStanding]


class ContestedPair(Result):
    """A candidate and a baseline whose gate would answer otherwise on another fair reading of the judgments."""

    systems: list[str]
    reason: Text


class Board(Result):
    entrants: int  # Every system that was ever tried, with those that were retired or withdrawn.
    settled: int
    comparisons: int
    systems: list[BoardSystem]  # Best first, and the retired last.
    steps: list[BoardStep]
    contested: list[ContestedPair]

    def named(self, status: BoardStatus) -> list[str]:
        return [entry.system for entry in self.systems if entry.status == status]


class SeriesBoard(Result):
    """The pooled votes of a series' studies that share a rubric and that the reader may see."""

    criterion: str
    studies: list[str]
    judgments: int
    cases: int
    raters: int
    verdict: Text
    ranking: list[RankedSystem]
    differences: list[Difference]
    caveats: list[Caveat]
    current: bool
