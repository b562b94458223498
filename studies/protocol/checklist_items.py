"""Weighted items, as a protocol lists them or as a case's `checklist` column holds them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from pydantic import Field, ValidationError, field_validator

from juryroom.core.errors import BadRow
from juryroom.core.messages import Message
from juryroom.core.spelling import normalized
from raters.terms.rules import Number, Section
from studies.protocol.field_types import Line, lines_of

MAX_ITEMS = 60
BULLET = re.compile(r"([-*•]|\d{1,2}[.)])\s+(\[ ?\]\s+)?")
WEIGHT = re.compile(r"\s*[(\[]\s*([-+−–—]?)\s*(\d{1,6}(?:[.,]\d{1,6})?)\s*(points?|pts?\.?)?\s*[)\]][.;,]?$", re.I)
SIGNED = re.compile(r"[(\[]\s*[-+−–—]\s*\d[^)\]]{0,20}[)\]]")
AFTER_A_WEIGHT = re.compile(r"(?<=\d[)\]])\s*[;|]\s*")


class Item(Section):
    key: Line = Field(pattern=r"^[a-z0-9][a-z0-9_-]{0,39}$")
    text: Line = Field(min_length=1, max_length=2000)
    weight: Number = Field(default=1, ge=-1000, le=1000)

    @field_validator("weight")
    @classmethod
    def _counts(cls, weight: float) -> float:
        if not weight:
            raise ValueError(Message("A weight is above 0 for something wanted, or below 0 for a fault"))
        return weight

    def as_line(self) -> str:
        return f"{self.text} ({self.weight:+g})"


def weighed(lines: Sequence[str]) -> list[dict[str, Any]]:
    """Splits lines into text and weight. A bare (5) is a weight among other weights, and alone it could be text."""
    endings = [WEIGHT.search(line) for line in lines]
    has_weights = any(end and (end[1] or end[3]) for end in endings) or all(endings)
    items = []
    for line, end in zip(lines, endings, strict=True):
        start = bullet.end() if (bullet := BULLET.match(line)) else 0
        if end and has_weights:
            weight = ("-" if end[1] not in ("", "+") else "") + end[2].replace(",", ".")
            items.append({"text": line[start : end.start()], "weight": weight})
        elif end or SIGNED.search(line):
            raise ValueError(
                Message("“{line}” seems to hold a weight. End it with its signed weight, such as (+1)", line=line[:60])
            )
        else:
            items.append({"text": line[start:]})
    return items


def item_lines(text: str) -> list[str]:
    """Items with weights may also be typed on one line. One that a file's objects gave starts with a dash."""
    lines = lines_of(text)
    return AFTER_A_WEIGHT.split(lines[0]) if len(lines) == 1 and not lines[0].startswith("- ") else lines


def listed_in(entries: Sequence[Any]) -> str | None:
    """Turns a file's list of items into the lines that a case stores. HealthBench says `criterion` and `points`."""
    lines: list[str] = []
    weighted = False
    for entry in entries:
        fields = (
            {normalized(name): cell for name, cell in entry.items()} if isinstance(entry, dict) else {"text": entry}
        )
        text = next((fields[name] for name in ("text", "criterion", "item") if fields.get(name)), None)
        weight = next((fields[name] for name in ("weight", "points") if fields.get(name) is not None), None)
        if not isinstance(text, str):
            return None
        if lines and isinstance(entry, dict) and weighted != (weight is not None):
            raise BadRow("Some of the checklist's items have a weight, and some have none. Give each one.")
        weighted = weight is not None
        if weight is not None and not re.fullmatch(r"[-+]?\d{1,6}(\.\d+)?", str(weight).strip()):
            raise BadRow("The checklist's weight “{weight}” is not a plain number.", weight=str(weight)[:40])
        lines.append(f"- {' '.join(text.split())}" + ("" if weight is None else f" ({round(float(weight), 4):+g})"))
    return "\n".join(lines)


@lru_cache(maxsize=4096)
def items_in(text: str) -> list[Item]:
    """Reads a case's own items, one to a line, numbered from 1."""
    if text.startswith("```"):
        raise BadRow("Write the checklist with one item to a line, or as a list of objects that each have a `text`.")
    if len(lines := item_lines(text)) > MAX_ITEMS:
        raise BadRow(
            "A checklist has at most {max_items} items, and this has {count}.", max_items=MAX_ITEMS, count=len(lines)
        )
    try:
        return [Item(key=str(number), **item) for number, item in enumerate(weighed(lines), start=1)]
    except ValidationError:
        raise BadRow("Each checklist item needs a text, and any weight lies within ±1,000 and is not 0.") from None
    except ValueError as doubt:
        raise BadRow("{message}.", message=doubt.args[0]) from None
