"""Scores the finding of self-references on model-labelled sentences, for the tests and for benchmarks/masking.py.

Each line of a set is {"language", "system", "text", "names"}. `names` are the substrings that must be masked, and an
everyday use has none.
"""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from studies.content.self_references import find_self_references

SETS = sorted(Path(__file__).with_name("self_references").glob("*.jsonl"))
LEAST_MASKED, MOST_TOUCHED = 0.95, 0.02


@dataclass
class Score:
    self_references: int = 0
    everyday_uses: int = 0
    missed: list[str] = field(default_factory=list)
    touched: list[str] = field(default_factory=list)

    @property
    def masked_share(self):
        return 1 - len(self.missed) / max(self.self_references, 1)

    @property
    def touched_share(self):
        return len(self.touched) / max(self.everyday_uses, 1)


def read_set(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def hide(text, ranges):
    """Returns the text with a block in place of each masked character."""
    characters = list(text)
    for start, end in ranges:
        characters[start:end] = "█" * (end - start)
    return "".join(characters)


def is_hidden(name, text, shown):
    """Says whether every letter and digit of the name is masked, wherever the text has it."""
    places = [match.span() for match in re.finditer(re.escape(name), text)]
    return bool(places) and not any(character.isalnum() for start, end in places for character in shown[start:end])


def score(sentences):
    """A self-reference counts only if all its names are masked. Any mask in an everyday use counts against."""
    result = Score()
    for sentence in sentences:
        text = sentence["text"]
        shown = hide(text, find_self_references(text, systems=(sentence["system"],)))
        if sentence["names"]:
            result.self_references += 1
            if not all(is_hidden(name, text, shown) for name in sentence["names"]):
                result.missed.append(f"{sentence['system']}: {text!r} is shown as {shown!r}")
        else:
            result.everyday_uses += 1
            if shown != text:
                result.touched.append(f"{sentence['system']}: {text!r} is shown as {shown!r}")
    return result
