"""Comparing the systems on any set of rows: all of them, a slice, or a variant."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from analytics.results.criterion.caveats import Caveat
from analytics.results.criterion.choices import Choices, Scale
from analytics.results.criterion.headline import ONE_RATER, Headline, deciding_part, leader_first
from analytics.results.criterion.pairwise import compare_by_votes, votes_of
from analytics.results.criterion.systems import compare_by_labels, scored, scores_of
from analytics.results.table import RatingTable
from analytics.stats import confidence
from analytics.stats import scores as stats
from analytics.stats.difference import net_wins
from analytics.stats.estimate import Estimate, undefined
from juryroom.core.wording import paragraph, say

HEADLINE = ("verdict", "ranking", "systems", "differences")
ESTIMATE: tuple[str, ...] = ("value", "low", "high", "n", "method", "no_interval")
MOST_LISTED = 20
ONE_RATERS_VIEW = say("It rests on one rater, who cannot speak for others.")


def compare(
    table: RatingTable, scale: Scale, choices: Choices, *, brief: bool = False
) -> tuple[dict[str, Any], list[Caveat]]:
    with (
        confidence.spending(choices.spent),
        confidence.comparing(criteria=choices.criteria_together, running=choices.running),
    ):
        return _compare(table, scale, choices, brief=brief)


def _compare(table: RatingTable, scale: Scale, choices: Choices, *, brief: bool) -> tuple[dict[str, Any], list[Caveat]]:
    def on(rows: RatingTable, *, brief: bool) -> tuple[dict[str, Any], list[Caveat]]:
        if rows.are_votes:
            return compare_by_votes(rows, choices, brief=brief)
        return compare_by_labels(rows, scale, choices.direction or 1)

    rows = replace(table, rater=np.zeros_like(table.rater)) if choices.fixed_panel else table
    results, caveats = on(rows, brief=brief)
    if results["differences"]:
        results |= Headline(table, scale, choices, results).described(brief=brief)
    if unscored := [caveat["message"] for caveat in caveats if caveat["code"] == "unscored"]:
        results["verdict"] = paragraph([results.get("verdict", ""), *unscored])
    if choices.fixed_panel and not brief:
        wider = on(table, brief=True)[0]
        if wider["differences"]:
            for_others = replace(choices, fixed_panel=False, pair=None)
            wider |= Headline(table, scale, for_others, wider).described(brief=True, quote_panel=False)
        results["for_raters_like_them"] = {part: wider[part] for part in HEADLINE if part in wider}
        caveats = [caveat for caveat in caveats if caveat["code"] != "one_rater"]
    if choices.pair and choices.direction:
        lead = _lead_in_votes(rows, results, choices) if rows.are_votes else _lead_in_scores(rows, scale, choices)
        if lead.value is not None and _rests_on_one_rater(results, choices):
            lead = replace(lead, low=None, high=None, no_interval=ONE_RATERS_VIEW)
        results["candidate_lead"] = lead.as_json()
    return results, caveats


def focus_of(results: dict[str, Any], choices: Choices) -> tuple[str, str] | None:
    """The two systems that a reader cares most about: those declared, or else the top two."""
    names = [entry["system"] for entry in results.get("ranking") or results.get("systems", [])]
    return choices.pair or ((names[0], names[1]) if names[1:] else None)


def in_brief(results: dict[str, Any], focus: tuple[str, str] | None, scale: Scale, choices: Choices) -> dict[str, Any]:
    """`ahead` is whichever of the two is shown to be the better."""
    entries, measure = (results["ranking"], "strength") if "ranking" in results else (results["systems"], "mean")
    row = _row_of(results, focus)
    difference, ahead, decided_by = None, None, None
    if row and focus:
        is_flipped, deciding = tuple(row["systems"]) != focus, deciding_part(row, scale)
        difference = {"systems": list(focus), **_oriented(row, is_flipped=is_flipped)}
        even = 0.5 if scale.level == "ordinal" else 0
        decided_by = _oriented(deciding | deciding["after_correction"], is_flipped=is_flipped, even=even)
        if deciding["decided"]:
            ahead = leader_first(row, scale, choices.direction)[0]
    return {
        "verdict": results.get("verdict"),
        "systems": [
            {"system": entry["system"], measure: entry[measure]} for entry in entries[:MOST_LISTED] if measure in entry
        ],
        "difference": difference,
        "ahead": ahead,
        **({"decided_by": decided_by} if choices.pair else {}),
        **({"one_raters_view": True} if _rests_on_one_rater(results, choices) else {}),
        **{name: results[name] for name in ("candidate_lead", "why") if name in results},
    }


def _rests_on_one_rater(results: dict[str, Any], choices: Choices) -> bool:
    """Whether the results are one rater's view, though they were meant to hold for others."""
    return results.get("holds_for") == ONE_RATER and not choices.fixed_panel


