"""Compares the systems on any set of rows: all of them, a slice, or a variant."""

import math
from dataclasses import replace

import numpy as np

from analytics.results.criterion.choices import Choices, Scale
from analytics.results.criterion.headline import Headline, deciding_part, even_of, leader_first
from analytics.results.criterion.pairwise import RankedVotes, votes_between
from analytics.results.criterion.systems import compare_by_labels, scored, scores_of
from analytics.results.table import RatingTable
from analytics.results.types.base import Caveat, Estimate
from analytics.results.types.comparison import (
    Comparison,
    Cut,
    HoldsFor,
    Lead,
    SystemMean,
    SystemStrength,
    VoteComparison,
)
from analytics.results.types.votes import VoteDetails
from analytics.stats import confidence
from analytics.stats import scores as stats
from analytics.stats.difference import net_wins
from juryroom.core.messages import Message, paragraph

MOST_LISTED = 20
ONE_RATERS_VIEW = Message("It rests on one rater, who cannot speak for others.")
NEVER_COMPARED = Message("No answers compare the two.")


def compare(table: RatingTable, scale: Scale, choices: Choices) -> Comparison:
    """Returns the verdict, the systems and their differences, which is all that a cut or a look needs."""
    with confidence.using(spent=choices.spent, criteria=choices.criteria_together, running=choices.running):
        bare, caveats = _compare_briefly(_rows_to_compare(table, choices), scale, choices)
        return _completed(bare, caveats, table, scale, choices, brief=True)


def compare_in_full(
    table: RatingTable, scale: Scale, choices: Choices
) -> tuple[Comparison, VoteDetails | None, list[Caveat]]:
    """Adds any bootstrap, the verdict's assumptions and, for a fixed panel, what holds for other raters."""
    rows = _rows_to_compare(table, choices)
    bare: Comparison
    with confidence.using(spent=choices.spent, criteria=choices.criteria_together, running=choices.running):
        if table.are_votes:
            bare, details, caveats = RankedVotes(rows, drop_ties=choices.drop_ties).describe(choices)
        else:
            details = None
            bare, caveats = compare_by_labels(rows, scale, choices.direction or 1)
        comparison = _completed(bare, caveats, table, scale, choices, brief=False)
    if choices.fixed_panel:
        caveats = [caveat for caveat in caveats if caveat.code != "one_rater"]
    return comparison, details, caveats


def focus_of(comparison: Comparison, choices: Choices) -> tuple[str, str] | None:
    """Returns the two systems that a reader cares most about: those declared, or else the top two."""
    names = comparison.best_first
    return choices.pair or ((names[0], names[1]) if names[1:] else None)


def in_brief(comparison: Comparison, focus: tuple[str, str] | None, scale: Scale, choices: Choices) -> Cut:
    """Cuts a comparison down to its first systems, and the difference between the two in `focus`."""
    systems: list[SystemStrength | SystemMean]
    if isinstance(comparison, VoteComparison):
        systems = [SystemStrength(system=row.system, strength=row.strength) for row in comparison.ranking[:MOST_LISTED]]
    else:
        systems = [SystemMean(system=row.system, mean=row.mean) for row in comparison.systems[:MOST_LISTED] if row.mean]
    lead, ahead, decided_by = None, None, None
    if focus and (difference := comparison.difference_between(focus)):
        deciding = deciding_part(difference, scale)
        plain, corrected = difference.bare(), deciding.bare().replace(**vars(deciding.after_correction))
        if tuple(difference.systems) != focus:
            plain, corrected = _flipped(plain), _flipped(corrected, even_of(scale))
        lead, decided_by = Lead.of(plain, systems=list(focus)), corrected
        if deciding.decided:
            ahead = leader_first(difference, scale, choices.direction)[0]
    return Cut(
        verdict=comparison.verdict or None,
        systems=systems,
        difference=lead,
        ahead=ahead,
        decided_by=decided_by if choices.pair else False,
        one_raters_view=_rests_on_one_rater(comparison.holds_for, choices),
        candidate_lead=comparison.candidate_lead,
        why=comparison.why,
    )


def _rows_to_compare(table: RatingTable, choices: Choices) -> RatingTable:
    """A fixed panel counts as one rater, so that no interval allows for others."""
    return replace(table, rater=np.zeros_like(table.rater)) if choices.fixed_panel else table


def _compare_briefly(table: RatingTable, scale: Scale, choices: Choices) -> tuple[Comparison, list[Caveat]]:
    if table.are_votes:
        return RankedVotes(table, drop_ties=choices.drop_ties).compare(Choices()), []
    return compare_by_labels(table, scale, choices.direction or 1)


