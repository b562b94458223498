"""How far a comparison could move if the answers that are missing had been given.

Raters may withhold an answer just where a system failed, so what is missing cannot be taken to resemble the rest.
"""

import math
from dataclasses import dataclass

import numpy as np

from analytics.stats.arrays import Floats, Mask, ratio

# One system's share of missing answers is above the other's by more than chance at this many standard errors.
BEYOND_CHANCE = 2
# With this share of a system's units unanswered, a lead must stay clear of chance in the worst case, and not just stay.
MANY_UNANSWERED = 0.1


@dataclass(frozen=True)
class Shift:
    """How far an estimate could move in one direction."""

    from_unanswered: float  # If every output with no answer at all had gone that way.
    from_excess: float  # If one system's surplus of missing answers had.
    excess_error: float
    strictness: float  # From 0 to 1: how much of the usual margin must remain after the first of those.

    def widen(self, margin: float, t: float) -> float:
        """Returns the margin that also allows for this shift."""
        worst_case = self.from_unanswered + self.strictness * margin
        return max(worst_case, self.from_excess + math.hypot(margin, t * self.excess_error))


@dataclass(frozen=True)
class Leeway:
    """How far missing answers could move an estimate down, and up."""

    down: Shift
    up: Shift

    def widen(self, value: float, low: float, high: float, t: float) -> tuple[float, float]:
        return value - self.down.widen(value - low, t), value + self.up.widen(high - value, t)


class MissingScores:
    """The answers that two systems lack. Each array has a row for each case and a column for each system."""

    def __init__(self, answered: Floats, missing: Floats, case_weight: Floats, *, paired: bool) -> None:
        asked = answered + missing
        in_scope = asked > 0
        if paired:  # A case with no answer for either system is one that the question does not apply to.
            in_scope &= in_scope[:, ::-1] & (answered.sum(axis=1, keepdims=True) > 0)
        weight = in_scope * case_weight[:, None]
        weight = weight / weight.sum(axis=0)
        self.unanswered = weight * (answered == 0)
        lacking = weight * missing / np.maximum(asked, 1)
        shares = lacking.sum(axis=0)
        surplus = shares - shares[::-1]
        is_surplus = surplus > BEYOND_CHANCE * np.linalg.norm(lacking[:, 0] - lacking[:, 1])
        self.excess = lacking * np.where(is_surplus, np.nan_to_num(ratio(surplus, shares)), 0)

    def leeway(self, falls: Floats | float, rises: Floats | float) -> Leeway | None:
        """Returns the leeway, given how far each case's lead `falls` or `rises` if one system's answers are extreme."""
        if not (self.unanswered.any() or self.excess.any()):
            return None
        return Leeway(self._shift(falls), self._shift(rises))

    def _shift(self, movement: Floats | float) -> Shift:
        excess = self.excess * movement
        worst_case = float((self.unanswered * movement).sum())
        strictness = min(float(self.unanswered.sum(axis=0).max()) / MANY_UNANSWERED, 1)
        return Shift(worst_case, float(excess.sum()), float(np.linalg.norm(excess)), strictness)


def reversible_leads(gap: Floats, margin: Floats, wins: Floats, unanswered: Floats) -> Mask:
    """Marks where the row's lead in strength would not stand if it had lost all its `unanswered` votes."""
    won, lost = np.maximum(wins.sum(axis=1), 0.5), np.maximum(wins.sum(axis=0), 0.5)
    fall = np.log1p(unanswered / lost)
    narrowing = np.sqrt((1 / won + 1 / (lost + unanswered)) / (1 / won + 1 / lost))
    are_many = unanswered > MANY_UNANSWERED * (won + lost + unanswered)
    # A landslide's margin is bent by asinh, so sinh makes it a multiple of the error again.
    needed = np.where(are_many[:, None], 2 * np.sinh(np.minimum(margin, 100) / 2) * narrowing[:, None], 0)
    return (unanswered > 0)[:, None] & (gap - fall[:, None] <= needed)
