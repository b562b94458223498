"""What a verdict comes down to, so that two verdicts can be called the same, and the ways in which it could change."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from analytics.results.criterion.comparison import summarize
from analytics.results.criterion.headline import deciding_part, even_value
from analytics.results.criterion.options import Options, Scale
from analytics.results.criterion.pairwise import read_votes
from analytics.results.criterion.systems import scored_rows
from analytics.results.criterion.verdict import MOST_NAMED
from analytics.results.table import RatingTable
from analytics.results.types.base import Estimate
from analytics.results.types.comparison import Comparison, Difference, VoteComparison
from analytics.results.types.gate import GuardrailStatus
from analytics.results.types.robustness import Subject
from analytics.stats import influence
from analytics.stats.influence import Crossing, Influence
from juryroom.core.messages import Message

CLOSEST_RIVALS = 2
NO_WINNER = Message("no system would be clearly best")
UNDECIDED = Message("it would be undecided")
GUARDRAIL = {
    "met": Message("the guardrail would be met"),
    "failed": Message("the guardrail would fail"),
    "undecided": Message("the guardrail would be undecided"),
}


def guardrail_status(lead: Estimate, margin: float) -> GuardrailStatus:
    """A guardrail is met if the whole interval lies above −margin, and failed if it all lies below."""
    if lead.low is None or lead.high is None:
        return "undecided"
    if lead.low >= -margin:
        return "met"
    return "failed" if lead.high < -margin else "undecided"


@dataclass(frozen=True)
class Standing:
    """The verdict as reported. Its `table` has the rows that it rests on."""

    table: RatingTable
    scale: Scale
    options: Options
    reported: Comparison

    @property
    def margin(self) -> float | None:
        """The margin of a guardrail that decides here. On the primary criterion, only a failed one does."""
        margin, lead = self.options.margin, self.reported.candidate_lead
        if margin is None or not lead or (self.options.is_primary and guardrail_status(lead, margin) != "failed"):
            return None
        return margin

    @property
    def about(self) -> Subject:
        if self.options.pair:
            return "candidate" if self.margin is None else "guardrail"
        # Among many systems the verdict names the one in first place, even if it is not clearly the best.
        names_a_leader = len(self.reported.best_first) > MOST_NAMED and not self._winner(self.reported)
        return "leader" if names_a_leader else "winner"

    @property
    def is_decided(self) -> bool:
        undecided = (NO_WINNER, UNDECIDED, GUARDRAIL["undecided"])
        return self.about != "leader" and self.outcome(self.reported) not in undecided

    def outcome(self, comparison: Comparison) -> Message:
        """Words what a comparison of these rows, or of some of them, comes down to. Equal words are equal verdicts."""
        if self.options.pair:
            return self._candidates_outcome(comparison, *self.options.pair)
        if winner := self._winner(comparison):
            return Message("{system} would be clearly best", system=winner)
        if self.about == "leader" and comparison.best_first:
            return Message("{system} would be in first place", system=comparison.best_first[0])
        return NO_WINNER

    def _winner(self, comparison: Comparison) -> str | None:
        """Returns the system that beats all others. A verdict that has shrunk to one rater's view names none."""
        entries = comparison.ranking if isinstance(comparison, VoteComparison) else comparison.systems
        has_shrunk = comparison.holds_for == "one_rater" != self.reported.holds_for and not self.options.fixed_panel
        return entries[0].system if entries and entries[0].rank == [1, 1] and not has_shrunk else None

    def _candidates_outcome(self, comparison: Comparison, candidate: str, baseline: str) -> Message:
        cut, lead = summarize(comparison, self.options.pair, self.scale, self.options), comparison.candidate_lead
        assert lead
        if self.margin is not None:
            return GUARDRAIL[guardrail_status(lead, self.margin)]
        ahead, smallest = None if cut.one_raters_view else cut.ahead, self.options.smallest_difference
        if ahead != baseline and smallest and lead.high is not None and lead.high < smallest:
            return Message("{system} would not be better by a difference that matters", system=candidate)
        return Message("{system} would be the better", system=ahead) if ahead else UNDECIDED

    def crossings(self) -> Iterator[Crossing]:
        """Yields the likeliest ways for the verdict to change."""
        if not self.options.pair:
            for difference in self._closest_to_the_leader():
                yield from self._crossings_of(difference)
            return
        margin, smallest, lead = self.margin, self.options.smallest_difference, self.reported.candidate_lead
        if margin is None and (between := self.reported.difference_between(self.options.pair)):
            yield from self._crossings_of(between)
        if (margin is not None or smallest) and lead and lead.low is not None and lead.high is not None:
            first, second = self.options.pair[:: 1 if self.table.are_votes else self.options.direction]
            on_lead = self._on_net_wins(first, second) if self.table.are_votes else self._on_scores(first, second)
            if margin is not None:
                yield from self._nearest_ends(on_lead, lead.low, lead.high, -margin)
            elif smallest:
                yield Crossing(on_lead, lead.high, smallest, self._is_by_rater)

    def _closest_to_the_leader(self) -> list[Difference]:
        def clearness(difference: Difference) -> float:
            part = deciding_part(difference, self.scale)
            width = math.inf if part.low is None or part.high is None else part.high - part.low
            return abs(part.value - even_value(self.scale)) / width if width else math.inf

        leads = [row for row in self.reported.differences if self.reported.best_first[0] in row.systems]
        # To gain a winner, its least clear lead must be settled. To lose one, any lead will do.
        can_lose = self.is_decided or self.about == "leader"
        return sorted(leads, key=lambda row: round(clearness(row), 9))[: CLOSEST_RIVALS if can_lose else 1]

    def _crossings_of(self, difference: Difference) -> Iterator[Crossing]:
        (first, second), part = difference.systems, deciding_part(difference, self.scale)
        low, high = part.after_correction.low, part.after_correction.high
        if not self.table.are_votes:
            on_lead = self._on_scores(first, second, by_order=self.scale.level == "ordinal")
        elif len(self.reported.best_first) > 2:
            on_lead = self._on_strength(first, second)
        else:
            # Between two systems, net wins are the difference in strength in other units, and are linear in the votes.
            on_lead = self._on_net_wins(first, second, drop_ties=self.options.drop_ties)
            low, high = (None if end is None else math.tanh(end / 2) for end in (low, high))
        if self.about == "leader":
            yield Crossing(on_lead, on_lead.value, even_value(self.scale), self._is_by_rater)
        elif low is not None and high is not None:
            yield from self._nearest_ends(on_lead, low, high, even_value(self.scale))

    def _nearest_ends(self, on_lead: Influence, low: float, high: float, bar: float) -> Iterator[Crossing]:
        if high >= bar:
            yield Crossing(on_lead, low, bar, self._is_by_rater)
        if low <= bar:
            yield Crossing(on_lead, high, bar, self._is_by_rater)

    @property
    def _is_by_rater(self) -> bool:
        return not self.options.fixed_panel and self.reported.holds_for != "one_rater"

    def _rows_among(self, names: list[str]) -> RatingTable:
        """Returns the rows that involve no other system, with each case as a cluster of its own."""
        is_among = np.isin(self.table.systems, names)
        keep = is_among[self.table.left] & is_among[self.table.right if self.table.are_votes else self.table.left]
        return replace(self.table, larger_cluster=None).where(keep)

    def _on_net_wins(self, first: str, second: str, *, drop_ties: bool = False) -> Influence:
        votes = read_votes(self._rows_among([first, second]), drop_ties=drop_ties)[1]
        return influence.on_net_wins(votes, self.table.systems.index(first))

    def _on_strength(self, first: str, second: str) -> Influence:
        assert isinstance(self.reported, VoteComparison)
        group_of = {entry.system: entry.group for entry in self.reported.ranking}
        names = [name for name in self.table.systems if group_of.get(name) == group_of[first]]
        votes = read_votes(self._rows_among(names), drop_ties=self.options.drop_ties)[1]
        place = np.cumsum(np.isin(self.table.systems, names)) - 1
        votes = replace(votes, left=place[votes.left], right=place[votes.right])
        return influence.on_strength(votes, names.index(first), names.index(second))

    def _on_scores(self, first: str, second: str, *, by_order: bool = False) -> Influence:
        assert self.scale.values is not None
        rows = scored_rows(self._rows_among([first, second]))
        is_second, values = rows.left == self.table.systems.index(second), self.scale.values[rows.label_codes]
        return influence.on_scores(is_second, values, rows.case, rows.rater, rows.weight, by_order=by_order)
