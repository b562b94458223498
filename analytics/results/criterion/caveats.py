"""The caveats on what a comparison rests on: few raters, few cases or missing answers."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from analytics.results.types.base import Caveat
from analytics.stats.arrays import Codes
from analytics.stats.means import FEW_CASES, Clusters
from juryroom.core.messages import Message, listed

FEW_RATERS = 5
MOST_NAMED = 10


def sample_caveats(clusters: Clusters) -> Iterator[Caveat]:
    """Points out that the answers come from one rater, few raters or few cases."""
    cases, raters = clusters.overall
    if not clusters.by_rater[0]:
        message = Message(
            "One rater gave all or nearly all of the answers, or they name no rater. The intervals and the verdict "
            "allow for other cases, but not for other raters."
        )
        yield Caveat(code="one_rater", message=message)
    elif round(raters) < FEW_RATERS:
        message = Message(
            "The answers amount to {raters:.2g} raters with equal shares, so claims about raters like them are wide. "
            "More raters will narrow them more than more answers would.",
            raters=raters,
        )
        yield Caveat(code="few_raters", message=message)
    if round(cases) < FEW_CASES:
        message = Message(
            "The answers amount to fewer than {few_cases} independent, equal cases, which says little about others.",
            few_cases=FEW_CASES,
        )
        yield Caveat(code="few_cases", message=message)


def missing_by_system(systems: Sequence[str], codes: Codes) -> dict[str, int]:
    """Counts the answers that each system lacks. `codes` has a system's code for each of them."""
    return dict(zip(systems, np.bincount(codes, minlength=len(systems)).tolist(), strict=True))


def missing_caveats(missing: Mapping[str, int]) -> Iterator[Caveat]:
    named = {system: count for system, count in missing.items() if system}
    if len(named) > 1 and any(named.values()):
        most_first = sorted(named, key=lambda system: -named[system])[:MOST_NAMED]
        counts = [Message("{count:,} for {system}", count=named[system], system=system) for system in most_first]
        message = Message("The answers that are missing are {counts}.", counts=listed(counts))
        yield Caveat(code="missing_by_system", message=message)


def unscored_caveats(missing: Mapping[str, int], scored: Collection[str]) -> Iterator[Caveat]:
    """Names the systems that have only missing answers."""
    if unscored := [system for system, count in missing.items() if system and count and system not in scored]:
        names = listed(unscored[:MOST_NAMED])
        message = Message("Every answer about {systems} is missing, so there is no rank.", systems=names)
        yield Caveat(code="unscored", message=message)
