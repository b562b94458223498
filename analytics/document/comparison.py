"""Comparing the systems on any set of rows: all of them, a slice, or a variant."""

from dataclasses import replace
from typing import Any

import numpy as np

from analytics.document.caveats import Caveat
from analytics.document.choices import Choices, Scale
from analytics.document.pairwise import compare_by_votes, votes_of
from analytics.document.systems import compare_by_labels, scored, scores_of
from analytics.stats import confidence
from analytics.stats import scores as stats
from analytics.stats.estimate import Estimate, undefined
from analytics.table import RatingTable
from tenancy.wording import paragraph, say

HEADLINE = ("verdict", "ranking", "systems", "differences")
MOST_LISTED = 20


def compare(
    table: RatingTable, scale: Scale, choices: Choices, *, brief: bool = False
) -> tuple[dict[str, Any], list[Caveat]]:
    with confidence.spending(choices.spent):
        return _compare(table, scale, choices, brief=brief)


def _compare(table: RatingTable, scale: Scale, choices: Choices, *, brief: bool) -> tuple[dict[str, Any], list[Caveat]]:
    def on(rows: RatingTable, *, brief: bool) -> tuple[dict[str, Any], list[Caveat]]:
        results, caveats = (
            compare_by_votes(rows, choices, brief=brief)
            if rows.are_votes
            else compare_by_labels(rows, scale, choices.direction or 1)
        )
        if choices.direction < 0:
            results |= {
                name: paragraph([text, say("Lower is better.")])
                for name, text in results.items()
                if name.startswith("verdict")
            }
        return results, caveats

    rows = replace(table, rater=np.zeros_like(table.rater)) if choices.fixed_panel else table
    results, caveats = on(rows, brief=brief)
    if choices.fixed_panel and not brief:
        wider = on(table, brief=True)[0]
        results["for_raters_like_them"] = {part: wider[part] for part in HEADLINE if part in wider}
        caveats = [caveat for caveat in caveats if caveat["code"] != "one_rater"]
    if choices.pair and choices.direction:
        results["candidate_lead"] = _lead(rows, scale, choices.pair, choices.direction).as_json()
    return results, caveats


def focus_of(results: dict[str, Any], choices: Choices) -> tuple[str, str] | None:
    """The two systems that a reader cares most about: those declared, or else the top two."""
    names = [entry["system"] for entry in results.get("ranking") or results.get("systems", [])]
    return choices.pair or ((names[0], names[1]) if names[1:] else None)


def in_brief(results: dict[str, Any], focus: tuple[str, str] | None, scale: Scale, choices: Choices) -> dict[str, Any]:
    """`ahead` is whichever of the two is shown to be the better."""
    entries, measure = (results["ranking"], "strength") if "ranking" in results else (results["systems"], "mean")
    found = next((row for row in results["differences"] if focus and set(row["systems"]) == set(focus)), None)
    difference, ahead = None, None
    if found and focus:
        flipped = tuple(found["systems"]) != focus
        ends = (
            [found["value"], found["high"], found["low"]] if flipped else [found["value"], found["low"], found["high"]]
        )
        ends = [-end if flipped and end is not None else end for end in ends]
        kept = {name: found[name] for name in ("n", "method", "no_interval") if name in found}
        difference = {"systems": list(focus), **dict(zip(("value", "low", "high"), ends, strict=True)), **kept}
        decider, even = (found["by_order"], 0.5) if scale.level == "ordinal" else (found, 0)
        if decider["decided"]:
            ahead = found["systems"][(decider["value"] - even) * choices.direction < 0]
    return {
        "verdict": results.get("verdict"),
        "systems": [
            {"system": one["system"], measure: one[measure]} for one in entries[:MOST_LISTED] if measure in one
        ],
        "difference": difference,
        "ahead": ahead,
        **{name: results[name] for name in ["candidate_lead"] if name in results},
    }


def _lead(table: RatingTable, scale: Scale, pair: tuple[str, str], direction: int) -> Estimate:
    """By how much the candidate is the better, in the terms of a guardrail's margin."""
    name = "Candidate's win rate less its loss rate" if table.are_votes else "Candidate's lead in the mean"
    never = undefined(say("No answers compare the two."), 0, name)
    if not set(pair) <= set(table.systems):
        return never
    candidate, baseline = map(table.systems.index, pair)
    if table.are_votes:
        met = np.isin(table.left, (candidate, baseline)) & np.isin(table.right, (candidate, baseline))
        votes = votes_of(table.where(met))[1]
        net = (2 * votes.score - 1) * np.where(votes.left == candidate, 1, -1)
        return votes.clusters.means(net, (-1, 1)).estimates(name, never.undefined or "")[0]
    rows = scored(table)
    sides = [np.flatnonzero(rows.left == system) for system in (candidate, baseline)[::direction]]
    if not all(map(len, sides)):
        return never
    found = stats.compare(scores_of(rows, scale), sides[0], sides[1], scale.limits[1] - scale.limits[0])
    return found.difference.estimates(f"{name}, {'paired by case' if found.paired else 'unpaired'}")[0]
