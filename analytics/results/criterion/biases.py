"""What standing first, and being longer, are worth to an output."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import expit

from analytics.results.criterion.caveats import Caveat, caveat
from analytics.results.criterion.choices import Choices
from analytics.results.criterion.ranking import describe_ranking
from analytics.results.table import RatingTable
from analytics.stats.adjusted import Adjusted, NoFit, adjusted_for, length_term
from analytics.stats.estimate import Estimate, Floats, undefined
from analytics.stats.ranking import RankedGroup, rank
from analytics.stats.votes import Votes
from juryroom.core.wording import counted, paragraph, say

ENOUGH_TO_EXPECT_BOTH_ORDERS = 20
EVEN_ENOUGH = 0.05
NO_PICKS = say("No vote picked a side.")
WINNER_FIRST = say("One side won every time, as in a file that lists winners first.")


def weigh_position(
    votes: Votes, groups: list[RankedGroup], systems: Sequence[str]
) -> tuple[dict[str, Any], list[RankedGroup], list[Caveat]]:
    """Also returns the groups without any claim that rests on one system having stood first more often."""
    picks, name = votes.where(votes.score != 0.5), "Log-odds for standing first, beside the strengths"
    [rate] = picks.clusters.rates(picks.score).estimates("Share of picks", NO_PICKS)
    adjusted, advantage = None, undefined(NO_PICKS if rate.value is None else WINNER_FIRST, rate.n, name)
    if rate.value not in (None, 0, 1):
        adjusted, advantage = _effect(groups[0], np.ones(len(groups[0].votes.score)), name)
    found = {"first_position_rate": rate.as_json(), "advantage": advantage.as_json()}

    met = np.zeros((votes.systems,) * 2, dtype=bool)
    met[votes.left, votes.right] = True
    if len(votes.score) >= ENOUGH_TO_EXPECT_BOTH_ORDERS and not (met & met.T).any():
        message = say("No two systems appear in both orders, so a liking for one side would look like a better system.")
        return found, groups, [caveat("fixed_order", message)]
    if not (adjusted and _excludes(advantage, 0)):
        return found, groups, []

    main = groups[0]
    first, second = (np.bincount(side, minlength=len(main.systems)) for side in (main.votes.left, main.votes.right))
    shares = first / (first + second)
    sways = say(
        "Position sways the raters: between equal systems, the first would win {share:.0%}.",
        share=expit(adjusted.effect),
    )
    if abs(shares[most := np.abs(shares - 0.5).argmax()] - 0.5) <= EVEN_ENOUGH:
        evens = say("Each stood first about as often, so it evens out.")
        return found, groups, [caveat("position_effect", paragraph([sways, evens]))]
    fair = main.adjusted(adjusted)
    uneven = say(
        "And {system} stood first in {share:.0%} of its votes, which sways the strengths. The verdict keeps only the "
        "leads that hold when position is allowed for.",
        system=systems[main.systems[most]],
        share=shares[most],
    )
    kept = main.withdrawing(
        main.default.beats & ~fair.default.beats, main.these_raters.beats & ~fair.these_raters.beats
    )
    return found, [kept, *groups[1:]], [caveat("position_effect", paragraph([sways, uneven]))]


def describe_length(table: RatingTable, votes: Votes, plain: dict[str, Any]) -> tuple[dict[str, Any], list[Caveat]]:
    """On the votes that give both lengths, and among those on the largest connected group."""
    name = "Log-odds per unit of (left − right) / (left + right) length, beside the strengths"
    measured = ~np.isnan(table.left_length + table.right_length)
    if not measured.any():
        effect = undefined(say("The votes do not give the outputs' lengths."), 0, name)
        return {"length_adjusted": {"effect": effect.as_json(), "verdict": None, "ranking": [], "differences": []}}, []
    table, votes = table.where(measured), votes.where(measured)
    group = rank(votes)[0]
    adjusted, effect = _effect(
        group, length_term(table.left_length, table.right_length)[np.isin(votes.left, group.systems)], name
    )
    found: dict[str, Any] = {"effect": effect.as_json(), "verdict": None, "ranking": [], "differences": []}
    caveats = []
    if adjusted:
        described = describe_ranking([group.adjusted(adjusted)], table.systems, Choices())
        found |= {part: described[part] for part in ("verdict", "ranking", "differences")}
        still = {tuple(row["systems"]) for row in found["differences"] if row["decided"]}
        compared = {frozenset(row["systems"]) for row in found["differences"]}
        claims = [row["systems"] for row in plain["differences"] if row["decided"]]
        lost = [pair for pair in claims if frozenset(pair) in compared and tuple(pair) not in still]
        if lost and effect.value is not None and _excludes(effect, 0):
            favoured = say("the longer output") if effect.value > 0 else say("the shorter output")
            message = say(
                "Raters favour {output}, and at equal length {leads} could not be claimed. Adjusted for length: "
                "{verdict}",
                output=favoured,
                leads=counted(len(lost), "lead"),
                verdict=found["verdict"],
            )
            caveats.append(caveat("length_effect", message))
    return {"length_adjusted": found}, caveats


def _effect(group: RankedGroup, term: Floats, name: str) -> tuple[Adjusted | None, Estimate]:
    try:
        adjusted = adjusted_for(group.votes, group.wins, group.fit, term)
    except NoFit as reason:
        return None, undefined(reason.args[0], len(term), name)
    return adjusted, adjusted.effect_with_error(group.votes).estimates(name)[0]


def _excludes(estimate: Estimate, value: float) -> bool:
    return estimate.low is not None and estimate.high is not None and not estimate.low <= value <= estimate.high
