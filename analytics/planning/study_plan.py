"""A study's plan: the power of its design, the size that it would take, and what is still needed while it runs."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from analytics.planning import plan
from analytics.planning.assumptions import CROWD_LOAD_SKEW, PAIRWISE, PASS_RATE, SCALE, USUAL, assumptions_for, form_of
from analytics.planning.sizing import PowerModel, Size
from analytics.results.criterion.choices import Cases
from analytics.results.study.answers import LIVE
from analytics.results.study.looks import criteria_to_decide
from analytics.stats.likeness import typical_size
from analytics.stored.gate import series_of
from analytics.stored.results import served_results
from juryroom.core.errors import Conflict, Problem, Refusal
from juryroom.core.messages import Message, Text
from studies.design.sampling import NO_VALUE, slice_value
from studies.lifecycle.readiness.check import check_readiness
from studies.models import Case, Participant, Study
from studies.protocol.forms.base import Criterion
from studies.protocol.schema import Protocol
from studies.work.access import study_or_404
from studies.work.cost import pace_of

ENOUGH_JUDGMENTS = 100  # For a study's own answers to say more than its pilot's.
CURVE_POINTS = 40
USUAL_DIFFERENCES = {PAIRWISE: 0.1, PASS_RATE: 0.05}


@dataclass(frozen=True)
class Asked:
    criterion: str = ""
    win_rate: float | None = None
    difference: float | None = None
    power: float = 0.8
    raters: int | None = None
    seconds: float | None = None
    load_skew: float | None = None
    cluster_size: float | None = None
    cluster_share: float | None = None
    like: str = ""  # The id of a study to take the likeness of answers from.


def plan_of_study(study: Study, member: str, asked: Asked) -> dict[str, Any]:
    protocol, key = study.protocol, asked.criterion or study.protocol.primary
    if key not in protocol.keys or not protocol.by_key[key].direction:
        raise Refusal(Problem(Message("Choose a criterion with better and worse answers."), field="criterion"))
    frozen = check_readiness(study).plan if study.is_draft else study.plan
    if len(frozen.balance) < 2 or not frozen.units:
        raise Conflict(
            Message("A plan is for a difference between systems. It needs the outputs of two or more, ready to open.")
        )
    joined = Participant.objects.filter(study=study, worked__gt=0).count()
    per_unit = protocol.design.judgments_per_unit
    raters = max(asked.raters or max(joined, frozen.raters_needed(protocol), protocol.design.min_raters), per_unit)
    size, cluster_size = Size(frozen.cases, raters, per_unit), _cluster_size(study, frozen.cases)

    def question_on(criterion: Criterion, margin: float | None = None) -> tuple[PowerModel, Any]:
        form = _form_of(criterion)
        assumptions = assumptions_for(
            form,
            {"load_skew": asked.load_skew, "cluster_size": asked.cluster_size, "cluster_share": asked.cluster_share},
            *_likeness(study, member, criterion, asked.like),
            usual=_usual_for(protocol, criterion),
            cluster_size=cluster_size,
        )
        values, seconds = {one.name: one.value for one in assumptions}, asked.seconds or pace_of(study)[0]
        systems, units_per_case = len(frozen.balance), frozen.units / frozen.cases
        together = _criteria_together(protocol, criterion)
        return PowerModel(
            protocol, form, values, frozen, systems, units_per_case, margin, seconds, together
        ), assumptions

    question, assumptions = question_on(protocol.by_key[key])
    difference = _difference(
        question, asked, protocol.analysis.smallest_difference if key == protocol.primary else None
    )
    needed = plan.plan_for(question, assumptions, difference, asked.power)
    design, found = plan.figures_of(question, difference, size), question.detectable(asked.power, size)
    design |= {
        "detectable": found,
        "can_find": plan.in_words(question, found) if found else None,
        "advice": plan.what_would_help(question, difference, asked.power, size)
        if design["power"] < asked.power
        else None,
    }
    guardrails = [
        (one, question_on(protocol.by_key[one.criterion], one.margin)[0])
        for one in protocol.analysis.guardrails
        if one.margin
    ]
    return {
        "criterion": key,
        "target": asked.power,
        "seconds": question.seconds,
        "needed": needed,
        "design": design,
        "still_needed": _still_needed(study, member, key, question, difference, needed) if study.is_running else None,
        "guardrails": [_guardrail(one.criterion, own, asked.power, size) for one, own in guardrails],
        "curves": _curves(question, difference, size, needed),
    }


def _form_of(criterion: Criterion) -> str:
    if criterion.compares:
        return PAIRWISE
    return PASS_RATE if criterion.is_rate else SCALE


def _criteria_together(protocol: Protocol, criterion: Criterion) -> int:
    """Criteria beyond the primary and the guardrails share one chance of a false finding."""
    deciding = criteria_to_decide(protocol)
    if criterion.key in deciding:
        return 1
    return sum(1 for other in protocol.criteria if other.direction and other.key not in deciding)


def _usual_for(protocol: Protocol, criterion: Criterion) -> dict[str, float]:
    """A scale's own range says more about its spread than the usual figure does, and so does who rates about loads."""
    usual = USUAL | {"sd": criterion.span / 4}
    if protocol.population.raters in ("crowd", "users"):
        usual["load_skew"] = CROWD_LOAD_SKEW
    return usual


