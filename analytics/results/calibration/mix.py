"""A declared weighted mix of people's, judges' and metrics' scores, each from 0 for the worst to 1 for the best."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from analytics.results.calibration.machines import PEOPLE
from analytics.results.calibration.panel import Judge, Panel
from analytics.results.calibration.targets import Target, targets_of
from analytics.results.criterion.options import Options
from analytics.results.types.base import Estimate
from analytics.results.types.calibration import Mix, MixPart, MixRow, MixWeight
from analytics.stats.arrays import Floats
from analytics.stats.means import Clusters
from juryroom.core.messages import Message

METHOD = "Declared mix"


def describe_mix(panel: Panel, declared: Mapping[str, float], options: Options, focus: tuple[str, str] | None) -> Mix:
    weights = {name: weight / sum(declared.values()) for name, weight in sorted(declared.items())}
    judges = {judge.name.casefold(): judge for judge in panel.judges}
    machines = [name for name in weights if name != PEOPLE]
    scores = {name: _scores_from_0_to_1(panel, judges.get(name.casefold()), options.direction) for name in machines}
    rows = [_mix_row(panel, target, weights, scores, options) for target in targets_of(panel, focus)]
    return Mix(weights=[MixWeight(part=name, weight=weight) for name, weight in weights.items()], rows=rows)


def _scaled(panel: Panel, values: Floats, direction: int) -> Floats:
    least, most = panel.limits
    return (values - least if direction > 0 else most - values) / ((most - least) or 1)


def _scores_from_0_to_1(panel: Panel, judge: Judge | None, direction: int) -> Floats | Message:
    """Returns the judge's score for each unit, or else why it has no such scores."""
    if judge is None:
        return Message("It has given no labels.")
    if not np.isnan(judge.score).all():
        return _scaled(panel, judge.score, direction)
    if ((judge.signal < 0) | (judge.signal > 1)).any():
        return Message("Its scores do not lie from 0 to 1, so they cannot be mixed.")
    return judge.signal if direction > 0 else 1 - judge.signal


def _mix_row(
    panel: Panel, target: Target, weights: Mapping[str, float], scores: Mapping[str, Floats | Message], options: Options
) -> MixRow:
    """Estimates one target from each part of the mix, and from their weighted sum."""
    units, limits = np.flatnonzero(target.units), target.limits((0, 1))
    parts, value, by_unit = {}, 0.0, np.zeros(len(units))
    for name, part_scores in scores.items():
        if isinstance(part_scores, Message):
            parts[name] = Estimate.lacking(part_scores, name)
            continue
        known = ~np.isnan(part_scores)
        population = target.population(panel, units, panel.weights(known))
        if not units.size or set(population.side[known[units]]) != set(population.side):
            parts[name] = Estimate.lacking(Message("It has no label here."), name)
            continue
        values = target.turned(np.nan_to_num(part_scores[units]), units, 0.5)
        mean, influence = population.mean(values, population.shares(known[units]))
        clusters = Clusters(population.cluster[known[units]])
        [part] = clusters.with_error(np.array([mean]), influence[known[units]], limits).estimates(name)
        parts[name] = Estimate.of(part)
        value, by_unit = value + weights[name] * mean, by_unit + weights[name] * influence
    means = Clusters(panel.cluster[units]).with_error(np.array([value]), by_unit, limits)
    if PEOPLE in weights:
        rows = replace(panel.people, number=_scaled(panel, panel.people.number, options.direction))
        population = target.population(panel, units, panel.weights(panel.judged > 0))
        people = target.peoples_mean(population, units, rows, np.ones(panel.units), by_rater=not options.fixed_panel)
        parts[PEOPLE] = Estimate.lacking(Message("No person has answered here."), PEOPLE)
        if people:
            parts[PEOPLE] = Estimate.of(people.alone(limits, is_rate=False).estimates("People")[0])
            means = people.joined(value + weights[PEOPLE] * people.value, weights[PEOPLE], by_unit, limits)
    lacking = next((name for name in weights if parts[name].value is None), None)
    if lacking:
        mix = Estimate.lacking(Message("{field}: {message}", field=lacking, message=parts[lacking].undefined), METHOD)
    else:
        mix = Estimate.of(means.estimates(METHOD)[0])
    listed = [MixPart.of(parts[name], part=name) for name in weights]
    return MixRow(measure=target.measure, systems=target.systems, mix=mix, parts=listed)
