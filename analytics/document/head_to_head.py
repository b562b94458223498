"""Win, tie and loss rates and preference cycles, as they stand in the results."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from analytics.document.caveats import Caveat, caveat
from analytics.stats.head_to_head import cycles, head_to_head
from analytics.stats.votes import Votes

MOST_PAIRS = 5000
# Among more systems than this, chance alone nearly always makes a cycle of bare majorities.
FEW_SYSTEMS = 6


def describe_head_to_head(votes: Votes, systems: Sequence[str]) -> tuple[dict[str, Any], list[Caveat]]:
    if not len(votes.score):
        return {"pairs": [], "cycles": []}, []
    met, caveats = head_to_head(votes), []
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
        message = (
            f"Win rates are listed for the {MOST_PAIRS:,} pairs with the most votes, and not for {left_out:,} more."
        )
        caveats.append(caveat("pairs_cut", message))

    found = []
    for cycle in cycles(met):
        names = [systems[system] for system in cycle.systems]
        found.append({"systems": names, "decided": cycle.decided})
        if cycle.decided or len(np.union1d(met.first, met.second)) <= FEW_SYSTEMS:
            chain = f"{names[0]} beats {', which beats '.join([*names[1:], names[0]])}"
            weight = (
                "No single order fits such votes, so go by the win rates." if cycle.decided else "That may be chance."
            )
            caveats.append(caveat("preference_cycle", f"Head to head, the votes form a cycle: {chain}. {weight}"))
    return {"pairs": pairs, "cycles": found}, caveats
