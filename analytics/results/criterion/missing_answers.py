"""Which systems lack answers, and the sentence for a lead that those answers could reverse."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from analytics.results.criterion.caveats import Caveat, caveat
from analytics.stats.estimate import Codes
from juryroom.core.wording import counted, listed, say

MOST_NAMED = 10


def missing_by_system(systems: Sequence[str], codes: Codes) -> dict[str, int]:
    """`codes` has a system's code for each answer that it lacks."""
    return dict(zip(systems, np.bincount(codes, minlength=len(systems)).tolist(), strict=True))


def missing_caveats(missing: Mapping[str, int]) -> Iterator[Caveat]:
    named = {system: count for system, count in missing.items() if system}
    if len(named) > 1 and any(named.values()):
        most_first = sorted(named, key=lambda system: -named[system])[:MOST_NAMED]
        counts = listed([say("{count:,} for {system}", count=named[system], system=system) for system in most_first])
        yield caveat("missing_by_system", say("The answers that are missing are {counts}.", counts=counts))


def unscored_caveats(missing: Mapping[str, int], scored: Collection[str]) -> Iterator[Caveat]:
    if scored and (
        unscored := [system for system, count in missing.items() if system and count and system not in scored]
    ):
        message = say(
            "Every answer about {systems} is missing, so there is no rank.", systems=listed(unscored[:MOST_NAMED])
        )
        yield caveat("unscored", message)


def could_be_reversed(leader: str, other: str, missing: Mapping[str, int]) -> str:
    return say(
        "Missing answers could reverse the lead of {leader} over {other}: {leader} lacks {answers}, and {other} lacks "
        "{count:,}.",
        leader=leader,
        other=other,
        answers=counted(missing[leader], "answer"),
        count=missing[other],
    )
