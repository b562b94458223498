"""What a page may know about a task. There is no name, id or purpose in it, so none can leak from it."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count

from studies.formats.cells import MATERIALS, Content
from studies.models import Case, Output, Study, Task
from studies.models.material import Prompted
from tenancy.refusals import Conflict


@dataclass(frozen=True)
class Shown:
    prompt: Content
    materials: dict[str, Content]
    outputs: list[Content]


def shown_as(setting: Prompted, outputs: Sequence[Content]) -> Shown:
    materials = {name: setting.materials[name] for name in MATERIALS if name in setting.materials}
    return Shown(setting.prompt, materials, list(outputs))


def shown_in(task: Task) -> Shown:
    if task.gold:
        return shown_as(task.gold, [task.gold.outputs[index] for index in task.order])
    assert task.unit
    contents = {
        str(pk): text for pk, text in Output.objects.filter(pk__in=task.unit.outputs).values_list("pk", "content")
    }
    return shown_as(task.unit.case, [contents[task.unit.outputs[index]] for index in task.order])


def random_preview(study: Study) -> Shown:
    """Leases nothing and stores nothing."""
    comparable = Case.objects.filter(study=study).annotate(size=Count("outputs")).filter(size__gte=2)
    case_ids = list(comparable.values_list("pk", flat=True)[:1000])
    if not case_ids:
        raise Conflict("A preview needs a case with outputs from two systems. Upload the outputs first.")
    case = Case.objects.get(pk=random.choice(case_ids))
    return shown_as(case, list(Output.objects.filter(case=case).order_by("?").values_list("content", flat=True)[:2]))
