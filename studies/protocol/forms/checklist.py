"""The checklist form: yes or no on each item. Items carry weights, and a negative one marks a fault."""

import re
from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal

from pydantic import Field, ValidationError, field_validator

from juryroom.core import wording
from juryroom.core.errors import BadRow
from juryroom.core.spelling import folded, normalized
from juryroom.core.wording import say, with_commas
from raters.terms.rules import Number, Section
from studies.protocol.forms.base import YES_NO, Criterion, Label, Line, Materials, Part, Text, lines_of, state_in

MAX_ITEMS = 60
BULLET = re.compile(r"([-*•]|\d{1,2}[.)])\s+(\[ ?\]\s+)?")
WEIGHT = re.compile(r"\s*[(\[]\s*([-+−–—]?)\s*(\d{1,6}(?:[.,]\d{1,6})?)\s*(points?|pts?\.?)?\s*[)\]][.;,]?$", re.I)
SIGNED = re.compile(r"[(\[]\s*[-+−–—]\s*\d[^)\]]{0,20}[)\]]")
AFTER_A_WEIGHT = re.compile(r"(?<=\d[)\]])\s*[;|]\s*")
KEYED = re.compile(r"([a-z0-9][a-z0-9_-]{0,39}):\s+")
MET = {
    **dict.fromkeys(("yes", "y", "true", "1", "1.0", "met", "x", "ja", "oui", "是"), True),
    **dict.fromkeys(("no", "n", "false", "0", "0.0", "not met", "nein", "non", "否"), False),
}


class Item(Section):
    key: Line = Field(pattern=r"^[a-z0-9][a-z0-9_-]{0,39}$")
    text: Line = Field(min_length=1, max_length=2000)
    weight: Number = Field(default=1, ge=-1000, le=1000)

    @field_validator("weight")
    @classmethod
    def _counts(cls, weight: float) -> float:
        if not weight:
            raise ValueError(say("A weight is above 0 for something wanted, or below 0 for a fault"))
        return weight

    def as_line(self) -> str:
        return f"{self.text} ({self.weight:+g})"


def _weighed(lines: Sequence[str]) -> list[dict[str, Any]]:
    """A bare (5) is a weight among other weights. Alone it could be text, as in “Gives the sum (5)”."""
    found = [WEIGHT.search(line) for line in lines]
    weights = any(end and (end[1] or end[3]) for end in found) or all(found)
    items = []
    for line, end in zip(lines, found, strict=True):
        start = bullet.end() if (bullet := BULLET.match(line)) else 0
        if end and weights:
            weight = ("-" if end[1] not in ("", "+") else "") + end[2].replace(",", ".")
            items.append({"text": line[start : end.start()], "weight": weight})
        elif end or SIGNED.search(line):
            raise ValueError(
                say("“{line}” seems to hold a weight. End it with its signed weight, such as (+1)", line=line[:60])
            )
        else:
            items.append({"text": line[start:]})
    return items


def _lines_in(text: str) -> list[str]:
    """Items with weights may also be typed on one line. One that a file's objects gave starts with a dash."""
    lines = lines_of(text)
    return AFTER_A_WEIGHT.split(lines[0]) if len(lines) == 1 and not lines[0].startswith("- ") else lines


def listed_in(entries: Sequence[Any]) -> str | None:
    """A file's list of weighted items as the lines that a case stores. HealthBench says `criterion` and `points`."""
    lines: list[str] = []
    weighted = False
    for entry in entries:
        fields = {normalized(name): one for name, one in entry.items()} if isinstance(entry, dict) else {"text": entry}
        text = next((fields[name] for name in ("text", "criterion", "item") if fields.get(name)), None)
        weight = next((fields[name] for name in ("weight", "points") if fields.get(name) is not None), None)
        if not isinstance(text, str):
            return None
        if lines and isinstance(entry, dict) and weighted != (weight is not None):
            raise BadRow(say("Some of the checklist's items have a weight, and some have none. Give each one."))
        weighted = weight is not None
        if weight is not None and not re.fullmatch(r"[-+]?\d{1,6}(\.\d+)?", str(weight).strip()):
            raise BadRow(say("The checklist's weight “{weight}” is not a plain number.", weight=str(weight)[:40]))
        lines.append(f"- {' '.join(text.split())}" + ("" if weight is None else f" ({round(float(weight), 4):+g})"))
    return "\n".join(lines)


@lru_cache(maxsize=4096)
def items_in(text: str) -> list[Item]:
    """A case's own items, one to a line, numbered from 1."""
    if text.startswith("```"):
        raise BadRow(
            say("Write the checklist with one item to a line, or as a list of objects that each have a `text`.")
        )
    if len(lines := _lines_in(text)) > MAX_ITEMS:
        raise BadRow(
            say(
                "A checklist has at most {max_items} items, and this has {count}.",
                max_items=MAX_ITEMS,
                count=len(lines),
            )
        )
    try:
        return [Item(key=str(number), **item) for number, item in enumerate(_weighed(lines), start=1)]
    except ValidationError:
        raise BadRow(say("Each checklist item needs a text, and any weight lies within ±1,000 and is not 0.")) from None
    except ValueError as doubt:
        raise BadRow(say("{message}.", message=doubt.args[0])) from None


