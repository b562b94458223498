"""The units that came with a study's additions, as a judge is asked about them."""

from collections.abc import Iterator
from dataclasses import replace

from juryroom.core.chunks import batched
from studies.design.layout import Candidate, Layout, PlannedUnit
from studies.models import Output, Study, Unit
from studies.work import material


def added_units(study: Study, *, sampled: bool, after: int = 0) -> list[PlannedUnit]:
    """Returns people's units, or the others, of the cases that have gained an output since this change."""
    systems = dict(study.systems.filter(withdrawal=0).values_list("pk", "name"))
    cases = set(Output.objects.filter(system__in=list(systems), addition__gt=after).values_list("case", flat=True))
    if sampled:
        return [
            unit for ids in batched(cases, 500) for unit in _peoples_units(material.candidates_of(study.protocol, ids))
        ]
    for ids in batched(list(cases), 500):
        cases.difference_update(Unit.objects.filter(case__in=ids, referral=None).values_list("case", flat=True))
    if not cases or study.protocol.is_leaderboard:  # There, a pair is worth judging only once it is chosen.
        return []
    gold = list(study.gold.exclude(use="").values_list("prompt_digest", "digest"))
    candidates = [
        replace(case, outputs=[output for output in case.outputs if output.system in systems.values()])
        for case in material.candidates_of(study.protocol, cases)
    ]
    layout = Layout(study.protocol, candidates, gold, systems=sorted(systems.values()))
    return [*layout.units(), *layout.units(beyond_the_sample=True)]


def _peoples_units(cases: list[Candidate]) -> Iterator[PlannedUnit]:
    """Reads them as they were dealt, since a layout of other cases would deal other pairs. No slots are planned."""
    by_id = {case.id: case for case in cases}
    units = Unit.objects.filter(case__in=list(by_id), referral=None, withdrawn=False)
    for case_id, shown in units.values_list("case", "outputs"):
        case = by_id[case_id]
        if len(outputs := [output for output in case.outputs if str(output.id) in shown]) == len(shown):
            yield PlannedUnit(case, outputs, [])
