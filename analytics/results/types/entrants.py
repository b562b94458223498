"""When each system joined a leaderboard, and how it was placed."""

from typing import Literal

from analytics.results.types.base import Result


class Joined(Result):
    change: int  # The number of its addition, or 0 if the study opened with it.
    at: str


class PlacementStep(Result):
    at: str
    opponents: dict[str, int]  # The items against each.
    judgments: int
    judged_again: int  # Further judgments, on old items.


class Entrant(Result):
    system: str
    joined: Joined
    placed: bool  # Whether it has a rank, and all the judgments that will be asked for on its joining.
    outcome: Literal["settled", "spent", "left"] | None  # Why no more steps come. Null while they may.
    baseline: str | None  # If its addition named one.
    steps: list[PlacementStep]
    judgments_to_come: int  # The most that its further steps may ask for.
