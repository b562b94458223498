"""Plain counts of how two systems fared against each other, for a headline to quote."""

from dataclasses import dataclass

import numpy as np

from analytics.results.criterion.options import Scale
from analytics.results.criterion.pairwise import read_votes, votes_between
from analytics.results.criterion.systems import scored_rows
from analytics.results.table import RatingTable
from analytics.stats.arrays import Codes, Floats, code_count, count_distinct, ratio, sum_by

ENOUGH_TO_LEAN = 3  # A rater with fewer answers on the two has shown no view of their own.
MOST_AGAINST = 0.2
LANDSLIDE_SHARE, LANDSLIDE_WINS = 0.8, 8


@dataclass(frozen=True)
class Tally:
    """How the leader fared against the other system. Votes are counted by vote, and scores by case."""

    leader: str
    other: str
    wins: int
    losses: int
    cases: int
    answers_by_rater: Floats  # 0 for a rater who did not judge both systems.
    lead_by_rater: Floats

    @property
    def raters(self) -> set[int]:
        return set(np.flatnonzero(self.answers_by_rater).tolist())

    @property
    def is_landslide(self) -> bool:
        return self.wins >= LANDSLIDE_WINS and self.wins / (self.wins + self.losses) >= LANDSLIDE_SHARE

    @property
    def has_dissent(self) -> bool:
        """Whether some rater clearly leans the other way, or many do so on a few answers each."""
        lean_against = np.nan_to_num(self.lead_by_rater) < 0
        is_clear = (lean_against & (self.answers_by_rater >= ENOUGH_TO_LEAN)).any()
        return bool(is_clear or lean_against.sum() > MOST_AGAINST * len(self.raters))

    def is_shared_by(self, rater: int) -> bool:
        return rater < len(self.lead_by_rater) and bool(self.lead_by_rater[rater] > 0)


def answered_rows(table: RatingTable) -> RatingTable:
    return read_votes(table)[0] if table.are_votes else scored_rows(table)


def tally_pair(table: RatingTable, scale: Scale, leader: str, other: str, direction: int) -> Tally:
    """Counts the leader's wins and losses against the other system. `direction` is −1 if lower is better."""
    if table.are_votes:
        votes, net = votes_between(table, leader, other)
        by_rater = sum_by(votes.rater, None), sum_by(votes.rater, net)
        return Tally(leader, other, int((net > 0).sum()), int((net < 0).sum()), count_distinct(votes.case), *by_rater)

    assert scale.values is not None
    pair = table.systems.index(leader), table.systems.index(other)
    rows = scored_rows(table.where(np.isin(table.left, pair)))
    values, is_other = direction * scale.values[rows.label_codes], rows.left == pair[1]

    def leads_within(group: Codes) -> tuple[Floats, Floats]:
        """Returns each group's answers on the less judged of the two, and its lead, which is NaN if that is none."""
        cell, size = 2 * group + is_other, 2 * code_count(group)
        counts = sum_by(cell, None, size).reshape(-1, 2)
        means = ratio(sum_by(cell, values, size).reshape(-1, 2), counts)
        return counts.min(axis=1), (means[:, 0] - means[:, 1]).round(9)

    lead_by_case = leads_within(rows.case)[1]
    wins, losses = int((lead_by_case > 0).sum()), int((lead_by_case < 0).sum())
    return Tally(leader, other, wins, losses, count_distinct(rows.cluster), *leads_within(rows.rater))
