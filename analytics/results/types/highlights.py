"""Where one system, the candidate or else the one in first place, does best and worst."""

from typing import Literal

from analytics.results.types.base import Estimate, Result
from analytics.results.types.comparison import CutCounts


class TellingItem(Result):
    """One case on which raters were clearly for the system, or clearly against it."""

    case: str
    systems: list[str]  # The system and, for votes, the one that it met.
    answers: int
    votes: list[int] | None = None  # Its wins, ties and losses.
    mean: float | None = None


class TellingItems(Result):
    """The most telling first."""

    best: list[TellingItem]
    worst: list[TellingItem]


class WeakestSlice(Result):
    field: str
    value: str
    counts: CutCounts
    of_slices: int  # How many it is the worst of.
    systems: list[str]  # The system and, if there is one, the baseline or the runner-up.
    # The win rate less the loss rate, the difference in means, or a lone system's mean.
    measure: Literal["net_wins", "difference", "mean"]
    estimate: Estimate
    overall: float | None  # The same on all cases.
    ahead: str | None  # Whichever of the two is shown to be the better there.
