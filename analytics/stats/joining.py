"""How a leaderboard shares its chance of a false finding among systems that keep joining."""

from collections import Counter
from collections.abc import Mapping


def pair_shares(joined: Mapping[str, int]) -> dict[str, float]:
    """Returns, for each system, the share of that chance for its comparison with any that joined no later.

    `joined` says when each did. A board that grows from m to n systems spends 1/m − 1/n, evenly over its new pairs,
    so that the shares never add up to 1. They only fall, so a pair's share is the smaller of its two systems'.
    """
    share_at, systems = {}, 0
    for moment, count in sorted(Counter(joined.values()).items()):
        before, systems = max(systems, 1), systems + count
        share_at[moment] = 2 / (before * systems * (before + systems - 1))
    return {system: min(share_at[moment], 1) for system, moment in joined.items()}
