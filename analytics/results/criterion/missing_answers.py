"""Counts the answers that each system lacks, and words the caveats about them."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from analytics.results.types.base import Caveat
from analytics.stats.estimate import Codes
from juryroom.core.messages import Message, listed

MOST_NAMED = 10


def missing_by_system(systems: Sequence[str], codes: Codes) -> dict[str, int]:
    """`codes` has a system's code for each answer that it lacks."""
    return dict(zip(systems, np.bincount(codes, minlength=len(systems)).tolist(), strict=True))


def missing_caveats(missing: Mapping[str, int]) -> Iterator[Caveat]:
    named = {system: count for system, count in missing.items() if system}
    if len(named) > 1 and any(named.values()):
        most_first = sorted(named, key=lambda system: -named[system])[:MOST_NAMED]
        counts = [Message("{count:,} for {system}", count=named[system], system=system) for system in most_first]
        message = Message("The answers that are missing are {counts}.", counts=listed(counts))
        yield Caveat(code="missing_by_system", message=message)


def unscored_caveats(missing: Mapping[str, int], scored: Collection[str]) -> Iterator[Caveat]:
    if unscored := [system for system, count in missing.items() if system and count and system not in scored]:
        names = listed(unscored[:MOST_NAMED])
        message = Message("Every answer about {systems} is missing, so there is no rank.", systems=names)
        yield Caveat(code="unscored", message=message)
