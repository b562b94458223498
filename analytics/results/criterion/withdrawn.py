"""Finds the leads that rest on a withdrawal: those that are decided only without the withdrawn judgments."""

from analytics.results.criterion.headline import deciding_part, leader_first
from analytics.results.criterion.options import Scale
from analytics.results.types.comparison import Comparison


def leads_in_doubt(reported: Comparison, with_withdrawn: Comparison, scale: Scale) -> frozenset[frozenset[str]]:
    """Returns the two systems of each such lead."""
    wider, pairs = {frozenset(row.systems): row for row in with_withdrawn.differences}, set()
    for row in reported.differences:
        part, other = deciding_part(row, scale), wider.get(frozenset(row.systems))
        holds = False
        if other and leader_first(other, scale, 1) == leader_first(row, scale, 1):
            with_them = deciding_part(other, scale)
            holds = with_them.decided if part.decided else with_them.decided_for_these_raters
        if (part.decided or part.decided_for_these_raters) and not holds:
            pairs.add(frozenset(row.systems))
    return frozenset(pairs)
