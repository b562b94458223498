"""What people would have said of every unit, from their sample and a judge's labels on the rest."""

from collections.abc import Iterator
from dataclasses import fields, replace
from typing import Any

import numpy as np

from analytics.calibration.machines import About
from analytics.calibration.panel import Panel, Rows, Source
from analytics.calibration.targets import Target, targets_of
from analytics.document.choices import Choices
from analytics.stats.codes import summed
from analytics.stats.estimate import Floats, Mask, ratio
from analytics.stats.powered import FEWEST_CASES, powered

MOST_ESTIMATES = 45
PEOPLE_ALONE, COMBINED = "People's sample alone", "Prediction-powered estimate of what people would have said"


def describe_combined(
    panel: Panel, source: Source, about: About, usable: Mask, choices: Choices, focus: tuple[str, str] | None
) -> dict[str, Any] | None:
    """`usable` are the units whose labels did not tune it. None unless it has gone beyond people's units."""
    sampled = panel.judged > 0
    if not (sampled.any() and (source.answered & usable & ~sampled).any()):
        return None
    everything = source.asked | sampled
    chance = np.nan_to_num(ratio(np.bincount(panel.stratum, sampled), np.bincount(panel.stratum, everything)))
    chance, rows, sent = chance[panel.stratum], panel.people, None
    weight = panel.weights(everything) * (chance > 0)
    with_referred = chance
    if about.doubts is not None and len(panel.referred.unit):
        sent = np.array(
            [(panel.cases[panel.case[unit]], *panel.systems_of(unit)) in about.doubts for unit in range(panel.units)]
        )
        extra = panel.referred.where((sent & ~sampled)[panel.referred.unit])
        done = len(np.unique(extra.unit)) / max(1, int((sent & ~sampled).sum()))
        rows = Rows(*(np.r_[getattr(rows, one.name), getattr(extra, one.name)] for one in fields(Rows)))
        with_referred, usable = chance + (1 - chance) * done * sent, usable & ~sent
    found = []
    for target, named, numbers, guesses in _quantities(panel, source, focus):
        units, limits = np.flatnonzero(target.units & (weight > 0)), (0, 1) if named else panel.limits
        population, by_rater = target.population(panel, units, weight), not choices.fixed_panel
        alone, together = (
            target.peoples_mean(population, units, replace(own, number=numbers[own.label]), odds, by_rater=by_rater)
            for own, odds in ((panel.people, chance), (rows, with_referred))
        )
        if not (alone and together):
            continue
        is_rate = limits == (0, 1) and target.measure != "difference" and set(numbers.tolist()) <= {0, 1}
        guesses = target.turned(np.where(usable, guesses, np.nan)[units], units, 0)
        means = powered(
            together, guesses, target.limits(limits), is_rate=is_rate, sent=None if sent is None else sent[units]
        )
        [plain] = alone.alone(target.limits(limits), is_rate=is_rate).estimates(PEOPLE_ALONE)
        estimate = replace(means.estimates(COMBINED)[0], n=len(together.sample.unit))
        worth = None
        if None not in (plain.low, estimate.low):
            narrowing = ((plain.high - plain.low) / (estimate.high - estimate.low)) ** 2  # type: ignore[operator]
            worth = max(0, round(plain.n * narrowing) - estimate.n)
        judges = source.score[units] if not named else guesses
        known = ~np.isnan(judges)
        by_itself = population.mean(target.turned(np.nan_to_num(judges), units, 0.5), population.shares(known))[0]
        found.append(
            target.named
            | named
            | {"people": plain.as_json(), "combined": estimate.as_json(), "worth": worth, "units": len(units)}
            | {"judge_alone": by_itself if len(set(population.side[known])) == len(set(population.side)) else None}
            | {"too_few_cases": bool(together.clusters.overall[0] < FEWEST_CASES)}
        )
    return (
        {"estimates": found[:MOST_ESTIMATES], "referred_used": len(rows.unit) - len(panel.people.unit)}
        if found
        else None
    )


def _quantities(
    panel: Panel, source: Source, focus: tuple[str, str] | None
) -> Iterator[tuple[Target, dict[str, str], Floats, Floats]]:
    """Each with what a label counts for, and the judge's guess for each unit. Labels with no order count as shares."""
    for target in targets_of(panel, focus):
        if panel.values is not None:
            yield target, {}, panel.values, source.signal
        elif source.labels and target.measure == "mean" and panel.categories <= MOST_ESTIMATES:
            said = source.labels
            for code, label in enumerate(panel.scale.labels):
                share = summed(said.unit, said.weight * (said.answer == code), panel.units)
                yield target, {"label": label}, np.eye(panel.categories)[code], np.where(source.answered, share, np.nan)
