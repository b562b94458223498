"""Win, tie and loss rates and preference cycles, as they stand in the results."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from analytics.results.criterion.caveats import Caveat, caveat
from analytics.stats.bradley_terry import gaps
from analytics.stats.head_to_head import HeadToHead, clear_wins, cycles
from analytics.stats.ranking import RankedGroup
from juryroom.core.wording import say

MOST_PAIRS = 5000
# Among more systems than this, chance alone nearly always makes a cycle of bare majorities.
FEW_SYSTEMS = 6


def without_contradicted(
    groups: Sequence[RankedGroup], met: HeadToHead, systems: Sequence[str]
) -> tuple[list[RankedGroup], list[Caveat]]:
    """No system is said to beat one that clearly wins their own meetings."""
    direct, kept, caveats = clear_wins(met, len(systems)), [], []
    for group in groups:
        lost = direct[np.ix_(group.systems, group.systems)].T
        for a, b in group.systems[np.argwhere(lost & (gaps(group.fit.strengths) > 0))[:3]]:
            caveats.append(
                caveat(
                    "reversed_head_to_head",
                    say(
                        "{system} is the stronger against the field, but {other_system} clearly wins when the two "
                        "meet. So neither is said to beat the other. To choose between just those two, go by their "
                        "win rates.",
                        system=systems[a],
                        other_system=systems[b],
                    ),
                )
            )
        kept.append(group.withdrawing(lost, lost))
    return kept, caveats


def describe_head_to_head(met: HeadToHead, systems: Sequence[str]) -> tuple[dict[str, Any], list[Caveat]]:
    caveats = []
    listed = np.sort(np.argsort(-met.win.n, kind="stable")[:MOST_PAIRS])
    rates = {
        name: getattr(met, name).of(listed).estimates(f"{name.capitalize()} rate") for name in ("win", "tie", "loss")
    }
    pairs = [
        {"systems": [systems[met.first[pair]], systems[met.second[pair]]]}
        | {name: estimates[place].as_json() for name, estimates in rates.items()}
        for place, pair in enumerate(listed)
    ]
    if left_out := len(met.first) - len(listed):
        message = say(
            "Win rates are listed for the {most_pairs:,} pairs with the most votes, and not for {left_out:,} more.",
            most_pairs=MOST_PAIRS,
            left_out=left_out,
        )
        caveats.append(caveat("pairs_cut", message))

    found = []
    for cycle in cycles(met, len(systems)):
        names = [systems[system] for system in cycle.systems]
        found.append({"systems": names, "decided": cycle.decided})
        if cycle.decided or len(np.union1d(met.first, met.second)) <= FEW_SYSTEMS:
            chain = say("{winner} beats {loser}", winner=names[0], loser=names[1])
            for name in [*names[2:], names[0]]:
                chain = say("{chain}, which beats {loser}", chain=chain, loser=name)
            weight = (
                say("No single order fits such votes, so go by the win rates.")
                if cycle.decided
                else say("That may be chance.")
            )
            caveats.append(
                caveat(
                    "preference_cycle",
                    say("Head to head, the votes form a cycle: {chain}. {weight}", chain=chain, weight=weight),
                )
            )
    return {"pairs": pairs, "cycles": found}, caveats
