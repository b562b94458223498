"""From a document to a protocol, or to messages that say what to mend."""

import difflib
from collections.abc import Iterator, Sequence
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from raters.money import format_minor
from studies.protocol import FORMS, BaselinePairs, Protocol, RandomPairs
from studies.questions.base import Criterion
from studies.questions.ranking import Ranking
from studies.questions.scale import Scale
from tenancy.refusals import Problem, Refusal

PAIRS = "Give all, {random: N} for N pairs in each case, {baseline: SYSTEM}, or adaptive."


def validate_protocol(document: Any) -> Protocol:
    if not isinstance(document, dict):
        raise Refusal("A protocol is a mapping of keys to values, with at least `title` and `criteria`.")
    try:
        protocol = Protocol.model_validate(document)
    except ValidationError as error:
        raise Refusal(*dict.fromkeys(map(_problem, error.errors()[:20]))) from None
    if clashes := [Problem(message, field=field) for field, message in _clashes(protocol)]:
        raise Refusal(*clashes)
    return protocol


def patched(document: Any, patch: Any) -> Any:
    """JSON Merge Patch: sections merge, lists, `pairs` and `goal` are replaced, and null restores the default."""
    if not (isinstance(document, dict) and isinstance(patch, dict)):
        return patch
    merged = document | {
        key: value if key in ("pairs", "goal") else patched(document.get(key), value) for key, value in patch.items()
    }
    return {key: value for key, value in merged.items() if value is not None or key not in document}


def _clashes(protocol: Protocol) -> Iterator[tuple[str, str]]:
    """Keys that are each fine, but not together."""
    forms, design = protocol.forms, protocol.design
    if len(set(protocol.keys)) < len(protocol.keys):
        yield "criteria", "Give each criterion a key of its own."
    if len(apart := sorted(forms & {"pairwise", "ranking", "outcome"})) > 1:
        yield "criteria", f"The forms {' and '.join(apart)} show different units, so each needs a study of its own."
    if len({criterion.outputs for criterion in protocol.criteria if isinstance(criterion, Ranking)}) > 1:
        yield "criteria", "Rankings in one study put the same outputs in order. Give them the same `outputs`."
    if protocol.is_adaptive and (
        design.exposure != "within" or protocol.by_key.get(protocol.primary, protocol.criteria[0]).form != "pairwise"
    ):
        yield "design.pairs", "Adaptive pairs need a pairwise primary criterion, and `exposure: within`."
    elif protocol.unit_size == 1 and isinstance(design.pairs, RandomPairs | BaselinePairs):
        yield "design.pairs", "No criterion compares outputs, so there are no pairs to choose. Remove it."
    if design.block_size and design.block_size < protocol.unit_size:
        yield "design.block_size", f"A block needs room for the {protocol.unit_size} systems of one unit."
    if protocol.population.raters == "crowd" and not protocol.pay:
        yield "pay", "Crowd workers must be paid. Give at least `pay.per_task` or `pay.per_hour`."
    if (
        (pay := protocol.pay)
        and pay.budget is not None
        and (most := pay.most_for_a_task(design.lease_ms)) > pay.budget_units
    ):
        timed = " Raise it, or lower `design.lease_minutes`." * (most > pay.most_for_a_task(0))
        yield (
            "pay",
            f"The budget is less than the pay for one task, which can be {format_minor(most, pay.currency)}.{timed}",
        )
    if len({rule.key for rule in protocol.rules.exclude}) < len(protocol.rules.exclude):
        yield "rules.exclude", "Give each rule a key of its own."
    yield from _analysis_clashes(protocol)


def _analysis_clashes(protocol: Protocol) -> Iterator[tuple[str, str]]:
    criteria, known = protocol.by_key, f"The criteria are {', '.join(protocol.keys)}."
    if protocol.primary not in criteria:
        yield "analysis.primary", known
    elif protocol.analysis.candidate and not criteria[protocol.primary].direction:
        yield "analysis.primary", f"To compare the candidate on {protocol.primary}, name its good options in `passing`."
    elif protocol.looks > 1 and not criteria[protocol.primary].direction:
        yield (
            "analysis.looks",
            f"For a look to find a winner on {protocol.primary}, name its good options in `passing`.",
        )
    elif (protocol.analysis.smallest_difference or 0) >= _span(criteria[protocol.primary]):
        yield (
            "analysis.smallest_difference",
            f"No difference can be that large. It is {_unit(criteria[protocol.primary])}.",
        )
    for key in protocol.calibration.mix:
        if key not in criteria or criteria[key].form == "outcome" or not criteria[key].direction:
            yield "calibration.mix", f"A mix needs a criterion with better and worse answers, and not {key}. {known}"
    for guardrail in protocol.analysis.guardrails:
        if (criterion := criteria.get(guardrail.criterion)) is None:
            yield "analysis.guardrails", f"There is no criterion {guardrail.criterion}. {known}"
        elif not criterion.direction:
            yield "analysis.guardrails", f"Say in `passing` which options of {criterion.key} are the good ones."
        elif guardrail.margin >= _span(criterion):
            yield (
                "analysis.guardrails",
                f"The margin on {criterion.key} could never be missed. It is {_unit(criterion)}.",
            )


def _span(criterion: Criterion) -> float:
    return criterion.values[-1] - criterion.values[0] if isinstance(criterion, Scale) else 1


def _unit(criterion: Criterion) -> str:
    return "in the scale's points" if isinstance(criterion, Scale) else "a share, such as 0.03 for 3 points"


def _problem(error: ErrorDetails) -> Problem:
    where = list(error["loc"])
    form = FORMS[str(where.pop(2))] if where[0] == "criteria" and len(where) > 2 else None
    path = ".".join(map(str, where))
    if where[:2] == ["design", "pairs"]:
        return Problem(PAIRS, field="design.pairs")
    if where[:2] == ["analysis", "goal"]:
        return Problem("Give best, {top: N} or order.", field="analysis.goal")
    if error["type"] == "union_tag_invalid":
        return Problem(f"The form is one of {', '.join(FORMS)}.", field=f"{path}.form")
    if error["type"] in ("extra_forbidden", "invalid_key"):
        return Problem(_unknown_key([*(p for p in where[:-1] if isinstance(p, str)), str(where[-1])], form), field=path)
    if error["type"] == "model_type":
        return Problem("Give a mapping of keys to values.", field=path)
    return Problem(error["msg"].removeprefix("Value error, ") + ".", field=path)


def _unknown_key(path: Sequence[str], form: type[BaseModel] | None) -> str:
    *section, key = path
    known = [*_key_paths(Protocol), *(("criteria", *inner) for inner in (_key_paths(form) if form else ()))]
    if form and len(section) == 1 and (owners := [name for name, one in FORMS.items() if key in one.model_fields]):
        return f"This key is for another form. Set `form: {owners[0]}`, or remove it."
    beside = [last for *parent, last in known if parent == section]
    misplaced = [".".join(other) for other in known if other[-1] == key]
    nearest = difflib.get_close_matches(key.lower(), beside, n=1, cutoff=0.7) or misplaced
    advice = f"Did you mean `{nearest[0]}`?" if nearest else f"Remove it. The keys here are {', '.join(beside)}."
    return f"Juryroom does not act on this key. {advice}"


def _key_paths(model: type[BaseModel]) -> Iterator[tuple[str, ...]]:
    for name, field in model.model_fields.items():
        yield (name,)
        for inner in (field.annotation, *get_args(field.annotation)):
            if isinstance(inner, type) and issubclass(inner, BaseModel):
                yield from ((name, *path) for path in _key_paths(inner))
