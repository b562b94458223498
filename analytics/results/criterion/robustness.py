"""Searches for the fewest raters, and the fewest cases, whose removal changes the verdict."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from analytics.results.criterion.comparison import compare
from analytics.results.criterion.options import Options, Scale
from analytics.results.criterion.pairwise import winner_codes
from analytics.results.criterion.standing import Standing
from analytics.results.table import RatingTable
from analytics.results.types.comparison import Comparison
from analytics.results.types.robustness import Robustness
from analytics.stats.arrays import Codes, Floats, count_distinct, renumber, sum_by
from analytics.stats.influence import Crossing, Dimension, Forecast
from juryroom.core.messages import Message, plural

MOST_REFITS = 4  # For the raters, and again for the cases.
# Refits are dear, so a search ends once its number is within this share of the least that seems possible.
CLOSE_ENOUGH = 0.3
FEW_LEFT = 4  # So few are judged by rules for small samples, which a forecast does not know.
AIM_ABOVE = 1.06  # A large forecast tends to fall a little short.


@dataclass(frozen=True)
class Removal:
    """Raters or cases without which the verdict was seen to change."""

    names: list[str]
    outcome: Message


def describe_robustness(
    table: RatingTable, scale: Scale, options: Options, comparison: Comparison
) -> Robustness | None:
    """Returns how fragile the verdict is, or None if it compares no two systems. It names no rater and no case."""
    if not (comparison.differences and options.direction):
        return None
    standing = Standing(table, scale, options, comparison)
    raters, cases = find_removals(standing)
    of_raters, of_cases = count_distinct(table.rater[table.is_named("rater")]), count_distinct(table.case)
    return Robustness(
        about=standing.about,
        decided=standing.is_decided,
        raters=len(raters.names) if raters else None,
        cases=len(cases.names) if cases else None,
        of_raters=of_raters,
        of_cases=of_cases,
        without_raters=raters.outcome if raters else None,
        without_cases=cases.outcome if cases else None,
        summary=_summarize(raters, cases, of_raters, of_cases),
    )


def find_removals(standing: Standing) -> tuple[Removal | None, Removal | None]:
    """Returns the smallest set of raters that was found, and the smallest set of cases."""
    options, crossings = standing.options, list(standing.crossings())
    by_rater, by_case = _tie_breaks(standing.table)
    with options.comparing():
        return _search(standing, crossings, "rater", by_rater), _search(standing, crossings, "case", by_case)


def _search(standing: Standing, crossings: list[Crossing], dimension: Dimension, tie_breaks: Floats) -> Removal | None:
    table, reported = standing.table, standing.outcome(standing.reported)
    forecasts = [forecast for crossing in crossings if (forecast := crossing.forecast(dimension, tie_breaks))]
    if not forecasts:
        return None
    forecast = min(forecasts, key=lambda forecast: forecast.likely)
    names, order = (table.raters if dimension == "rater" else table.cases), forecast.order
    if dimension == "rater" and not names[0]:  # Answers with no name may be anyone's.
        order = order[order != 0]

    def removal_of(count: int) -> Removal | None:
        rows = _without(table, dimension, order[:count], standing.options)
        outcome = standing.outcome(compare(rows, standing.scale, replace(standing.options, verdict_only=True)))
        return None if outcome == reported else Removal([names[code] for code in order[:count].tolist()], outcome)

    return _narrow_down(removal_of, forecast)


def _narrow_down(removal_of: Callable[[int], Removal | None], forecast: Forecast) -> Removal | None:
    """Starts at the forecast, goes up in growing steps until the verdict changes, and then bisects."""
    too_few, most = forecast.earliest - 1, len(forecast.order) - 1
    if len(forecast.order) - forecast.likely < FEW_LEFT:
        too_few = 0
    count = max(1, min(round(AIM_ABOVE * forecast.likely), most))
    found, step = None, max(1, count // 8)
    for _ in range(MOST_REFITS):
        if removal := removal_of(count):
            found = removal
        else:
            too_few = count
        if found:
            enough = len(found.names)
            if enough - (too_few + 1) <= CLOSE_ENOUGH * enough:
                break
            count = (too_few + enough) // 2
        elif count >= most:
            break
        else:
            count, step = min(count + step, most), 3 * step
    return found


def _without(table: RatingTable, dimension: Dimension, removed: Codes, options: Options) -> RatingTable:
    """Returns the table as it would have been read without the rows of these raters or cases."""
    is_kept = np.ones(len(table.raters if dimension == "rater" else table.cases), dtype=bool)
    is_kept[removed] = False
    blanks = table.blanks and table.blanks.where(is_kept[getattr(table.blanks, dimension)])
    rows = replace(table.where(is_kept[getattr(table, dimension)]), blanks=blanks)
    return rows if table.weight is None else options.cases.applied_to(rows)


def _tie_breaks(table: RatingTable) -> tuple[Floats, Floats]:
    """Returns a number for each rater and each case, made from their answers, so that no rater's name breaks a tie."""

    def mixed(*columns: Codes) -> Codes:
        key = np.zeros(len(table.case), dtype=np.int64)
        for column in columns:
            key = (key + column + 1) * 0x5851F42D4C957F2D  # It wraps around, as a hash should.
            key ^= key >> 29
        return key >> 40

    answer = winner_codes(table) if table.are_votes else renumber(table.label_codes - table.label_codes.min())
    # Cases with no name are numbered in the order of their raters' names.
    case = renumber(table.case) if table.cases[0] else np.zeros_like(table.case)
    row = mixed(case, renumber(table.left), renumber(table.right), answer)
    by_rater = sum_by(table.rater, row.astype(np.float64))
    return by_rater, sum_by(table.case, mixed(row, by_rater.astype(np.int64)[table.rater]).astype(np.float64))


def _summarize(raters: Removal | None, cases: Removal | None, of_raters: int, of_cases: int) -> Message:
    def some_of(removal: Removal, whole: Message) -> Message:
        return Message("{part:,} of the {whole}", part=len(removal.names), whole=whole)

    some_raters = raters and some_of(raters, plural("{count} rater", "{count} raters", of_raters))
    some_cases = cases and some_of(cases, plural("{count} case", "{count} cases", of_cases))
    if some_raters and some_cases:
        return Message("The verdict changes without {raters}, or {cases}.", raters=some_raters, cases=some_cases)
    if some := some_raters or some_cases:
        return Message("The verdict changes without {some}.", some=some)
    return Message("No raters or cases were found whose removal changes the verdict.")