def _row_of(results: dict[str, Any], pair: tuple[str, str] | None) -> dict[str, Any] | None:
    return next((row for row in results["differences"] if pair and set(row["systems"]) == set(pair)), None)


def _oriented(estimate: dict[str, Any], *, is_flipped: bool, even: float = 0) -> dict[str, Any]:
    """Returns the bare estimate, from the other system's side if it `is_flipped`."""
    kept = {name: estimate[name] for name in ESTIMATE if name in estimate}
    if not is_flipped:
        return kept
    opposite = {"value": "value", "low": "high", "high": "low"}
    return kept | {end: None if kept[other] is None else 2 * even - kept[other] for end, other in opposite.items()}


def _lead_in_votes(table: RatingTable, results: dict[str, Any], choices: Choices) -> Estimate:
    """Returns the candidate's win rate less its loss rate, which is what a guardrail's margin is set in."""
    name, pair = "Candidate's win rate less its loss rate", choices.pair or ()
    codes = [table.systems.index(system) for system in pair if system in table.systems]
    votes = votes_of(table.where(np.isin(table.left, codes) & np.isin(table.right, codes)))[1]
    if not len(votes.score):
        return _never_compared(name)
    difference = net_wins((2 * votes.score - 1) * np.where(votes.left == codes[0], 1, -1), votes.clusters)
    if results.get("holds_for") != ONE_RATER and table.raters != [""] and not choices.fixed_panel:
        # Other raters judged other pairs, but one may have judged these two alone.
        difference = difference if votes.clusters.by_rater[0] else difference.resting_on(1)
    lead, row = difference.estimate(name), _row_of(results, choices.pair)
    if not row or len(results["ranking"]) > 2 or choices.drop_ties or row["low"] is None or lead.value is None:
        return lead
    # Between two systems it is their difference in strength in other units, so the two share one interval.
    gap = _oriented(row, is_flipped=tuple(row["systems"]) != pair)
    low, high = math.tanh(gap["low"] / 2), math.tanh(gap["high"] / 2)
    return replace(lead, low=min(low, lead.value), high=max(high, lead.value), no_interval=None)


def _lead_in_scores(table: RatingTable, scale: Scale, choices: Choices) -> Estimate:
    """Returns by how much the candidate's mean is the better, which is what a guardrail's margin is set in."""
    name, rows = "Candidate's lead in the mean", scored(table)
    if not choices.pair or not set(choices.pair) <= set(table.systems):
        return _never_compared(name)
    sides = [np.flatnonzero(rows.left == table.systems.index(system)) for system in choices.pair[:: choices.direction]]
    if not all(map(len, sides)):
        return _never_compared(name)
    compared = stats.compare(scores_of(table, scale), sides[0], sides[1], scale.limits)
    return compared.difference.estimate(f"{name}, {'paired by case' if compared.paired else 'unpaired'}")


def _never_compared(name: str) -> Estimate:
    return undefined(say("No answers compare the two."), 0, name)
