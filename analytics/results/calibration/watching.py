"""Where a judge and people part: the units to read, and whether it has grown worse over time."""

import numpy as np

from analytics.results.calibration.panel import Judge, Panel
from analytics.results.types.calibration import Disagreement, Disagreements, JudgeDrift
from analytics.stats.arrays import Codes, Floats, Mask, ratio, renumber, sum_by
from analytics.stats.change_point import steepest_fall
from analytics.stats.paired import Responses, paired
from juryroom.core.messages import Message

MOST_DISAGREEMENTS = 300


def drift_of(panel: Panel, judge: Judge) -> JudgeDrift | None:
    """Looks for a fall in the order of people's answers, and in that of the judge's. Either may have changed."""
    agreement = _agreement_by_unit(panel, judge)
    units = ~np.isnan(agreement)
    shown = renumber(panel.case, panel.first, panel.second)
    falls = []
    # A judge goes through one case at a time, so its turns are by case.
    for whose, rows, turn in (("people", panel.people, shown), ("judge", judge.rows, panel.case)):
        latest = np.zeros(panel.units)
        np.maximum.at(latest, rows.unit, rows.arrival)
        if fall := steepest_fall(_means_in_time_order(renumber(turn[units]), agreement[units], latest[units])):
            falls.append(JudgeDrift.model_validate(vars(fall) | {"in_the_order_of": whose}))
    return max(falls, key=lambda drift: drift.alarm, default=None)


def fall_in_words(drift: JudgeDrift) -> Message:
    if drift.in_the_order_of == "people":
        return Message(
            "They agreed {before:.0%} of the time in people's first {units_before:,} checks, and {after:.0%} in the "
            "{units_after:,} since.",
            **vars(drift),
        )
    return Message(
        "They agreed {before:.0%} of the time in its first {units_before:,} checks, and {after:.0%} in the "
        "{units_after:,} since.",
        **vars(drift),
    )


def disagreements_of(panel: Panel, judge: Judge, units: Mask) -> Disagreements:
    """Lists the units on which most people said something else. Those with the most people against it come first."""
    agreement = _agreement_by_unit(panel, judge)
    apart = np.flatnonzero(units & (agreement <= 0.5) & (agreement < _top_share(panel)))
    listed = apart[np.argsort(-(panel.judged * (1 - 2 * agreement))[apart].round(9), kind="stable")]

    def answers(labels: Responses | None, unit: int) -> dict[str, float]:
        assert labels
        rows = range(*np.searchsorted(labels.unit, [unit, unit + 1]))
        return {panel.scale.labels[labels.answer[row]]: float(labels.weight[row]) for row in rows}

    worst = [
        Disagreement(
            case=panel.cases[panel.case[unit]],
            systems=panel.systems_of(unit),
            item=panel.parts[panel.part[unit]],
            people=answers(panel.human_labels, unit),
            judge=list(answers(judge.labels, unit)),
        )
        for unit in listed[:MOST_DISAGREEMENTS].tolist()
    ]
    return Disagreements(of=int(np.count_nonzero(units & ~np.isnan(agreement))), count=len(apart), units=worst)


def _agreement_by_unit(panel: Panel, judge: Judge) -> Floats:
    """Returns, for each unit, the share of people who gave the judge's label."""
    if judge.labels is None:
        return np.full(panel.units, np.nan)
    pairs = paired(judge.labels, panel.human_labels, panel.cluster)
    same, total = (sum_by(pairs.unit, pairs.weight * counts, panel.units) for counts in (pairs.a == pairs.b, 1))
    return ratio(same, total)


def _top_share(panel: Panel) -> Floats:
    """Returns, for each unit, the share of people who gave its most common label."""
    most = np.zeros(panel.units)
    np.maximum.at(most, panel.human_labels.unit, panel.human_labels.weight)
    return ratio(most, panel.judged) - 1e-9


def _means_in_time_order(turn: Codes, values: Floats, moments: Floats) -> Floats:
    sizes = sum_by(turn, None)
    return (sum_by(turn, values) / sizes)[np.argsort(sum_by(turn, moments) / sizes, kind="stable")]
