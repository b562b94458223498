"""Lists the passages that raters will not see, each in its context, for the team to check."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext as _

from juryroom.core.database.ordering import NaturalOrder
from juryroom.core.errors import Problem, Refusal
from studies.content.blinded_columns import whole_text
from studies.content.blinding import Blinding, ranges_of
from studies.content.turns import Content, opening_of
from studies.models import Gold, Output, Study
from studies.protocol.forms.base import ORDINALS

Kind = Literal["masked", "hidden"]
KINDS: tuple[Kind, ...] = ("masked", "hidden")
UNDONE = {"masked": "unmasked", "hidden": "unhidden"}
CONTEXT = 80  # Characters on each side.


@dataclass(frozen=True)
class Text:
    """An output of a case, or of a gold item."""

    id: str
    case: str
    system: str | None  # None for gold.
    prompt: Content
    content: Content
    blinding: Blinding | None


@dataclass(frozen=True)
class Passage:
    start: int
    end: int
    before: str
    text: str
    after: str
    undone: bool


@dataclass(frozen=True)
class Listed:
    output: str
    case: str
    system: str | None
    prompt: str
    passages: list[Passage]


def ids_with_passages(study: Study, kind: Kind) -> list[str]:
    """Returns the outputs that have such a passage, undone or not. Gold comes first."""
    ids = []
    for item in Gold.objects.filter(study=study, blinding__isnull=False).order_by("digest").only("blinding", "digest"):
        for place, blinding in zip(ORDINALS, item.blinding or [], strict=False):
            if blinding and blinding.keys() & {kind, UNDONE[kind]}:
                ids.append(f"{item}.{place}")
    outputs = Output.objects.filter(case__study=study, blinding__has_any_keys=[kind, UNDONE[kind]])
    outputs = outputs.order_by(NaturalOrder("case__key"), "case", "system")
    return ids + [str(pk) for pk in outputs.values_list("pk", flat=True)]


def listing(study: Study, ids: Sequence[str], kind: Kind) -> list[Listed]:
    return [
        Listed(text.id, text.case, text.system, opening_of(text.prompt, 200), _passages(text, kind))
        for text in texts_by_id(study, ids)
    ]


def text_by_id(study: Study, output_id: str) -> Text:
    for text in texts_by_id(study, [output_id]):
        return text
    raise Refusal(Problem(_("The study has no such output. It may have been removed."), field="output"))


def texts_by_id(study: Study, ids: Sequence[str]) -> list[Text]:
    """Returns the texts with these ids, leaving out any that the study does not have."""
    output_ids, gold = [], Q(pk=None)
    for text_id in ids:
        if text_id.startswith("gold-"):
            gold |= Q(digest__startswith=text_id.removeprefix("gold-").partition(".")[0])
        else:
            with suppress(ValueError):
                output_ids.append(UUID(text_id))
    outputs = Output.objects.filter(case__study=study, pk__in=output_ids).select_related("case", "system")
    texts = [text_of_output(output) for output in outputs]
    for item in study.gold.filter(gold):
        texts += texts_of_gold(item)
    by_id = {text.id: text for text in texts}
    return [by_id[text_id] for text_id in ids if text_id in by_id]


def text_of_output(output: Output) -> Text:
    case = output.case
    return Text(str(output.pk), case.key, output.system.name, case.prompt, output.content, output.blinding)


def texts_of_gold(item: Gold) -> list[Text]:
    return [
        Text(f"{item}.{place}", str(item), None, item.prompt, content, blinding)
        for place, content, blinding in zip(ORDINALS, item.outputs, item.blindings, strict=False)
    ]


def _passages(text: Text, kind: Kind) -> list[Passage]:
    whole, passages = whole_text(text.content), []
    for key in (kind, UNDONE[kind]):
        for start, end in ranges_of(text.blinding, key):
            before, after = whole[max(0, start - CONTEXT) : start], whole[end : end + CONTEXT]
            if start > CONTEXT:
                before = f"…{before}"
            if end + CONTEXT < len(whole):
                after = f"{after}…"
            passages.append(Passage(start, end, before, whole[start:end], after, undone=key != kind))
    return sorted(passages, key=lambda passage: passage.start)
