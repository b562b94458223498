"""A criterion's results, with what its form adds to those of plain votes or labels."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from analytics.results.criterion.caveats import Caveat, caveat
from analytics.results.criterion.choices import YES_NO, Choices, Scale
from analytics.results.criterion.comparison import compare
from analytics.results.criterion.describe import Evidence, answers_of, describe_criterion
from analytics.results.from_ratings import Described, as_legacy
from analytics.results.study.answers import Gathered
from analytics.results.study.items import describe_items
from juryroom.core.wording import paragraph, say
from studies.protocol.forms import scale as scale_form
from studies.protocol.forms.base import STATES, Criterion
from studies.protocol.forms.category import Category
from studies.protocol.forms.checklist import Checklist

MEASURES = {"checklist": say("score"), "outcome": say("completion rate"), "category": say("pass rate")}
OUTCOME_MEASURES = ("minutes", "corrections", "escalated")


def choices_for(criterion: Criterion, gathered: Gathered, choices: Choices) -> Choices:
    known = None if criterion.compares else _scale_of(criterion, gathered)
    return replace(choices, known_scale=known, direction=criterion.direction).for_criterion(criterion.key)


def describe_form(criterion: Criterion, gathered: Gathered, choices: Choices) -> Described:
    choices = choices_for(criterion, gathered, choices)
    results, caveats = as_legacy(*describe_criterion(gathered.part(), choices))
    results["form"] = criterion.form
    if criterion.form in MEASURES and criterion.direction:
        results["measure"] = MEASURES[criterion.form]
    if len(results.get("systems", [])) == 1 and "mean" in results["systems"][0]:
        results["verdict"] = _of_one_system(results)
    elif results.get("systems") == [] and not results["counts"]["answered"]:
        results["verdict"] = say("No answer has judged an output yet.")
    if criterion.form == "ranking" and gathered.units:
        states = {state: gathered.states[state] for state in ("answered", *STATES)}
        kept = {name: results["counts"][name] for name in ("cases", "raters")}
        totals = {
            "judgments": gathered.states.total(),
            "units": gathered.units,
            "pairs": results["counts"]["judgments"],
        }
        results["counts"] = totals | kept | states
    elif isinstance(criterion, Checklist):
        results["items"], cut = describe_items(criterion, gathered.tables.raw, choices)
        caveats += cut
    elif criterion.form == "outcome":
        results["measures"] = {name: _measure(name, gathered, choices) for name in OUTCOME_MEASURES}
    return results, [*caveats, *_repeats(gathered)]


def _scale_of(criterion: Criterion, gathered: Gathered) -> Scale:
    if isinstance(criterion, scale_form.Scale):
        values = np.array(criterion.values, dtype=np.float64)
        return Scale(criterion.measurement, list(map(str, criterion.values)), values, declared=True)
    if isinstance(criterion, Category):
        passes = np.isin(criterion.names, criterion.passes).astype(np.float64)
        return Scale("nominal", criterion.names, passes if passes.any() else None, declared=True)
    return _numbers(gathered.part(), (gathered.lowest, 1)) if isinstance(criterion, Checklist) else YES_NO


def _numbers(evidence: Evidence, span: tuple[float, float] | None = None) -> Scale:
    tables = filter(None, vars(evidence).values())
    texts = {table.answers[code] for table in tables for code in np.unique(table.answer)} - set(STATES)
    labels = sorted(texts, key=float) or ["0.0"]
    values = np.array(labels, dtype=np.float64)
    # Minutes and corrections have no top, and an interval on unanimous answers needs one.
    return Scale("interval", labels, values, declared=False, span=span or (0, max(2 * values[-1], 1)))


def scale_of_part(name: str, evidence: Evidence) -> Scale:
    """Of a checklist's item, or of what an outcome measures."""
    given = evidence.raw
    is_ticked = name == "escalated" or any(given.answers[code] in YES_NO.labels for code in np.unique(given.answer))
    return YES_NO if is_ticked else _numbers(evidence)


def _measure(name: str, gathered: Gathered, choices: Choices) -> dict[str, Any]:
    evidence = gathered.part(name)
    scale = scale_of_part(name, evidence)
    choices = replace(choices, known_scale=scale, direction=-1, pair=None)
    choices = replace(choices, criteria_together=len(OUTCOME_MEASURES) * choices.criteria_together)
    found = compare(answers_of(evidence.raw, choices)[0].table, scale, choices).as_legacy()
    for entry in found["systems"]:
        del entry["distribution"]
    return {part: found[part] for part in ("verdict", "systems", "differences") if part in found}


def _of_one_system(results: dict[str, Any]) -> str:
    [entry], measure = results["systems"], results.get("measure", say("mean score"))
    mean, style = entry["mean"], ".0%" if "measure" in results else ".2f"
    named = {"measure": measure, "system": entry["system"]}
    named |= {end: f"{mean[end]:z{style}}" for end in ("value", "low", "high") if mean[end] is not None}
    if mean["low"] is None:
        return say("The {measure} of {system} is {value}.", **named)
    return say("The {measure} of {system} is {value}, and could be from {low} to {high}.", **named)


def _repeats(gathered: Gathered) -> Iterator[Caveat]:
    if gathered.repeats:
        met = (
            say("Raters met an output again in another unit 1 time.")
            if gathered.repeats == 1
            else say("Raters met an output again in another unit {repeats:,} times.", repeats=gathered.repeats)
        )
        yield caveat("repeated_labels", paragraph([met, say("Their first answer on it counts.")]))
