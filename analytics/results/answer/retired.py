"""A ranking without its retired systems. Their votes stay in the fit, so no strength or interval changes."""

from collections.abc import Collection, Sequence
from itertools import groupby

import numpy as np

from analytics.results.types.comparison import Difference, RankedSystem, VoteComparison
from analytics.results.types.criterion import VoteResults
from analytics.results.types.document import LiveResults, RatingResults
from analytics.stats.ranking import rank_ranges, tiers


def ranking_without(comparison: VoteComparison, retired: Collection[str]) -> list[RankedSystem]:
    """Returns the other systems, with their ranks and tiers among themselves."""
    if not retired:
        return comparison.ranking
    kept = [entry for entry in comparison.ranking if entry.system not in retired]
    ranking = []
    for number, (_, members) in enumerate(groupby(kept, lambda entry: entry.group), start=1):
        ranking += _ranked_again(list(members), comparison.differences, number)
    return ranking


def without_retired(results: RatingResults) -> RatingResults:
    """Returns a leaderboard's results as its first screen tells them. Any other results come back as they are."""
    if not (isinstance(results, LiveResults) and results.board and (retired := set(results.board.named("retired")))):
        return results
    criteria = dict(results.criteria)
    for key, criterion in results.criteria.items():
        if isinstance(criterion, VoteResults):
            changes = {
                "ranking": ranking_without(criterion, retired),
                "differences": [row for row in criterion.differences if retired.isdisjoint(row.systems)],
                "cycles": [cycle for cycle in criterion.cycles if retired.isdisjoint(cycle.systems)],
                # These two speak of the whole field, or as if the systems that are left had met no others.
                "robustness": None,
                "pairs": [],
            }
            criteria[key] = criterion.model_copy(update=changes)
    return results.model_copy(update={"criteria": criteria})


def _ranked_again(entries: list[RankedSystem], differences: Sequence[Difference], group: int) -> list[RankedSystem]:
    place = {entry.system: index for index, entry in enumerate(entries)}
    beats = np.zeros((len(entries), len(entries)), dtype=bool)
    for difference in differences:
        leader, other = difference.systems
        if difference.decided and leader in place and other in place:
            beats[place[leader], place[other]] = True
    standings = zip(entries, rank_ranges(beats).tolist(), tiers(beats).tolist(), strict=True)
    return [entry.replace(rank=rank, tier=tier, group=group) for entry, rank, tier in standings]
