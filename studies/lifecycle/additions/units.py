"""Which units an addition's outputs are owed."""

from collections.abc import Collection
from dataclasses import replace

from studies.design.growth import units_of_addition
from studies.design.layout import Candidate, Layout, PlannedUnit
from studies.models import Change, Study
from studies.work import material


def units_for(study: Study, addition: int, new_systems: Collection[str] = ()) -> list[PlannedUnit]:
    """Returns the units for the outputs that are stored under this change's number. It reads only their cases."""
    new = dict(material.outputs_of_addition(study, addition).values_list("pk", "case"))
    gold = study.gold.exclude(use="").values_list("prompt_digest", "digest")
    if study.protocol.is_leaderboard:  # There, new systems get their units step by step.
        cases = usable_cases(study, set(new.values()), without=new_systems)
        return list(Layout(study.protocol, cases, list(gold)).even_pairs(new))
    cases = material.candidates_of(study.protocol, set(new.values()))
    systems = sorted(study.systems.values_list("name", flat=True))
    return units_of_addition(study.protocol, cases, set(new), list(gold), systems)


def usable_cases(study: Study, case_ids: Collection[int], without: Collection[str] = ()) -> list[Candidate]:
    """Returns those of these cases that may get new work, with only the outputs that may."""
    withdrawals = study.changes.filter(kind=Change.Kind.WITHDRAWAL).values_list("details", flat=True)
    keys = {key for details in withdrawals for key in details.get("cases", ())}
    withdrawn = {pk for pk, key in study.cases.values_list("pk", "key") if key in keys} if keys else set()
    left_out = left_out_systems(study).union(without)
    return [
        replace(case, outputs=[output for output in case.outputs if output.system not in left_out])
        for case in material.candidates_of(study.protocol, set(case_ids) - withdrawn)
    ]


def left_out_systems(study: Study) -> set[str]:
    """Returns the systems that get no new work: those that are withdrawn, or retired and not brought back."""
    withdrawn, retired = set[str](), set[str]()
    links = study.changes.filter(kind__in=[Change.Kind.WITHDRAWAL, Change.Kind.RETIREMENT]).order_by("number")
    for kind, details in links.values_list("kind", "details"):
        (retired if kind == Change.Kind.RETIREMENT else withdrawn).update(details.get("systems", ()))
        retired.difference_update(details.get("returned", ()))
    return withdrawn | retired