def _cluster_size(study: Study, judged: int) -> float:
    """Returns the typical size of a cluster among the `judged` cases, with clusters as the results will count them."""
    field, cases = study.protocol.design.cluster, Case.objects.filter(study=study)
    declared = {}
    if field != "case":
        values = ((key, slice_value(slices, field)) for key, slices in cases.values_list("key", "slices").iterator())
        declared = {key: value for key, value in values if value != NO_VALUE}
    sizes = Counter(map(Cases(cluster=declared).cluster_of, cases.values_list("key", flat=True).iterator()))
    # A sample of the cases keeps each of a case's companions with this chance.
    kept = (judged - 1) / max(sizes.total() - 1, 1)
    return 1 + (typical_size(np.array(list(sizes.values()), dtype=float)) - 1) * kept


def _difference(question: PowerModel, asked: Asked, declared: float | None) -> float:
    if asked.win_rate is not None and question.form == PAIRWISE:
        return 2 * asked.win_rate - 1
    usual = min(USUAL_DIFFERENCES.get(question.form) or question.assumed["sd"] / 4, question.largest_difference)
    return asked.difference if asked.difference is not None else declared or usual


def _likeness(study: Study, member: str, criterion: Criterion, like: str) -> tuple[Any, Text]:
    """From the study that was named; or else its own answers, its latest pilot, or the latest of its series."""
    pilots = Study.objects.filter(pilot_of=study).order_by("-pilot_round")[:1]
    earlier = series_of(study).exclude(pk=study.pk).exclude(state=Study.State.DRAFT).order_by("-created_at")[:1]
    for other in [study_or_404(like)] if like else [study, *pilots, *earlier]:
        criteria = served_results(other, member).as_legacy()["criteria"]
        results = criteria.get(criterion.key) or (next(iter(criteria.values()), None) if like else None)
        fits = results and results.get("likeness") and form_of(results) == _form_of(criterion)
        if results and fits and (like or other != study or results["counts"]["judgments"] >= ENOUGH_JUDGMENTS):
            return results, Message("this study") if other == study else f"“{other}”"
        if like:
            raise Conflict(
                Problem(Message("“{other}” has no answers of this form that you can see.", other=other), field="like")
            )
    return None, ""


def _still_needed(
    study: Study, member: str, key: str, question: PowerModel, difference: float, needed: dict[str, Any]
) -> dict[str, Any]:
    counts = served_results(study, member, LIVE).as_legacy()["criteria"].get(key, {}).get("counts", {})
    judgments, raters, per_unit = counts.get("judgments", 0), counts.get("raters", 0), needed["judgments_per_unit"]
    cases = math.floor(judgments / per_unit / question.units_per_case)
    power = question.power(difference, Size(cases, raters, per_unit)) if cases > 1 and raters >= per_unit else 0
    have = {"judgments": judgments, "raters": raters}
    return {name: max(0, needed[name] - count) for name, count in have.items()} | {"power_so_far": round(power, 3)}


def _guardrail(key: str, question: PowerModel, target: float, size: Size) -> dict[str, Any]:
    """If the two are truly equal."""
    power = question.power(0, size)
    advice = plan.what_would_help(question, 0, target, size) if power < target else None
    return {"criterion": key, "margin": question.margin, "power": round(power, 3), "advice": advice}


def _curves(question: PowerModel, difference: float, size: Size, needed: dict[str, Any]) -> list[dict[str, Any]]:
    most = 1.5 * max(size.cases, needed["cases"])
    counts = sorted({max(2, round(most * (step / CURVE_POINTS) ** 2)) for step in range(1, CURVE_POINTS + 1)})
    return [
        {
            "raters": raters,
            "points": [[n, round(question.power(difference, Size(n, raters, size.per_unit)), 3)] for n in counts],
        }
        for raters in sorted({size.raters, needed["raters"]})
    ]
