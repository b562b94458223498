"""One criterion's ranking, as it stands in the results."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from analytics.results.criterion.caveats import Caveat, caveat, sample_caveats
from analytics.results.criterion.choices import Choices
from analytics.results.criterion.verdict import verdict
from analytics.stats import confidence
from analytics.stats.bootstrap import resampled_strengths
from analytics.stats.clustered import Margins
from analytics.stats.estimate import Codes, Estimate, Floats, with_margins
from analytics.stats.means import TOO_FEW, clustering_name
from analytics.stats.ranking import RankedGroup, rank_ranges
from juryroom.core.wording import listed, paragraph, say

ALL_PAIRS_UP_TO = 100
NEIGHBOURS = 10


def describe_ranking(groups: Sequence[RankedGroup], systems: Sequence[str], choices: Choices) -> dict[str, Any]:
    ranking: list[dict[str, Any]] = []
    differences: list[dict[str, Any]] = []
    verdicts, panel_verdicts = [], []
    for number, group in enumerate(groups, start=1):
        names, order, ranks = [systems[code] for code in group.systems], group.order, rank_ranges(group.default.beats)
        reach = len(order) if len(order) <= ALL_PAIRS_UP_TO else NEIGHBOURS
        pairs = [(a, b) for at, a in enumerate(order.tolist()) for b in order[at + 1 :][:reach].tolist()]
        entries: list[dict[str, Any]] = [
            _entry(group, names, system) | {"rank": ranks[system].tolist(), "group": number} for system in order
        ]
        gaps = [_difference(group, names, a, b) for a, b in pairs]
        if choices.bootstrap:
            draws = resampled_strengths(
                group.votes, choices.bootstrap, choices.seed, partial(choices.progress, "Resampling")
            )
            for entry, system in zip(entries, order, strict=True):
                entry["strength_by_bootstrap"] = _percentiles(entry["strength"], draws[:, system], choices)
            for gap, (a, b) in zip(gaps, pairs, strict=True):
                gap["by_bootstrap"] = _percentiles(gap, draws[:, a] - draws[:, b], choices)
        ranking, differences = ranking + entries, differences + gaps
        best_first = [names[system] for system in order]
        verdicts.append(verdict(best_first, group.default.beats[np.ix_(order, order)]))
        panel_verdicts.append(verdict(best_first, group.these_raters.beats[np.ix_(order, order)]))
    return {
        "verdict": _joined(verdicts),
        "verdict_for_these_raters": _joined(panel_verdicts),
        "ranking": ranking,
        "differences": differences,
    }


def ranking_caveats(groups: Sequence[RankedGroup], systems: Sequence[str]) -> Iterator[Caveat]:
    if len(groups) > 1:
        yield caveat(
            "disconnected",
            say("No comparison links the {count} groups, so each is ranked by itself.", count=len(groups)),
        )
    for group in groups:
        if group.fit.penalized:
            yield caveat(
                "no_finite_fit",
                say(
                    "{sweeps}, so no finite Bradley-Terry fit exists. The strengths use a weak penalty, an added tie. "
                    "It sets the size of those gaps, and the order of systems that did not meet.",
                    sweeps=_sweeps(group, systems),
                ),
            )
        # In a later group, one rater or few cases would escape the caveats about the first.
        slight = group is not groups[0] and any(sample_caveats(group.votes.clusters))
        if thin := _some(systems, group.systems[group.default.thin | slight]):
            yield caveat(
                "thin_systems",
                say(
                    "Few raters or few cases stand behind {thin}, so those intervals are wide, missing, or for those "
                    "raters only. Spread more votes over them.",
                    thin=thin,
                ),
            )
        if lopsided := _some(systems, group.systems[group.votes.footing.lopsided]):
            message = say(
                "A few cases hold most of the votes on {lopsided}, so those intervals may be too narrow.",
                lopsided=lopsided,
            )
            yield caveat("lopsided_cases", message)
        if not group.fit.converged:
            yield caveat("not_converged", say("The fit reached its iteration limit, so the strengths are approximate."))
        if len(group.systems) > ALL_PAIRS_UP_TO:
            yield caveat(
                "differences_cut",
                say("Each system's differences are listed for the next {neighbours} below it.", neighbours=NEIGHBOURS),
            )
    if groups:
        yield from sample_caveats(groups[0].votes.clusters)


def _joined(verdicts: list[str]) -> str:
    if len(verdicts) > 1:
        return paragraph(
            [say("The systems fall into {count} groups that never met.", count=len(verdicts)), *verdicts[:3]]
        )
    return verdicts[0] if verdicts else say("No vote has compared two systems yet.")


def _method(group: RankedGroup, margins: Margins) -> str:
    fit = "Bradley-Terry with a one-tie penalty" if group.fit.penalized else "Bradley-Terry"
    return f"{fit}; {confidence.percent()} interval {clustering_name(margins.by_rater)}{confidence.comparison_note()}"


def _percentiles(default: dict[str, Any], draws: Floats, choices: Choices) -> dict[str, Any]:
    resamples = f"{len(draws):,} cluster resamples, seed {choices.seed}"
    method = f"Bradley-Terry; {confidence.percent()} percentile interval from {resamples}"
    if default["low"] is None or 2 * len(draws) < choices.bootstrap or np.ptp(draws) < 1e-9:
        reason = say("The resamples do not vary, or too few of them connect all the systems.")
        return Estimate(default["value"], None, None, default["n"], method, no_interval=reason).as_json()
    low, high = np.quantile(draws, [confidence.alpha() / 2, 1 - confidence.alpha() / 2]).tolist()
    return Estimate(default["value"], low, high, default["n"], method).as_json()


def _entry(group: RankedGroup, names: Sequence[str], system: int) -> dict[str, Any]:
    strength, votes = group.fit.strengths[system], round(group.games[system].sum())

    def estimate(margins: Margins) -> Estimate:
        below, above = margins.strengths[system]
        with confidence.for_one_criterion():
            return with_margins(strength, below, above, votes, _method(group, margins), otherwise=TOO_FEW)

    return {
        "system": names[system],
        "strength": estimate(group.default).as_json(),
        "strength_for_these_raters": estimate(group.these_raters).as_json(),
        "rating": float(1500 + 400 * strength / math.log(10)),
    }


def _difference(group: RankedGroup, names: Sequence[str], a: int, b: int) -> dict[str, Any]:
    gap, votes = group.fit.strengths[a] - group.fit.strengths[b], round(group.games[a, b])

    def estimate(reach: Floats, margins: Margins) -> Estimate:
        return with_margins(gap, reach[a, b], reach[b, a], votes, _method(group, margins), otherwise=TOO_FEW)

    default, panel = group.default, group.these_raters
    corrected = estimate(default.corrected, default)
    difference = {
        "systems": [names[a], names[b]],
        **estimate(default.differences, default).as_json(),
        "after_correction": {"low": corrected.low, "high": corrected.high},
        "for_these_raters": estimate(panel.differences, panel).as_json(),
        "decided": bool(default.beats[a, b]),
        "decided_for_these_raters": bool(panel.beats[a, b]),
    }
    if group.reversible is not None and group.reversible[a, b]:
        difference["withheld"] = "missing_answers"
    return difference


def _some(systems: Sequence[str], codes: Codes) -> str:
    return listed(
        [systems[code] for code in codes[:5]] + [say("{count} more", count=len(codes) - 5)] * (len(codes) > 5)
    )


def _sweeps(group: RankedGroup, systems: Sequence[str]) -> str:
    undefeated, winless = (_some(systems, group.systems[group.wins.sum(axis=axis) == 0]) for axis in (0, 1))
    won, lost = say("{systems} won every vote", systems=undefeated), say("{systems} lost every vote", systems=winless)
    if undefeated and winless:
        return say("{first}, and {second}", first=won, second=lost)
    return won if undefeated else lost if winless else say("Some systems won every vote against the rest")
