"""One criterion's ranking, as it stands in the results."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from analytics.document.caveats import Caveat, caveat
from analytics.document.verdict import verdict
from analytics.stats.estimate import with_margin
from analytics.stats.ranking import Margins, RankedGroup
from studies.wording import listed

ALL_PAIRS_UP_TO = 100
NEIGHBOURS = 10
FEW_CASES = 10
FEW_RATERS = 5
NO_INTERVAL = "It rests on too few cases."


def describe_ranking(groups: Sequence[RankedGroup], systems: Sequence[str]) -> dict[str, Any]:
    ranking, differences, verdicts, panel_verdicts = [], [], [], []
    for number, group in enumerate(groups, start=1):
        names, order = [systems[code] for code in group.systems], group.order
        ranking += [_entry(group, names, system) | {"group": number} for system in order]
        reach = len(order) if len(order) <= ALL_PAIRS_UP_TO else NEIGHBOURS
        differences += [_difference(group, names, a, b) for at, a in enumerate(order) for b in order[at + 1 :][:reach]]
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
        yield caveat("disconnected", f"No comparison links the {len(groups)} groups, so each is ranked by itself.")
    for group in groups:
        if group.fit.penalized:
            yield caveat(
                "no_finite_fit",
                f"{_sweeps(group, systems)}, so no finite Bradley-Terry fit exists. The strengths use a weak penalty, "
                "an added tie. It sets the size of those gaps, and not the order.",
            )
        if not group.fit.converged:
            yield caveat("not_converged", "The fit reached its iteration limit, so the strengths are approximate.")
        if len(group.systems) > ALL_PAIRS_UP_TO:
            yield caveat("differences_cut", f"Each system's differences are listed for the next {NEIGHBOURS} below it.")
    if not groups:
        return
    main = groups[0]
    if not main.default.by_rater:
        yield caveat(
            "one_rater",
            "One rater gave all or nearly all of the votes, or the votes name no rater. The intervals and the verdict "
            "allow for other cases, but not for other raters.",
        )
    elif round(main.raters) < FEW_RATERS:
        yield caveat(
            "few_raters",
            f"The votes amount to {main.raters:.2g} raters with equal shares, so claims about raters like them are "
            "wide. More raters will narrow them more than more votes would.",
        )
    if round(main.cases) < FEW_CASES:
        yield caveat("few_cases", f"The votes amount to fewer than {FEW_CASES} cases, which says little about others.")


def _joined(verdicts: list[str]) -> str:
    if len(verdicts) > 1:
        return f"The systems fall into {len(verdicts)} groups that never met. {' '.join(verdicts[:3])}"
    return verdicts[0] if verdicts else "No vote has compared two systems yet."


def _method(group: RankedGroup, margins: Margins) -> str:
    fit = "Bradley-Terry with a one-tie penalty" if group.fit.penalized else "Bradley-Terry"
    if margins.by_rater:
        return f"{fit}; 95% interval for raters like them, clustered by case and by rater"
    return f"{fit}; 95% interval for these raters, clustered by case"


def _entry(group: RankedGroup, names: Sequence[str], system: int) -> dict[str, Any]:
    strength, votes = group.fit.strengths[system], round(group.wins[system].sum() + group.wins[:, system].sum())
    default, these_raters = (
        with_margin(strength, margins.strengths[system], votes, _method(group, margins), otherwise=NO_INTERVAL)
        for margins in (group.default, group.these_raters)
    )
    return {
        "system": names[system],
        "strength": default.as_json(),
        "strength_for_these_raters": these_raters.as_json(),
        "rating": float(1500 + 400 * strength / math.log(10)),
        "rank": group.rank_ranges[system].tolist(),
    }


def _difference(group: RankedGroup, names: Sequence[str], a: int, b: int) -> dict[str, Any]:
    gap, votes = group.fit.strengths[a] - group.fit.strengths[b], round(group.wins[a, b] + group.wins[b, a])
    default, these_raters = (
        with_margin(gap, margins.differences[a, b], votes, _method(group, margins), otherwise=NO_INTERVAL)
        for margins in (group.default, group.these_raters)
    )
    return {
        "systems": [names[a], names[b]],
        **default.as_json(),
        "for_these_raters": these_raters.as_json(),
        "decided": bool(group.default.beats[a, b]),
    }


def _sweeps(group: RankedGroup, systems: Sequence[str]) -> str:
    def named(chosen: Any) -> str:
        codes = group.systems[chosen]
        return listed([systems[code] for code in codes[:5]] + ["others"] * (len(codes) > 5))

    undefeated, winless = named(group.wins.sum(axis=0) == 0), named(group.wins.sum(axis=1) == 0)
    parts = [f"{undefeated} won every vote"] * bool(undefeated) + [f"{winless} lost every vote"] * bool(winless)
    return ", and ".join(parts) or "Some systems won every vote against the rest"