def _completed(
    bare: Comparison, caveats: list[Caveat], table: RatingTable, scale: Scale, choices: Choices, *, brief: bool
) -> Comparison:
    """Returns the comparison with a verdict that says whose view it is, and with the candidate's lead."""
    headline = Headline(table, scale, choices, bare)
    verdict, holds_for = headline.verdict(brief=brief)
    return bare.replace(
        verdict=paragraph([verdict, *(caveat.message for caveat in caveats if caveat.code == "unscored")]),
        verdict_for_these_raters=headline.verdict_for_these_raters(),
        holds_for=holds_for,
        why=headline.why_the_candidate_is_undecided() if choices.pair and bare.differences else "",
        candidate_lead=_candidate_lead(bare, holds_for, _rows_to_compare(table, choices), scale, choices),
        for_raters_like_them=_for_other_raters(table, scale, choices) if choices.fixed_panel and not brief else None,
    )


def _for_other_raters(table: RatingTable, scale: Scale, choices: Choices) -> Comparison:
    """Returns what the answers of a fixed panel would say about raters like them."""
    bare = _compare_briefly(table, scale, choices)[0]
    headline = Headline(table, scale, replace(choices, fixed_panel=False, pair=None), bare)
    return bare.replace(verdict=headline.verdict(brief=True, quote_panel=False)[0], verdict_for_these_raters="")


def _rests_on_one_rater(holds_for: HoldsFor | None, choices: Choices) -> bool:
    """Tells whether the results are one rater's view, though they were meant to hold for others."""
    return holds_for == "one_rater" and not choices.fixed_panel


def _flipped(estimate: Estimate, even: float = 0) -> Estimate:
    """Returns the estimate from the other system's side. `even` is its value between equal systems."""
    value, high, low = (
        None if end is None else 2 * even - end for end in (estimate.value, estimate.low, estimate.high)
    )
    return estimate.replace(value=value, low=low, high=high)


def _candidate_lead(
    comparison: Comparison, holds_for: HoldsFor | None, table: RatingTable, scale: Scale, choices: Choices
) -> Estimate | None:
    """Returns the candidate's lead over the baseline, in the units that a guardrail's margin is set in."""
    if not (choices.pair and choices.direction):
        return None
    if table.are_votes:
        lead = _lead_in_votes(table, comparison, holds_for, choices, choices.pair)
    else:
        lead = _lead_in_scores(table, scale, choices.pair[:: choices.direction])
    if lead.value is not None and _rests_on_one_rater(holds_for, choices):
        return lead.replace(low=None, high=None, no_interval=ONE_RATERS_VIEW)
    return lead


def _lead_in_votes(
    table: RatingTable, comparison: Comparison, holds_for: HoldsFor | None, choices: Choices, pair: tuple[str, str]
) -> Estimate:
    name = "Candidate's win rate less its loss rate"
    votes, net = votes_between(table, *pair)
    if not len(net):
        return Estimate.lacking(NEVER_COMPARED, name)
    net_rate = net_wins(net, votes.clusters)
    is_for_others = holds_for != "one_rater" and table.raters != [""] and not choices.fixed_panel
    if is_for_others and not votes.clusters.by_rater[0]:  # Other raters judged other pairs, but one judged these two.
        net_rate = net_rate.resting_on(1)
    lead, difference = Estimate.of(net_rate.estimate(name)), comparison.difference_between(pair)
    if not difference or len(comparison.best_first) > 2 or choices.drop_ties:
        return lead
    # Between two systems it is their difference in strength in other units, so the two share one interval.
    gap = difference if tuple(difference.systems) == pair else _flipped(difference.bare())
    if gap.low is None or gap.high is None:
        return lead
    low, high = math.tanh(gap.low / 2), math.tanh(gap.high / 2)
    return lead.replace(low=min(low, net_rate.value), high=max(high, net_rate.value), no_interval=None)


def _lead_in_scores(table: RatingTable, scale: Scale, pair: tuple[str, ...]) -> Estimate:
    """Returns the first system's mean, less the second's."""
    name, rows = "Candidate's lead in the mean", scored(table)
    sides = [np.flatnonzero(rows.left == table.systems.index(system)) for system in pair if system in table.systems]
    if len(sides) < 2 or not all(map(len, sides)):
        return Estimate.lacking(NEVER_COMPARED, name)
    compared = stats.compare(scores_of(table, scale), sides[0], sides[1], scale.limits)
    return Estimate.of(compared.difference.estimate(f"{name}, {'paired by case' if compared.paired else 'unpaired'}"))