def is_met(cell: Any) -> bool:
    if (met := MET.get(folded(str(cell)))) is None:
        raise BadRow(say("The answer “{cell}” to a checklist item is not yes or no, or 1 or 0.", cell=str(cell)[:60]))
    return met


class Checklist(Criterion):
    """The label says for each item's key whether it is true of the output."""

    form: Literal["checklist"]
    question: Text = Field(default="Which of these are true of the response?", min_length=1, max_length=500)
    items: list[Item] = Field(default=[], max_length=MAX_ITEMS)
    tolerance: Number = Field(default=0.8, gt=0, le=1)

    @field_validator("items", mode="before")
    @classmethod
    def _as_people_write_them(cls, items: Any) -> Any:
        items = _lines_in(items) if isinstance(items, str) else items
        if isinstance(items, dict):
            items = [f"{key}: {text}" for key, text in items.items()]
        if not isinstance(items, list):
            return items
        entries = list(map(_unwrapped, items))
        read = iter(_weighed([entry for entry in entries if isinstance(entry, str)]))
        return [
            {"key": str(number)} | (_keyed(next(read)) if isinstance(entry, str) else entry)
            for number, entry in enumerate(entries, start=1)
        ]

    @field_validator("items")
    @classmethod
    def _distinct(cls, items: list[Item]) -> list[Item]:
        if len({normalized(item.key) for item in items}) < len(items):
            raise ValueError(say("Give each item a key of its own"))
        return items

    def items_for(self, materials: Materials) -> list[Item]:
        text = materials.get("checklist")
        return self.items or (items_in(text) if isinstance(text, str) else [])

    def parts(self, materials: Materials, outputs: int) -> Sequence[Part]:
        return [Part(f"item.{item.key}", item.text, YES_NO) for item in self.items_for(materials)]

    def read(self, given: Any) -> Label:
        return {name.removeprefix("item."): value == "yes" for name, value in given.items()}

    def parse(self, cell: Any, materials: Materials, outputs: int) -> Label:
        """The keys of the items that are true, or yes or no for each item in turn."""
        keys = [item.key for item in self.items_for(materials)]
        if not keys:
            raise BadRow(
                say(
                    "The criterion {key} takes its items from each row's checklist, and this row has none.",
                    key=self.key,
                )
            )
        if isinstance(cell, dict) and cell.keys() == set(keys):
            return {key: is_met(cell[key]) for key in keys}
        words = [folded(str(word)) for word in (cell if isinstance(cell, list) else re.split(r"[\s,;|]+", str(cell)))]
        words = [word.removesuffix(".0") for word in words if word]
        if words in ([], ["none"]) or (set(words) <= set(keys) and len(set(words)) == len(words)):
            return {key: key in words for key in keys}
        if len(words) == len(keys) and all(word in MET for word in words):
            return {key: MET[word] for key, word in zip(keys, words, strict=True)}
        return state_in(
            cell, say("does not list the items that are true, from {keys}, or say none", keys=with_commas(keys))
        )

    def is_hit(self, given: Label, expected: Label) -> bool:
        return sum(given[key] == met for key, met in expected.items()) / len(expected) >= self.tolerance

    def points(self, label: Label) -> Mapping[Hashable, Hashable]:
        return label

    def in_words(self, label: Label, materials: Materials, names: Mapping[str, str]) -> str:
        return wording.lines(
            say("Yes: {text}", text=item.text) if label[item.key] else say("No: {text}", text=item.text)
            for item in self.items_for(materials)
        )

    def worth(self, label: Label, materials: Materials) -> float | None:
        items = self.items_for(materials)
        return score(items, [label[item.key] for item in items]) if len(label) == len(items) else None

    def scoring(self) -> Any:
        return {item.key: item.weight for item in self.items}, self.tolerance


def score(items: Sequence[Item], met: Sequence[bool]) -> float:
    """The points earned, over the most that can be. A list of faults alone starts at 1, and each takes its share."""
    earned = sum(item.weight for item, true in zip(items, met, strict=True) if true)
    if most := sum(item.weight for item in items if item.weight > 0):
        return earned / most
    return 1 - earned / sum(item.weight for item in items)


def _unwrapped(item: Any) -> Any:
    """YAML reads “- key: text” as a mapping."""
    if isinstance(item, dict) and len(item) == 1 and not item.keys() & Item.model_fields.keys():
        return "{}: {}".format(*next(iter(item.items())))
    return item if isinstance(item, dict) else str(item).strip()


def _keyed(item: dict[str, Any]) -> dict[str, Any]:
    keyed = KEYED.match(item["text"])
    return item | {"key": keyed[1], "text": item["text"][keyed.end() :]} if keyed else item
