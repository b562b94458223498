"""Votes as arrays of codes. Live judgments and imported ratings become the same table."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from analytics.stats.estimate import Codes, Floats
from studies.questions import pairwise

# criterion, case, rater (empty if unknown), left, right, winner, seconds
VoteRow = tuple[str, str, str, str, str, str, float | None]
WINNERS = list(pairwise.WINNERS.values())


@dataclass(frozen=True)
class VoteTable:
    """Codes follow the sorted names, and rows are sorted, so nothing depends on the order in which votes came."""

    criteria: list[str]
    raters: list[str]
    systems: list[str]
    criterion: Codes
    case: Codes
    rater: Codes
    left: Codes
    right: Codes
    winner: Codes  # Indexes WINNERS.
    seconds: Floats  # NaN if unknown.


def vote_table(rows: Iterable[VoteRow]) -> VoteTable:
    criteria, cases, raters, systems = names = [dict[str, int]() for _ in range(4)]
    winners = {winner: code for code, winner in enumerate(WINNERS)}
    codes, seconds = array("q"), array("d")
    for criterion, case, rater, left, right, winner, taken in rows:
        codes.extend(
            (
                criteria.setdefault(criterion, len(criteria)),
                cases.setdefault(case, len(cases)),
                raters.setdefault(rater, len(raters)),
                systems.setdefault(left, len(systems)),
                systems.setdefault(right, len(systems)),
                winners[winner],
            )
        )
        seconds.append(np.nan if taken is None else taken)
    columns = np.array(codes, dtype=np.int64).reshape(-1, 6).T.copy()
    for index, seen in enumerate([*names, systems]):
        place = {name: rank for rank, name in enumerate(sorted(seen))}
        columns[index] = np.array([place[name] for name in seen], dtype=np.int64)[columns[index]]
    order = np.lexsort(columns[::-1])
    arrays = dict(zip(("criterion", "case", "rater", "left", "right", "winner"), columns[:, order], strict=True))
    return VoteTable(sorted(criteria), sorted(raters), sorted(systems), seconds=np.array(seconds)[order], **arrays)
