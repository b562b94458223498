"""Settling disputed units. The raters' own answers stay as they are, and agreement is always theirs."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from studies import disputes, sealing
from studies.disputes import JudgedUnit
from studies.drafts import changing
from studies.formats.columns import BadRow
from studies.models import Adjudication, Slot, Study
from studies.questions.base import ABSTAIN, Criterion, Label
from studies.questions.labels import gold_names, is_asked_of_each, recorded
from studies.showing import Shown
from studies.statements import stated
from tenancy.refusals import Conflict, Problem, Refusal


def queue_of(study: Study, member: str) -> Iterator[tuple[JudgedUnit, list[str]]]:
    sealing.require_done_rating(study, member)
    return waiting_in(study)


def waiting_in(study: Study) -> Iterator[tuple[JudgedUnit, list[str]]]:
    """Each unit that waits, with the criteria in dispute."""
    if study.protocol.rules.adjudicate == "none":
        return
    waiting = _still_being_judged(study)
    for unit in disputes.judged_units(study):
        keys = unit.split_on(study.protocol, study.protocol.rules.adjudicate)
        if set(keys) - unit.adjudications.keys() and unit.id not in waiting:
            yield unit, keys


def disputed_unit(study: Study, name: str, member: str) -> tuple[JudgedUnit, list[str]]:
    """It may have been adjudicated before, as a mistake is mended by a further row."""
    sealing.require_done_rating(study, member)
    named = re.fullmatch(r"unit-([0-9]{1,18})", name)
    for unit in disputes.judged_units(study, int(named[1])) if named else ():
        keys = unit.split_on(study.protocol, study.protocol.rules.adjudicate)
        if keys and unit.id not in _still_being_judged(study):
            return unit, keys
    raise Conflict("That unit is not in the queue. `rules.adjudicate` sends units there, once all their raters are in.")


def adjudicate(
    study: Study, unit_name: str, labels: Mapping[str, Any], *, cause: str, evidence: str, reason: str, actor: str
) -> Adjudication:
    """`labels` are about the outputs in the queue's order: as in a gold file, or a list with one for each output."""
    if cause not in Adjudication.Cause.values:
        raise Refusal(Problem(f"The cause is one of {', '.join(Adjudication.Cause.values)}.", field="cause"))
    grounds = {"cause": cause, "evidence": stated(evidence, "evidence"), "reason": stated(reason, "reason")}
    with changing(study, "study.adjudicate", actor=actor, unit=unit_name[:30]) as study:
        unit, keys = disputed_unit(study, unit_name, actor)
        if labels.keys() != set(keys):
            raise Refusal(Problem(f"Give a label for each criterion in dispute: {', '.join(keys)}.", field="labels"))
        shown = disputes.shown_blind(study, unit)
        settled = {key: recorded(_read(study.protocol.by_key[key], labels[key], shown), unit.systems) for key in keys}
        same = {"unit_id": unit.id, "systems": unit.systems, "labels": settled, "author": actor, **grounds}
        latest = Adjudication.objects.filter(unit=unit.id).order_by("pk").last()
        if latest and all(getattr(latest, name) == value for name, value in same.items()):
            return latest  # The form was sent twice.
        return Adjudication.objects.create(
            organization_id=study.organization_id,
            study=study,
            rubric_hash=study.rubric_hash,
            rule=study.protocol.rules.adjudicate,
            **same,
        )


def _read(criterion: Criterion, given: Any, shown: Shown) -> Label:
    outputs = len(shown.outputs)
    each = is_asked_of_each(criterion, outputs)
    if criterion.compares and isinstance(given, list):
        given = dict(zip(gold_names(range(outputs)), given, strict=False))
    try:
        if each and not (isinstance(given, list) and len(given) == outputs):
            raise BadRow(f"Give a list with an answer for each of the {outputs} outputs.")
        labels = [criterion.parse(one, shown.materials, outputs) for one in (given if each else [given])]
        if ABSTAIN in labels:
            raise BadRow("An adjudication cannot abstain. Leave the unit to someone else.")
    except BadRow as bad:
        raise Refusal(Problem(str(bad), field=f"labels.{criterion.key}")) from None
    if each:
        return labels
    return list(labels[0].values()) if criterion.compares and isinstance(labels[0], dict) else labels[0]


def _still_being_judged(study: Study) -> set[int]:
    if study.is_closed:
        return set()
    return set(Slot.objects.filter(study=study, filled=False).values_list("unit", flat=True).iterator())
