"""What a look finds and what the release gate says, under the protocol as it was frozen."""

from dataclasses import replace
from typing import Any

from analytics.document.choices import quietly
from analytics.document.criterion import answers_of
from analytics.stats import confidence
from analytics.study import looks
from analytics.study.answers import LIVE, Source
from analytics.study.choices import choices_of
from analytics.study.conduct import standing_exclusions
from analytics.study.forms import choices_for
from analytics.study.schedule import NO_LOOK, Footing, Schedule
from studies.formats import judged
from studies.formats.dossier import Dossier
from tenancy.wording import paragraph, say


def look_at(dossier: Dossier, number: int) -> tuple[looks.Finding, int, float]:
    """What that look finds, how many judgments it goes by, and its level."""
    schedule = Schedule(dossier)
    footing, found = schedule.at_look(number), dossier.judgments
    criteria, systems = _glance(dossier, footing), [one.system for one in dossier.plan.balance if one.units]
    judgments = int((found.each(judged.counts) & (found.unit <= (footing.last_unit or 0))).sum())
    return looks.finding_of(schedule.frozen, criteria, systems), judgments, schedule.levels[number - 1]


def _glance(dossier: Dossier, footing: Footing, *, with_excluded: bool = False) -> dict[str, Any]:
    """At the criteria that decide."""
    frozen, source, criteria = dossier.protocols[0], Source(dossier, LIVE, footing.last_unit), {}
    with confidence.at_level(frozen.analysis.confidence):
        choices = replace(choices_of(source, frozen, quietly), spent=footing.spent)
        for key in looks.criteria_to_decide(frozen):
            gathered = source.gather(frozen.by_key[key], dossier.as_frozen(key))
            own, evidence = choices_for(frozen.by_key[key], gathered, choices), gathered.part()
            answers = answers_of(
                (with_excluded and evidence.with_excluded) or evidence.adjudicated or evidence.raw, own
            )[0]
            criteria[key] = looks.glance(answers.table, answers.scale, own)
    return criteria


def gate_of(dossier: Dossier) -> dict[str, Any] | None:
    frozen, schedule = dossier.protocols[0], Schedule(dossier)
    if not frozen.analysis.candidate:
        return None
    if isinstance(footing := schedule.of_the_gate(), str):
        return {"status": looks.UNDECIDED, "final": footing == NO_LOOK, "reason": footing}
    gate = looks.gate_of(frozen, _glance(dossier, footing))
    reasons, exclusions = [looks.reason_for(gate)], standing_exclusions(dossier)
    if footing.spent < 1 and not dossier.plan.looks:
        reasons.append(say("The study was closed early with its results in sight, so the intervals are wider."))
    if exclusions and looks.gate_of(frozen, _glance(dossier, footing, with_excluded=True))["status"] != gate["status"]:
        if gate["status"] == looks.UNDECIDED:
            reasons.append(say("It was decided before judgments were excluded. To settle it, clone the study."))
        elif not all(row["declared"] for row in exclusions):
            gate |= {"status": looks.UNDECIDED, "outcome": looks.GO_ON}
            doubt = say(
                "The answer changes with exclusions that the protocol did not declare, so the gate gives none. "
                "Without the excluded judgments:"
            )
            reasons.insert(0, doubt)
    return gate | {"final": True, "reason": paragraph(reasons)}
