"""Picks the items that tell most about the candidate or the leader, and the slice on which it does worst."""

import math
from collections.abc import Callable

import numpy as np

from analytics.results.criterion.options import Options, Scale
from analytics.results.criterion.pairwise import read_votes
from analytics.results.criterion.systems import scored_rows
from analytics.results.table import RatingTable
from analytics.results.types.base import Estimate
from analytics.results.types.comparison import Comparison, Cut, SliceCut, SystemMean
from analytics.results.types.highlights import TellingItem, TellingItems, WeakestSlice
from analytics.stats.arrays import Codes, Floats, per_group, renumber, sum_by

MOST_TELLING = 8  # A page shows fewer, and prefers those with reasons.
# Each item's lead is shrunk as if it had this many neutral answers more, so that five votes tell more than one.
NEUTRAL_ANSWERS = 2
FEWEST_CASES = 5  # In a slice that can be called the weakest.


def telling_items(table: RatingTable, scale: Scale, options: Options, comparison: Comparison) -> TellingItems | None:
    """Returns the clearest wins and losses or, for scores, the best and worst outputs. No case comes twice."""
    system = options.pair[0] if options.pair else next(iter(comparison.best_first), None)
    if system not in comparison.best_first or not options.direction or table.cases[:1] == [""]:
        return None
    if table.are_votes:
        return _by_votes(table, system, [options.pair[1]] if options.pair else comparison.best_first[1:])
    return None if scale.values is None else _by_scores(table, system, scale.values, options.direction)


def _by_votes(table: RatingTable, system: str, rivals: list[str]) -> TellingItems:
    """Among equally clear items, those against the stronger of `rivals` come first."""
    code, place = table.systems.index(system), {name: place for place, name in enumerate(rivals)}
    place_of = np.array([place.get(name, -1) for name in table.systems])
    is_left = table.left == code
    rows, votes = read_votes(
        table.where((is_left | (table.right == code)) & (place_of[np.where(is_left, table.right, table.left)] >= 0))
    )
    rival = place_of[np.where(rows.left == code, rows.right, rows.left)]
    score, item = np.where(rows.left == code, votes.score, 1 - votes.score), renumber(rival, rows.case)
    case, rival = per_group(item, rows.case), per_group(item, rival)
    tallies = np.array([np.bincount(item, score == outcome) for outcome in (1, 0.5, 0)], dtype=np.int64).T

    def describe(index: int) -> TellingItem:
        tally, systems = tallies[index].tolist(), [system, rivals[rival[index]]]
        return TellingItem(case=table.cases[case[index]], systems=systems, answers=sum(tally), votes=tally)

    return _extremes((tallies[:, 0] - tallies[:, 2]) / (tallies.sum(axis=1) + NEUTRAL_ANSWERS), case, describe)


def _by_scores(table: RatingTable, system: str, values: Floats, direction: int) -> TellingItems:
    rows = scored_rows(table.where(table.left == table.systems.index(system)))
    item = renumber(rows.case)
    case, answers = per_group(item, rows.case), np.bincount(item)
    means = sum_by(item, values[rows.label_codes]) / answers

    def describe(index: int) -> TellingItem:
        mean = round(means[index], 9)
        return TellingItem(case=table.cases[case[index]], systems=[system], answers=answers[index], mean=mean)

    return _extremes(direction * (means - means.mean()) * answers / (answers + NEUTRAL_ANSWERS), case, describe)


def _extremes(lead: Floats, case: Codes, describe: Callable[[int], TellingItem]) -> TellingItems:
    """Lists the items furthest above 0, and furthest below."""
    taken = set[int]()

    def furthest(lead: Floats) -> list[TellingItem]:
        items: list[TellingItem] = []
        for index in np.argsort(-lead, kind="stable")[: np.count_nonzero(lead > 0)]:
            if case[index] not in taken:
                taken.add(case[index])
                items.append(describe(index))
            if len(items) == MOST_TELLING:
                break
        return items

    worst = furthest(-lead.round(9))  # A leader's losses are the scarcer, so they choose first.
    return TellingItems(best=furthest(lead.round(9)), worst=worst)


def weakest_slice(slices: list[SliceCut], reported: Cut, *, are_votes: bool, direction: int) -> WeakestSlice | None:
    """Returns the slice with the worst estimate, among those that are large enough to have an interval."""
    systems = reported.difference.systems if reported.difference else [row.system for row in reported.systems]
    if not direction or not (reported.difference or len(systems) == 1):
        return None

    def estimate_of(cut: Cut) -> Estimate | None:
        if len(systems) == 1:
            return next((row.mean for row in cut.systems if isinstance(row, SystemMean)), None)
        if cut.difference is None:
            return None
        return _as_net_wins(cut.difference.bare()) if are_votes else cut.difference.bare()

    usable = [
        (cut, estimate)
        for cut in slices
        if cut.counts.cases >= FEWEST_CASES and (estimate := estimate_of(cut)) and estimate.low is not None
    ]
    if len(usable) < 2:
        return None
    cut, estimate = min(usable, key=lambda entry: round(direction * (entry[1].value or 0), 9))
    overall = estimate_of(reported)
    return WeakestSlice(
        field=cut.field,
        value=cut.value,
        counts=cut.counts,
        of_slices=len(usable),
        systems=systems,
        measure="net_wins" if are_votes else "difference" if reported.difference else "mean",
        estimate=estimate,
        overall=overall.value if overall else None,
        ahead=None if cut.one_raters_view else cut.ahead,
    )


def _as_net_wins(gap: Estimate) -> Estimate:
    """Turns a difference in strength into the win rate less the loss rate that it stands for."""
    ends = {end: getattr(gap, end) for end in ("value", "low", "high")}
    return gap.replace(**{end: math.tanh(value / 2) for end, value in ends.items() if value is not None})
