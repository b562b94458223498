"""What sways a judge more than it sways people, and how far it agrees with itself."""

from typing import Any

import numpy as np

from analytics.results.calibration.agreement import GIVES_SCORES, NO_ORDER
from analytics.results.calibration.machines import About
from analytics.results.calibration.panel import Panel, Rows, Source
from analytics.stats import paired
from analytics.stats.codes import renumbered
from analytics.stats.estimate import Estimate, Floats, undefined
from analytics.stats.means import Clusters
from analytics.stats.powered import Population
from juryroom.core.wording import say
from studies.content.makers import family_of

SAME_LENGTH = say("No outputs that both judged are known to differ in length.")
SAME_FAMILY = say("No outputs that both judged are known to differ in family.")
NO_SIDES = say("The answers are about one output at a time.")


def describe_biases(panel: Panel, source: Source, about: About, direction: int) -> dict[str, Any]:
    own = _own_systems(panel, source, about)
    is_own = np.isin(np.arange(len(panel.systems)), [panel.systems.index(name) for name in own]).astype(np.float64)
    if panel.compares:
        longer, kin = np.sign(panel.length), is_own[panel.first] - is_own[panel.second]
    else:
        measured = panel.length[~np.isnan(panel.length)]
        longer = np.sign(panel.length - (np.median(measured) if len(measured) else 0))
        kin = 2 * is_own[panel.first] - 1
    shared = panel.people.where(source.asked[panel.people.unit])
    return {
        "first_position_rate": _first_position(panel, source.rows, source.kind).as_json(),
        "bias": {
            "peoples_first_position_rate": _first_position(panel, shared, "human").as_json(),
            "length": _favour(panel, source, longer, direction, "the longer output", SAME_LENGTH).as_json(),
            "own_family": _favour(panel, source, kin, direction, "its own family", SAME_FAMILY).as_json(),
            "own_systems": own,
        },
        "consistency": {name: one.as_json() for name, one in _consistency(panel, source).items()},
    }


def _own_systems(panel: Panel, source: Source, about: About) -> list[str]:
    if about.own_systems is not None:
        return [name for name in panel.systems if name in about.own_systems]
    model = (about.model or source.name) if source.kind == "judge" else ""
    return [name for name in panel.systems if model and name and family_of(name) == family_of(model)]


def _first_position(panel: Panel, rows: Rows, kind: str) -> Estimate:
    name = "Share of the answers that picked a side"
    if not panel.compares or kind == "metric":
        return undefined(NO_SIDES if kind != "metric" else say("A metric is shown no order."), 0, name)
    picks = rows.where((rows.label == 0) | (rows.label == 1))
    shown_first = np.where(rows.swapped, panel.second[rows.unit], panel.first[rows.unit])
    if len(np.unique(shown_first)) == 1:
        return undefined(say("One system always stood first, so its place cannot be told from its merit."), 0, name)
    rates = Clusters(panel.cluster[picks.unit]).rates((picks.label == 0) != picks.swapped)
    return rates.estimates(name, say("No answer picked a side."))[0]


def _favour(panel: Panel, source: Source, side: Floats, direction: int, what: str, if_alike: str) -> Estimate:
    """`side` is 1 where the first system has the trait, and −1 where the second has it, or a lone one lacks it."""
    name = f"How much more it favours {what} than people do"
    error = (source.score - panel.score) * (direction or 1)
    if np.isnan(source.score).all():
        return undefined(NO_ORDER if panel.values is None else GIVES_SCORES, 0, name)
    units = ~np.isnan(error + side) & (side != 0)
    if not units.any() or not (panel.compares or np.ptp(side[units])):
        return undefined(if_alike, 0, name)
    error, side, span = error[units], side[units], panel.limits[1] - panel.limits[0]
    sides = np.zeros(len(side), np.int64) if panel.compares else (side < 0).astype(np.int64)
    population = Population(panel.cluster[units], sides, np.ones(len(side)))
    value, influence = population.mean(error * side if panel.compares else error, population.shares(side != 0))
    means = Clusters(population.cluster).around(np.array([value]), influence, (-span, span))
    return means.estimates(name)[0]


def _consistency(panel: Panel, source: Source) -> dict[str, Estimate]:
    rows = source.rows.where(source.rows.label >= 0)
    asking = renumbered(rows.unit, rows.swapped.astype(np.int64))
    cluster_of = np.zeros(len(asking), np.int64)
    cluster_of[asking] = panel.cluster[rows.unit]
    one_way, other_way = (
        paired.tallied(one.unit, one.label) for one in (rows.where(rows.swapped), rows.where(~rows.swapped))
    )
    found = {
        "orders": (
            paired.paired(one_way, other_way, panel.cluster),
            "in the other order",
            say("No unit was asked in both orders."),
        ),
        "repeats": (
            paired.with_each_other(paired.tallied(asking, rows.label), cluster_of),
            "when asked again",
            say("Nothing was asked twice."),
        ),
    }
    return {
        key: pairs.mean((pairs.a == pairs.b).astype(np.float64), (0, 1), f"Share of its answers that hold {when}")
        if pairs.units
        else undefined(lack, 0, f"Share of its answers that hold {when}")
        for key, (pairs, when, lack) in found.items()
    }
