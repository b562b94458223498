"""Placing a leaderboard's entrants: their allowance when they join, and then their work, step by step."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from juryroom.core import chance
from juryroom.core.errors import Problem, Refusal
from juryroom.core.messages import Message, listed
from studies.design import placement as design
from studies.design.layout import Candidate, CandidateOutput, Layout, PlannedUnit
from studies.lifecycle.additions.asking import ask_for, reopen
from studies.lifecycle.additions.old_items import ask_again, items_to_judge_again
from studies.lifecycle.additions.units import left_out_systems, usable_cases
from studies.models import Output, Placement, Study
from studies.work.locking import change_study, lock_study
from studies.work.placements import owed_on

ACTOR = "the protocol"
# A few slots may wait long for a rater who has not seen their unit, and the next step need not wait with them.
MAY_BE_OWED = 0.1


class Field:
    """The cases and outputs that can get work, and the pairs that have been bought on them."""

    def __init__(self, study: Study, case_ids: Collection[int], gone: Collection[str] | None = None) -> None:
        self.study, protocol = study, study.protocol
        gold = list(study.gold.exclude(use="").values_list("prompt_digest", "digest"))
        self.layout = Layout(
            protocol, usable_cases(study, case_ids, left_out_systems(study) if gone is None else gone), gold
        )
        self.cases: dict[int, Candidate] = {case.id: case for case in self.layout.cases}
        self.outputs = {case.id: {output.system: output for output in case.outputs} for case in self.layout.cases}

    @cached_property
    def units(self) -> dict[int, tuple[int, list[str]]]:
        """The case and the two systems of each unit between outputs that can still get work, by its id."""
        system_of = {str(output.id): output.system for case in self.layout.cases for output in case.outputs}
        rows = self.study.units.values_list("pk", "case", "outputs").iterator()
        return {
            pk: (case, [system_of[output] for output in outputs])
            for pk, case, outputs in rows
            if all(output in system_of for output in outputs)
        }

    def rivals_of(self, entrant: str) -> dict[int, list[str]]:
        return {
            case: [rival for rival in outputs if rival != entrant and self._may_meet(case, entrant, rival)]
            for case, outputs in self.outputs.items()
            if entrant in outputs
        }

    def bought_by(self, entrant: str) -> dict[int, set[str]]:
        bought: dict[int, set[str]] = defaultdict(set)
        for case, systems in self.units.values():
            if entrant in systems:
                bought[case] |= set(systems) - {entrant}
        return bought

    def unit(self, case: int, *systems: str) -> PlannedUnit:
        return PlannedUnit(self.cases[case], self._shown(case, systems), [1] * self.layout.design.judgments_per_unit)

    def _may_meet(self, case: int, *systems: str) -> bool:
        return not self.layout.is_gold(self.cases[case], self._shown(case, systems))

    def _shown(self, case: int, systems: Sequence[str]) -> list[CandidateOutput]:
        return [self.outputs[case][system] for system in sorted(systems)]


def plan_placements(study: Study, addition: int, systems: Sequence[str], baseline: str) -> list[Placement]:
    """Returns an unsaved placement, with its allowance, for each of the `systems` that an addition brings."""
    _check_baseline(study, baseline)
    if not (study.protocol.is_leaderboard and systems):
        return []
    entrants, settings = list(study.systems.filter(name__in=systems)), study.protocol.design
    field = Field(study, {case for system in entrants for case in system.outputs.values_list("case", flat=True)})
    # Two entrants' meetings are counted once, for the later. The baseline comes first, so that all can afford it.
    entrants.sort(key=lambda system: (system.name != (baseline or study.protocol.analysis.baseline), system.name))
    placements = []
    for place, system in enumerate(entrants):
        later = {other.name for other in entrants[place:]}
        rivals = (len(set(names) - later) for names in field.rivals_of(system.name).values())
        allowance = design.allowance_of(rivals, settings.opponents_per_case)
        placement = Placement(
            organization_id=study.organization_id, study=study, system=system, addition=addition, baseline=baseline
        )
        placement.allowance, placement.to_come = allowance, _most_judgments(study, allowance)
        placement.outcome = "" if allowance else Placement.Outcome.SPENT
        placements.append(placement)
    return placements


def entrants_without_rivals(study: Study, systems: Sequence[str]) -> list[str]:
    """Returns those of these new systems that share no case with another that can get work. A first one needs none."""
    if not (study.protocol.is_leaderboard and systems) or study.systems.count() == 1:
        return []
    outputs = Output.objects.filter(system__study=study)
    can_meet = outputs.filter(case__withdrawal=0).exclude(system__name__in=left_out_systems(study))
    return [
        name
        for name in systems
        if not can_meet.filter(case__in=outputs.filter(system__name=name).values("case"))
        .exclude(system__name=name)
        .exists()
    ]


def end_placements(study: Study, systems: Collection[str]) -> int:
    """Stops placing these systems. Returns the most that their further steps would have asked for."""
    under_way = study.placements.filter(system__name__in=systems, outcome="")
    to_come = sum(under_way.values_list("to_come", flat=True))
    under_way.update(outcome=Placement.Outcome.LEFT, to_come=0)
    return to_come


def resume_placements(study: Study, still_retired: Collection[str]) -> int:
    """Goes on with those that a retirement cut short or left with no rival. Returns the most that they may ask for."""
    gone, met = left_out_systems(study, still_retired), {share.system for share in study.plan.balance if share.units}
    ended = study.placements.filter(Q(outcome=Placement.Outcome.LEFT) | Q(allowance=0)).select_related("system")
    asked = 0
    for placement in ended.exclude(system__name__in=gone).order_by("-pk"):
        if not placement.allowance and placement.system.name not in met:
            field = Field(study, list(placement.system.outputs.values_list("case", flat=True)), gone)
            rivals = field.rivals_of(placement.system.name).values()
            placement.allowance = design.allowance_of(map(len, rivals), study.protocol.design.opponents_per_case)
            met.update(*rivals)  # Two that meet each other need one allowance between them.
        if placement.units_left:
            placement.outcome, placement.to_come = "", _most_judgments(study, placement.units_left)
            placement.save()
            asked += placement.to_come
    return asked


def _most_judgments(study: Study, units: int) -> int:
    judgments = units * study.protocol.design.judgments_per_unit
    return judgments + (design.judged_again(judgments) if study.plan.units else 0)


def _check_baseline(study: Study, baseline: str) -> None:
    if not baseline:
        return
    if not study.protocol.is_leaderboard:
        raise Refusal(Problem(Message("Only an addition to a leaderboard takes a baseline."), field="baseline"))
    systems = sorted(set(study.systems.values_list("name", flat=True)) - left_out_systems(study))
    if baseline not in systems:
        message = Message(
            "“{name}” is not among the systems that can be met: {systems}.", name=baseline, systems=listed(systems[:10])
        )
        raise Refusal(Problem(message, field="baseline"))


def begin_placements(study: Study, placements: Sequence[Placement]) -> None:
    """Call it inside `change_study`. The worker asks for the first step, as that depends on the results."""
    Placement.objects.bulk_create(placements)
    if any(placement.to_come for placement in placements):
        reopen(study)


def due_placements(study: Study) -> list[Placement]:
    """Returns those whose next step can be chosen, as nearly all of the last one is judged."""
    if not (study.protocol.is_leaderboard and study.is_running):
        return []
    waiting = list(study.placements.filter(outcome="").select_related("system").order_by("pk"))
    gone = left_out_systems(study) if waiting else set()
    return [
        placement
        for placement in waiting
        if not placement.steps
        or placement.system.name in gone
        or owed_on(study, placement.steps[-1]) <= MAY_BE_OWED * placement.steps[-1]["judgments"]
    ]


def take_step(study: Study, placement: Placement, standing: design.Standing) -> Study | None:
    """Asks for an entrant's next batch, or ends its placement. It returns the study as it then is.

    The step is chosen without the lock. If the study has changed meanwhile, nothing is done and None is returned:
    the change has outdated the results, so the worker comes back. That also makes it safe to run twice.
    """
    entrant, protocol, rng = placement.system.name, study.protocol, chance.source()
    field = Field(study, list(placement.system.outputs.values_list("case", flat=True)))
    rivals = field.rivals_of(entrant)
    pairs = design.next_step(
        entrant,
        standing,
        rivals,
        field.bought_by(entrant),
        design.step_size(placement.allowance, placement.units_left),
        rng,
        placement.baseline or protocol.analysis.baseline,
        keep_baseline=bool(protocol.analysis.guardrails),  # A guardrail goes by the two's own meetings.
    )
    units = [field.unit(case, entrant, opponent) for case, opponent in pairs]
    again = _old_items(study, placement, field, pairs, rng)
    with transaction.atomic():
        if lock_study(study).revision != study.revision:
            return None
        # Whom it meets would tell how it stands, so the audit log leaves that out.
        action = "study.place" if units else "study.placed"
        with change_study(study, action, actor=ACTOR, change=placement.addition) as study:
            if units:
                _ask_for_step(study, placement, units, again)
            else:
                placement.outcome = _outcome(study, entrant, rivals, standing)
            if placement.outcome:
                placement.to_come = 0
            placement.save()
    return study


def _old_items(
    study: Study, placement: Placement, field: Field, pairs: Sequence[tuple[int, str]], rng: random.Random
) -> list[int]:
    """Returns the units to judge again with this step, out of those from before the entrant joined."""
    per_unit = study.protocol.design.judgments_per_unit
    count = min(design.judged_again(len(pairs) * per_unit), placement.to_come - placement.units_left * per_unit)
    last = study.changes.get(number=placement.addition).last_unit
    return items_to_judge_again(study, [unit for unit in field.units if unit <= last], count, rng) if count > 0 else []


def _ask_for_step(study: Study, placement: Placement, units: Sequence[PlannedUnit], again: Sequence[int]) -> None:
    def last_unit() -> int:
        return study.units.order_by("-pk").values_list("pk", flat=True).first() or 0

    opponents = Counter(output.system for unit in units for output in unit.outputs)
    del opponents[placement.system.name]
    step: dict[str, Any] = {"at": timezone.now().isoformat(), "opponents": dict(opponents), "after_unit": last_unit()}
    step |= {"units": len(units), "judgments": ask_for(study, units), "judged_again": ask_again(study, again)}
    placement.steps.append(step | {"last_unit": last_unit()})
    left = placement.units_left * study.protocol.design.judgments_per_unit
    unspent = placement.to_come - step["judgments"] - step["judged_again"]
    placement.to_come = min(unspent, left + design.judged_again(left))
    if not left:
        placement.outcome = Placement.Outcome.SPENT


def _outcome(study: Study, entrant: str, rivals: dict[int, list[str]], standing: design.Standing) -> str:
    if entrant in left_out_systems(study):
        return Placement.Outcome.LEFT
    everyone = {rival for names in rivals.values() for rival in names}
    return Placement.Outcome.SETTLED if everyone and everyone <= set(standing.settled) else Placement.Outcome.SPENT
