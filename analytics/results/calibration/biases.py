"""What sways a judge more than it sways people, and how far it agrees with itself."""

import numpy as np

from analytics.results.calibration.agreement import GIVES_SCORES, NO_ORDER
from analytics.results.calibration.machines import About
from analytics.results.calibration.panel import Judge, Panel, Rows
from analytics.results.types.base import Estimate, Text
from analytics.results.types.calibration import JudgeBias, JudgeConsistency
from analytics.stats import paired
from analytics.stats.arrays import Floats, renumber
from analytics.stats.means import Clusters
from analytics.stats.powered import Population
from juryroom.core.messages import Message
from studies.content.makers import family_of

SAME_LENGTH = Message("No outputs that both judged are known to differ in length.")
SAME_FAMILY = Message("No outputs that both judged are known to differ in family.")


def describe_bias(panel: Panel, judge: Judge, about: About, direction: int) -> JudgeBias:
    """Measures how much more than people the judge favours longer outputs, and systems of its own family."""
    family = _own_systems(panel, judge, about)
    in_family = np.array([name in family for name in panel.systems], dtype=np.float64)
    if panel.compares:
        longer, kin = np.sign(panel.length), in_family[panel.first] - in_family[panel.second]
    else:
        measured = panel.length[~np.isnan(panel.length)]
        longer = np.sign(panel.length - (np.median(measured) if len(measured) else 0))
        kin = 2 * in_family[panel.first] - 1
    shared = panel.people.where(judge.asked[panel.people.unit])
    return JudgeBias(
        peoples_first_position_rate=first_position_rate(panel, shared, "human"),
        length=_extra_favour(panel, judge, longer, direction, "the longer output", SAME_LENGTH),
        own_family=_extra_favour(panel, judge, kin, direction, "its own family", SAME_FAMILY),
        own_systems=family,
    )


def _own_systems(panel: Panel, judge: Judge, about: About) -> list[str]:
    """Lists the systems of the judge's own family: as declared, or else by their names."""
    if about.own_systems is not None:
        return [name for name in panel.systems if name in about.own_systems]
    model = (about.model or judge.name) if judge.kind == "judge" else ""
    return [name for name in panel.systems if model and name and family_of(name) == family_of(model)]


def first_position_rate(panel: Panel, rows: Rows, kind: str) -> Estimate:
    """Estimates how often the output shown first won, among the answers that picked a side."""
    name = "Share of the answers that picked a side"
    if kind == "metric":
        return Estimate.lacking(Message("A metric is shown no order."), name)
    if not panel.compares:
        return Estimate.lacking(Message("The answers are about one output at a time."), name)
    picks = rows.where((rows.label == 0) | (rows.label == 1))
    shown_first = np.where(rows.swapped, panel.second[rows.unit], panel.first[rows.unit])
    if len(np.unique(shown_first)) == 1:
        reason = Message("One system always stood first, so its place cannot be told from its merit.")
        return Estimate.lacking(reason, name)
    rates = Clusters(panel.cluster[picks.unit]).rates((picks.label == 0) != picks.swapped)
    return Estimate.of(rates.estimates(name, Message("No answer picked a side."))[0])


def _extra_favour(panel: Panel, judge: Judge, side: Floats, direction: int, trait: str, if_alike: Text) -> Estimate:
    """Estimates how much more the judge favours a trait than people do.

    `side` is 1 where the first system has the trait, and −1 where the second has it, or a lone one lacks it.
    """
    name = f"How much more it favours {trait} than people do"
    error = (judge.score - panel.score) * (direction or 1)
    if np.isnan(judge.score).all():
        return Estimate.lacking(NO_ORDER if panel.values is None else GIVES_SCORES, name)
    units = ~np.isnan(error + side) & (side != 0)
    if not units.any() or not (panel.compares or np.ptp(side[units])):
        return Estimate.lacking(if_alike, name)
    error, side, span = error[units], side[units], panel.limits[1] - panel.limits[0]
    sides = np.zeros(len(side), np.int64) if panel.compares else (side < 0).astype(np.int64)
    population = Population(panel.cluster[units], sides, np.ones(len(side)))
    value, influence = population.mean(error * side if panel.compares else error, population.shares(side != 0))
    means = Clusters(population.cluster).with_error(np.array([value]), influence, (-span, span))
    return Estimate.of(means.estimates(name)[0])


def describe_consistency(panel: Panel, judge: Judge) -> JudgeConsistency:
    """Measures how often the judge's answer holds in the other order, and when it is asked again."""
    rows = judge.rows.where(judge.rows.label >= 0)
    asking = renumber(rows.unit, rows.swapped.astype(np.int64))
    cluster_of = np.zeros(len(asking), np.int64)
    cluster_of[asking] = panel.cluster[rows.unit]
    one_way, other_way = rows.where(rows.swapped), rows.where(~rows.swapped)
    orders = paired.paired(
        paired.tally_responses(one_way.unit, one_way.label),
        paired.tally_responses(other_way.unit, other_way.label),
        panel.cluster,
    )
    repeats = paired.pair_with_each_other(paired.tally_responses(asking, rows.label), cluster_of)
    return JudgeConsistency(
        orders=_share_that_holds(orders, "in the other order", Message("No item was asked in both orders.")),
        repeats=_share_that_holds(repeats, "when asked again", Message("Nothing was asked twice.")),
    )


def _share_that_holds(pairs: paired.Paired, when: str, if_empty: Text) -> Estimate:
    name = f"Share of its answers that hold {when}"
    if not pairs.units:
        return Estimate.lacking(if_empty, name)
    return Estimate.of(pairs.mean((pairs.a == pairs.b).astype(np.float64), (0, 1), name))
