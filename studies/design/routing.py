"""Which of a rater's studies comes first. The rater's home and the capacity forecast both go by this."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

# One batch in so many goes to a study that would otherwise wait, so that priority starves none.
FAIR_TURN = 5
Candidate = TypeVar("Candidate")


@dataclass(frozen=True)
class Urgency:
    priority: int = 0
    due_at: datetime | None = None
    pressing_place: int | None = None  # Its place among the studies that go ahead of their priority, to be on time.

    @property
    def is_pressing(self) -> bool:
        return self.pressing_place is not None

    @property
    def rank(self) -> tuple[float, ...]:
        """The lowest comes first: pressing studies in their order, and then the others by priority and due time."""
        due = self.due_at.timestamp() if self.due_at else float("inf")
        return (1, -self.priority, due) if self.pressing_place is None else (0, self.pressing_place)


@dataclass(frozen=True)
class Claim:
    """A study's claim on one rater's time."""

    urgency: Urgency
    needs_exam: bool
    last_served_at: datetime | None


def most_urgent_first(claims: Sequence[tuple[Claim, Candidate]], batch: int) -> list[Candidate]:
    """Orders the candidates for the rater's batch of this number. Equals keep their order."""

    def last_served(claim: Claim) -> float:
        return claim.last_served_at.timestamp() if claim.last_served_at else 0

    # Among equals, a rater goes on with what they were doing, and takes no exam before they must.
    ordered = sorted(claims, key=lambda entry: (entry[0].urgency.rank, -last_served(entry[0]), entry[0].needs_exam))
    if ordered and batch % FAIR_TURN == 0 and not (first := ordered[0][0].urgency).is_pressing:
        waiting = [place for place, (claim, _) in enumerate(ordered) if claim.urgency.rank > first.rank]
        if waiting:
            ordered.insert(0, ordered.pop(min(waiting, key=lambda place: last_served(ordered[place][0]))))
    return [candidate for _, candidate in ordered]
