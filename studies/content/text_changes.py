"""What changed between two texts, word by word, for people to read."""

import json
import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any, Literal

# Chinese and Japanese set no words apart, so each of their characters counts as one.
WORD = re.compile(r"\s+|[\u2e80-\u9fff\uff00-\uffef]|[^\s\u2e80-\u9fff\uff00-\uffef]+")
CONTEXT = 24  # How many unchanged words and spaces are shown on each side of a change.
MOST_COMPARED = 10_000  # The comparison is quadratic, so a longer stretch is shown as replaced whole.
LONGEST_SHOWN_TWICE = 60


@dataclass(frozen=True)
class Passage:
    kind: Literal["same", "removed", "added"]
    text: str


def changed_passages(before: str, after: str) -> list[Passage]:
    """Returns every removed and added passage in full, with a few of the unchanged words around it."""
    old, new = WORD.findall(before), WORD.findall(after)
    start = _shared_start(old, new)
    shared_end = _shared_start(old[start:][::-1], new[start:][::-1])
    opening, ending = old[:start], old[len(old) - shared_end :]
    old, new = old[start : len(old) - shared_end], new[start : len(new) - shared_end]

    passages = [Passage("same", ("… " if len(opening) > CONTEXT else "") + "".join(opening[-CONTEXT:]))]
    for removed, added, kept in _edits(old, new):
        if len(kept) > 2 * CONTEXT:
            kept = [*kept[:CONTEXT], " … ", *kept[-CONTEXT:]]
        passages += [Passage("removed", _visible(removed)), Passage("added", _visible(added))]
        passages.append(Passage("same", "".join(kept)))
    passages.append(Passage("same", "".join(ending[:CONTEXT]) + (" …" if len(ending) > CONTEXT else "")))
    return [passage for passage in passages if passage.text]


def describe_change(change: dict[str, Any]) -> dict[str, Any]:
    """Lays out one key of an amendment for studies/parts/change.html: short values whole, and long ones as a diff."""
    before, after = (json.dumps(change[side], ensure_ascii=False, sort_keys=True) for side in ("before", "after"))
    if max(len(before), len(after)) <= LONGEST_SHOWN_TWICE:
        return {"key": change["key"], "before": before, "after": after}
    if isinstance(change["before"], str) and isinstance(change["after"], str):
        before, after = change["before"], change["after"]
    return {"key": change["key"], "passages": changed_passages(before, after)}


def _shared_start(old: list[str], new: list[str]) -> int:
    for index, (old_word, new_word) in enumerate(zip(old, new, strict=False)):
        if old_word != new_word:
            return index
    return min(len(old), len(new))


def _edits(old: list[str], new: list[str]) -> list[tuple[list[str], list[str], list[str]]]:
    """Returns, for each edit, the words that it removes, those that it adds, and those that follow unchanged."""
    if max(len(old), len(new)) > MOST_COMPARED:
        return [(old, new, [])]
    edits, old_end, new_end = [], 0, 0
    for old_start, new_start, length in SequenceMatcher(None, old, new).get_matching_blocks():
        kept = old[old_start : old_start + length]
        if length == 1 and kept[0].isspace():  # A shared space alone would chop a rewritten sentence into pieces.
            continue
        edits.append((old[old_end:old_start], new[new_end:new_start], kept))
        old_end, new_end = old_start + length, new_start + length
    return edits


def _visible(words: list[str]) -> str:
    text = "".join(words)
    return text.replace("\n", "↵\n") if text.isspace() else text
