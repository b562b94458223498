"""What votes show besides a ranking: win rates, cycles, the sway of position and length, and Elo ratings."""

from analytics.results.types.base import Estimate, Result, Text
from analytics.results.types.comparison import Difference, RankedSystem


class PairRates(Result):
    """How the first system fared when the two met. Both bad counts as a tie."""

    systems: list[str]
    win: Estimate
    tie: Estimate
    loss: Estimate


class Cycle(Result):
    systems: list[str]  # Each beats the next, and the last beats the first.
    decided: bool


class Position(Result):
    first_position_rate: Estimate
    advantage: Estimate


class LengthAdjusted(Result):
    """The effect of length and, if that can be estimated, the ranking at equal length."""

    effect: Estimate
    verdict: Text | None
    ranking: list[RankedSystem]
    differences: list[Difference]


class EloRating(Result):
    system: str
    rating: float
    n: int


class Elo(Result):
    method: str
    ratings: list[EloRating]


class VoteDetails(Result):
    position: Position
    pairs: list[PairRates]
    cycles: list[Cycle]
    length_adjusted: LengthAdjusted
    elo: Elo
