from collections.abc import Iterator
from typing import TypedDict

from analytics.stats.means import FEW_CASES, Clusters
from juryroom.core.wording import say

FEW_RATERS = 5


class Caveat(TypedDict):
    """Something that could change what a reader makes of the numbers."""

    code: str
    message: str


def caveat(code: str, message: str) -> Caveat:
    return {"code": code, "message": message}


def sample_caveats(clusters: Clusters) -> Iterator[Caveat]:
    if not clusters.by_rater[0]:
        yield caveat(
            "one_rater",
            say(
                "One rater gave all or nearly all of the answers, or they name no rater. The intervals and the "
                "verdict allow for other cases, but not for other raters."
            ),
        )
    elif round(raters := clusters.effective[1][0]) < FEW_RATERS:
        yield caveat(
            "few_raters",
            say(
                "The answers amount to {raters:.2g} raters with equal shares, so claims about raters like them are "
                "wide. More raters will narrow them more than more answers would.",
                raters=raters,
            ),
        )
    if round(clusters.effective[0][0]) < FEW_CASES:
        yield caveat(
            "few_cases",
            say(
                "The answers amount to fewer than {few_cases} independent, equal cases, which says little about "
                "others.",
                few_cases=FEW_CASES,
            ),
        )
