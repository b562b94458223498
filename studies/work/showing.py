"""What a page may know about a task. There is no name, id or purpose in it, so none can leak from it."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.db.models import Count, F, Q
from django.utils.translation import gettext as _

from juryroom.core.database.prepared import Given, Prepared
from juryroom.core.errors import Conflict
from studies.content.blinded_columns import MasksByText, shown_content, text_key, turns_of
from studies.content.blinding import ranges_of
from studies.content.blinding_rules import ENGLISH_MASK
from studies.content.turns import Content
from studies.formats.cells import MATERIALS
from studies.models import Case, Gold, Output, Study, Task, Unit
from studies.models.material import Prompted
from studies.protocol.schema import Protocol

BARE_LINK = re.compile(r"(?<!\S)https?://[^\s<>]*[^\s<>.,;:!?)]")

_unit = Prepared[Unit](
    lambda: (
        Unit.objects.filter(pk=Given("pk")).select_related("case").only("outputs", "case__prompt", "case__materials")
    )
)
_gold = Prepared[Gold](lambda: Gold.objects.filter(pk=Given("pk")).only("prompt", "materials", "outputs", "blinding"))


@dataclass(frozen=True)
class Shown:
    prompt: Content
    materials: dict[str, Content]
    outputs: list[Content]


def content_of(output: Output, protocol: Protocol) -> Content:
    content = shown_content(output.content, output.blinding)
    if protocol.is_done_elsewhere and isinstance(content, str):
        return BARE_LINK.sub(r"<\g<0>>", content)
    return content


def shown_as(setting: Prompted, outputs: Sequence[Content]) -> Shown:
    materials = {name: setting.materials[name] for name in MATERIALS if name in setting.materials}
    return Shown(setting.prompt, materials, list(outputs))


def shown_unit(protocol: Protocol, unit_id: int, order: Sequence[int]) -> Shown:
    [unit] = _unit.all(pk=unit_id)
    outputs = _outputs_by_id([unit.outputs[index] for index in order], "content", "blinding")
    return shown_as(unit.case, [content_of(output, protocol) for output in outputs])


def unit_as_gold(protocol: Protocol, unit_id: int, order: Sequence[int], masks: MasksByText | None = None) -> Shown:
    """Outputs stay whole, for the next study to blind. Masks go along, as that study may not know these systems.

    They are added to `masks` if that is given. Otherwise they are written into the text, in English.
    """
    [unit] = _unit.all(pk=unit_id)
    contents = []
    for output in _outputs_by_id([unit.outputs[index] for index in order], "content", "masked", "blinding"):
        names_itself = output.masked or "masked" in (output.blinding or {})
        if not names_itself or protocol.design.self_naming == "keep":
            contents.append(output.content)
        elif masks is not None and (ranges := ranges_of(output.blinding, "masked")):
            masks[text_key(unit.case.prompt, turns_of(output.content))] = ranges
            contents.append(output.content)
        else:
            contents.append(shown_content(output.content, output.blinding, ENGLISH_MASK))
    return shown_as(unit.case, contents)


def shown_in(task: Task, protocol: Protocol) -> Shown:
    if task.unit_id:
        return shown_unit(protocol, task.unit_id, task.order)
    [item] = _gold.all(pk=task.gold_id)
    return shown_as(item, [item.shown_outputs[index] for index in task.order])


def names_and_lengths(output_ids: Sequence[str]) -> list[tuple[str, int]]:
    """For the record alone: no page may have them."""
    outputs: Any = _outputs_by_id(output_ids, "length") if output_ids else []
    return [(output.name, output.length) for output in outputs]


def _outputs_by_id(ids: Sequence[str], *columns: str) -> list[Output]:
    found = {str(one.pk): one for one in _outputs(len(ids), columns).all(**{f"id{n}": pk for n, pk in enumerate(ids)})}
    return [found[pk] for pk in ids]


@cache
def _outputs(count: int, columns: tuple[str, ...]) -> Prepared[Output]:
    ids: list[Any] = [Given(f"id{number}", "uuid") for number in range(count)]
    named = {"name": F("system__name")} if "length" in columns else {}
    return Prepared[Output](lambda: Output.objects.filter(pk__in=ids).only(*columns).annotate(**named))


def random_preview(study: Study) -> Shown:
    """Leases nothing and stores nothing."""
    protocol, outputs = study.protocol, Output.objects.filter(case__study=study)
    outputs = outputs.exclude(Q(masked__isnull=False) if protocol.design.self_naming == "exclude" else Q())
    outputs = outputs.exclude(Q(length=0) if protocol.design.empty_outputs == "exclude" else Q())
    enough = outputs.values("case").annotate(size=Count("pk")).filter(size__gte=protocol.fewest_outputs)
    case_ids = list(enough.values_list("case", flat=True)[:1000])
    if not case_ids:
        raise Conflict(
            _("A preview needs a case with the outputs for one {unit_noun}. Upload them first.").format(
                unit_noun=protocol.unit_name
            )
        )
    case = Case.objects.get(pk=random.choice(case_ids))
    drawn = outputs.filter(case=case).order_by("?")[: protocol.unit_size]
    return shown_as(case, [content_of(output, protocol) for output in drawn])
