"""Which units an addition's outputs are owed."""

from studies.design.growth import units_of_addition
from studies.design.layout import PlannedUnit
from studies.models import Study
from studies.work import material


def units_for(study: Study, addition: int) -> list[PlannedUnit]:
    """Returns the units for the outputs that are stored under this change's number. It reads only their cases."""
    new = dict(material.outputs_of_addition(study, addition).values_list("pk", "case"))
    cases = material.candidates_of(study.protocol, set(new.values()))
    gold = study.gold.exclude(use="").values_list("prompt_digest", "digest")
    systems = sorted(study.systems.values_list("name", flat=True))
    return units_of_addition(study.protocol, cases, set(new), list(gold), systems)
