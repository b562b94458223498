"""What a page may know about a task. There is no name, id or purpose in it, so none can leak from it."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Q

from studies.formats.cells import MATERIALS, Content
from studies.models import Case, Output, Study, Task, Unit
from studies.models.material import Prompted
from studies.protocol import Protocol
from studies.questions.ranking import FEWEST
from tenancy.refusals import Conflict

BARE_LINK = re.compile(r"(?<!\S)https?://[^\s<>]*[^\s<>.,;:!?)]")


@dataclass(frozen=True)
class Shown:
    prompt: Content
    materials: dict[str, Content]
    outputs: list[Content]


def content_of(output: Output, protocol: Protocol) -> Content:
    content = output.masked if output.masked and protocol.design.self_naming == "mask" else output.content
    if "outcome" in protocol.forms and isinstance(content, str):
        return BARE_LINK.sub(r"<\g<0>>", content)
    return content


def shown_as(setting: Prompted, outputs: Sequence[Content]) -> Shown:
    materials = {name: setting.materials[name] for name in MATERIALS if name in setting.materials}
    return Shown(setting.prompt, materials, list(outputs))


def shown_unit(protocol: Protocol, unit: Unit, order: Sequence[int]) -> Shown:
    outputs = {str(output.pk): output for output in Output.objects.filter(pk__in=unit.outputs)}
    return shown_as(unit.case, [content_of(outputs[unit.outputs[index]], protocol) for index in order])


def shown_in(task: Task, protocol: Protocol) -> Shown:
    if task.gold:
        return shown_as(task.gold, [task.gold.shown_outputs[index] for index in task.order])
    assert task.unit
    return shown_unit(protocol, task.unit, task.order)


def random_preview(study: Study) -> Shown:
    """Leases nothing and stores nothing."""
    protocol, outputs = study.protocol, Output.objects.filter(case__study=study)
    outputs = outputs.exclude(Q(masked__isnull=False) if protocol.design.self_naming == "exclude" else Q())
    outputs = outputs.exclude(Q(length=0) if protocol.design.empty_outputs == "exclude" else Q())
    enough = outputs.values("case").annotate(size=Count("pk")).filter(size__gte=min(protocol.unit_size, FEWEST))
    case_ids = list(enough.values_list("case", flat=True)[:1000])
    if not case_ids:
        raise Conflict(f"A preview needs a case with the outputs for one {protocol.unit_noun}. Upload them first.")
    case = Case.objects.get(pk=random.choice(case_ids))
    drawn = outputs.filter(case=case).order_by("?")[: protocol.unit_size]
    return shown_as(case, [content_of(output, protocol) for output in drawn])
