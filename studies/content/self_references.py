"""Finds the names by which an output gives away what wrote it."""

import re

from studies.content.makers import FAMILIES

INTRODUCTION = re.compile(
    r"(?i:\b(?:i am|i['’]m|i was|my name is|as|soy|je suis|ich bin)\b|我是|作为|私は)[^.!?。\n]{0,120}"
)


def find_self_references(
    text: str, *, systems: tuple[str, ...] = (), extra_terms: tuple[str, ...] = (), prompt: str = ""
) -> list[tuple[int, int]]:
    """Returns the sorted, non-overlapping code point ranges of the names to mask."""
    names = {*(system for system in systems if len(system) >= 3 and not system.islower()), *extra_terms}
    for family in FAMILIES.values():
        names.update(family.models, family.homonyms, family.labs)
    either = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    name = re.compile(rf"(?<![A-Za-z0-9])(?:{either})(?:[- ]?\d+(?:\.\d+)?)?(?![A-Za-z0-9])")
    return [match.span() for passage in INTRODUCTION.finditer(text) for match in name.finditer(text, *passage.span())]
