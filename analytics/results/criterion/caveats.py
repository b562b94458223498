"""The caveats for answers that come from few raters or few cases."""

from collections.abc import Iterator

from analytics.results.types.base import Caveat
from analytics.stats.means import FEW_CASES, Clusters
from juryroom.core.messages import Message

FEW_RATERS = 5


def sample_caveats(clusters: Clusters) -> Iterator[Caveat]:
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
