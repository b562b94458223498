"""The gap between two systems, seen from the one that leads, in the units that people think in."""

import math
from dataclasses import dataclass

from analytics.results.answer.units import Units, units_of
from analytics.results.types.comparison import Decision, Difference
from analytics.results.types.criterion import CriterionResults, LabelResults, VoteResults

Range = tuple[float, float]
NEARLY_ALL = 0.95


@dataclass(frozen=True)
class Gap:
    leader: str
    other: str
    decision: Decision  # The estimate that the verdict goes by.
    figures: Range | None  # The two systems' shares or means, unless those would contradict the verdict.
    lead: Range | None  # Its interval, after any correction. For votes it is wins less losses.
    chance: Range | None = None  # The interval of the leader's chance to win, where that is what decides.

    def seen_from(self, system: str) -> "Gap":
        """Returns the gap with this system in the leader's place, even if it trails."""
        if system == self.leader:
            return self
        figures = (self.figures[1], self.figures[0]) if self.figures else None
        lead = (-self.lead[1], -self.lead[0]) if self.lead else None
        chance = (1 - self.chance[1], 1 - self.chance[0]) if self.chance else None
        return Gap(self.other, self.leader, self.decision, figures, lead, chance)

    def is_within(self, small: float) -> bool:
        return self.lead is not None and -small < self.lead[0] and self.lead[1] < small

    def is_wide_open(self, units: Units) -> bool:
        """Whether the interval takes in nearly all that is possible, so that its ends would tell a reader nothing."""
        if self.chance:
            return self.chance[1] - self.chance[0] > NEARLY_ALL
        return units.is_share and self.lead is not None and self.lead[1] - self.lead[0] > 2 * NEARLY_ALL

    @property
    def lead_agrees(self) -> bool:
        """Whether a reader of the lead's interval would come to the same verdict."""
        return self.lead is not None and (self.lead[0] > 0) == self.decision.decided and self.lead[1] >= 0


def gap_between(results: CriterionResults, pair: tuple[str, str]) -> Gap | None:
    difference = results.difference_between(pair)
    return gap_of(results, difference) if difference else None


def gap_of(results: CriterionResults, difference: Difference) -> Gap:
    return _in_votes(results, difference) if isinstance(results, VoteResults) else _in_scores(results, difference)


def vote_shares(results: VoteResults, system: str, other: str) -> tuple[float, float, float] | None:
    """Returns the shares of their own meetings that `system` won, tied and lost."""
    for pair in results.pairs:
        if set(pair.systems) == {system, other}:
            win, tie, loss = (rate.value or 0 for rate in (pair.win, pair.tie, pair.loss))
            return (win, tie, loss) if pair.systems[0] == system else (loss, tie, win)
    return None


def win_chance(strength: float) -> float:
    """Returns the chance of winning with this lead in Bradley-Terry strength. A tie counts as half."""
    return (1 + math.tanh(strength / 2)) / 2


def _in_votes(results: VoteResults, difference: Difference) -> Gap:
    leader, other = difference.systems
    ends = _corrected(difference, 1)
    chance = (win_chance(ends[0]), win_chance(ends[1])) if ends else None
    lead = (2 * chance[0] - 1, 2 * chance[1] - 1) if chance else None
    shares = vote_shares(results, leader, other) if len(results.ranking) == 2 else None
    if not shares:
        # Among more systems the verdict goes by the whole field, with which two systems' own meetings may disagree.
        return Gap(leader, other, difference, None, lead, chance)
    win, tie, loss = shares
    if win == loss == 0:
        # Ties alone give the fit nothing to go by, but they do bound how often either could win.
        most = next(pair.win.high for pair in results.pairs if set(pair.systems) == {leader, other})
        lead = (-most, most) if most else None
    elif lead:
        picked_a_side = 1 - tie if any(row.variant == "ties_as_half" for row in results.sensitivity) else 1
        # After a clean sweep the fit is penalized, and its interval could fall short of the lead that is shown.
        lead = picked_a_side * lead[0], max(picked_a_side * lead[1], win - loss)
    return Gap(leader, other, difference, (win, loss), lead)


def _in_scores(results: LabelResults, difference: Difference) -> Gap:
    by_order = difference.by_order if results.scale.level == "ordinal" else None
    direction = units_of(results).direction
    first_is_ahead = direction * (by_order.value - 0.5 if by_order else difference.value) >= 0
    leader, other = difference.systems if first_is_ahead else reversed(difference.systems)
    sign = direction if first_is_ahead else -direction

    means = {entry.system: entry.mean.value or 0 for entry in results.systems if entry.mean}
    decision = by_order or difference
    means_mislead = decision.decided_for_these_raters or decision.decided
    means_mislead &= direction * (means[leader] - means[other]) <= 0
    chance = _corrected(by_order, sign) if by_order else None
    if chance and sign < 0:
        chance = 1 + chance[0], 1 + chance[1]
    figures = None if means_mislead else (means[leader], means[other])
    return Gap(leader, other, decision, figures, _corrected(difference, sign), chance)


def _corrected(decision: Decision, sign: int) -> Range | None:
    low, high = decision.after_correction.low, decision.after_correction.high
    if low is None or high is None:
        return None
    return (low, high) if sign > 0 else (-high, -low)
