"""The gate for any two systems of a leaderboard.

The pair may be chosen after the results were seen, so every interval is the one that is corrected for all pairs.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from analytics.results.criterion.comparison import NEVER_COMPARED, summarize
from analytics.results.criterion.options import Options, Scale
from analytics.results.study.decision import Glance, rule_on_candidate
from analytics.results.types.base import Estimate
from analytics.results.types.comparison import Comparison, Difference, VoteComparison
from analytics.results.types.criterion import CriterionResults, LabelResults
from analytics.results.types.gate import Gate
from juryroom.core.messages import Message
from studies.protocol.schema import Protocol

NET_WINS = "Candidate's win rate less its loss rate, from the difference in strength"
LEAD_IN_MEAN = "Candidate's lead in the mean"
NOT_LISTED = Message("The two never met, or stand too far apart among so many systems for their gap to be listed.")


@dataclass(frozen=True)
class Field:
    """How all the systems compare on one criterion."""

    comparison: Comparison
    level: str  # Of its scale.

    @classmethod
    def of(cls, results: CriterionResults) -> "Field":
        return cls(results, results.scale.level if isinstance(results, LabelResults) else "nominal")


def rule_on_pair(protocol: Protocol, fields: Mapping[str, Field], candidate: str, baseline: str) -> Gate:
    """Applies a study's rule for its candidate to this pair. `fields` has the criteria that decide."""
    analysis = protocol.analysis.model_copy(update={"candidate": candidate, "baseline": baseline})
    pair, fixed_panel, glances = (candidate, baseline), "raters" not in analysis.generalize_to, {}
    for key, field in fields.items():
        comparison, scale = field.comparison, Scale(field.level, [], None, declared=True)
        options = Options(pair=pair, direction=protocol.by_key[key].direction, fixed_panel=fixed_panel)
        cut = summarize(comparison, pair, scale, options)
        lead = _corrected_lead(comparison, pair, options.direction)
        if cut.one_raters_view and lead.value is not None:
            lead = lead.replace(low=None, high=None, no_interval=comparison.verdict)
        why = lead.undefined or (comparison.verdict if cut.one_raters_view else None)
        glances[key] = Glance(comparison, cut.model_copy(update={"candidate_lead": lead, "why": why}), scale)
    return rule_on_candidate(protocol.model_copy(update={"analysis": analysis}), glances)


def _corrected_lead(comparison: Comparison, pair: tuple[str, str], direction: int) -> Estimate:
    """Returns the candidate's lead in the units that margins are set in."""
    are_votes, difference = isinstance(comparison, VoteComparison), comparison.difference_between(pair)
    name = NET_WINS if are_votes else LEAD_IN_MEAN
    if difference is None:
        return Estimate.lacking(NOT_LISTED if set(pair) <= set(comparison.best_first) else NEVER_COMPARED, name)
    sign = (1 if tuple(difference.systems) == pair else -1) * (1 if are_votes else direction)

    def in_units(gap: float) -> float:
        return math.tanh(sign * gap / 2) if are_votes else sign * gap

    ends = sorted(map(in_units, _corrected_ends(difference)))
    return Estimate(
        value=in_units(difference.value),
        low=ends[0] if ends else None,
        high=ends[1] if ends else None,
        n=difference.n,
        method=f"{name}; {difference.method}, corrected for all pairs",
        no_interval=None if ends else difference.no_interval or Message("Missing answers could reverse it."),
    )


def _corrected_ends(difference: Difference) -> list[float]:
    """Returns none where the interval would claim a lead that the board itself has withheld."""
    low, high = difference.after_correction.low, difference.after_correction.high
    if low is None or high is None or (difference.withheld and not low <= 0 <= high):
        return []
    return [low, high]
