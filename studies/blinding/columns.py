"""What is stored beside an output so that it can be shown blind, and how that is read. Migrations use this too."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from studies.content.blinding import MASK, Blinding, BlindingRules, answer_turns, blind, masked_turns, shown_turns
from studies.content.ranges import Range
from studies.fingerprint import fingerprint
from studies.formats import cells


@dataclass(frozen=True)
class Blinder:
    """One study's rules, and its team's decisions by `text_key`."""

    rules: BlindingRules
    decisions: Mapping[str, Mapping[str, list[Range]]] = field(default_factory=dict)

    def output_columns(self, content: cells.Content, system: str, prompt: cells.Content) -> dict[str, Any]:
        turns = cells.turns(content)
        blinding = self._blind(turns, [system], prompt)
        answer = "\n".join(text for _, text in answer_turns(turns, blinding))
        return {"blinding": blinding, "masked": _masked(turns, blinding), "length": len(answer.strip())}

    def gold_columns(
        self, outputs: Sequence[cells.Content], systems: Collection[str], prompt: cells.Content
    ) -> dict[str, Any]:
        """Any of the systems could have written gold. A name left in it would tell raters which tasks are checks."""
        blindings, masked = [], []
        for output in outputs:
            turns = cells.turns(output)
            blindings.append(self._blind(turns, systems, prompt))
            masked.append(_masked(turns, blindings[-1]) or output)
        return {"blinding": blindings if any(blindings) else None, "masked": None if masked == outputs else masked}

    def _blind(self, turns: list[tuple[str, str]], systems: Collection[str], prompt: cells.Content) -> Blinding | None:
        decisions = self.decisions.get(text_key(prompt, turns), {}) if self.decisions else {}
        return blind(turns, self.rules, systems=systems, prompt=cells.plain_text(prompt), decisions=decisions)


def text_key(prompt: cells.Content, turns: list[tuple[str, str]]) -> str:
    """Identifies an output by its text, so that a decision holds for it after another upload, and as gold."""
    return fingerprint([cells.plain_text(prompt), [text for _, text in turns]])


def shown_content(content: cells.Content, blinding: Blinding | None, mask: str = MASK) -> cells.Content:
    """The mask is in the reader's language. Messages lose their other keys, which may hold reasoning or a name."""
    return as_content(shown_turns(blinding, str(mask)) if blinding else cells.turns(content))


def answer_of(content: cells.Content, blinding: Blinding | None) -> cells.Content:
    """Returns the output without its reasoning, and with no mask."""
    return as_content(answer_turns(cells.turns(content), blinding))


def as_content(turns: list[tuple[str, str]]) -> cells.Content:
    if len(turns) == 1 and not turns[0][0]:
        return turns[0][1]
    return [{"role": role, "content": text} for role, text in turns]


def _masked(turns: list[tuple[str, str]], blinding: Blinding | None) -> cells.Content | None:
    return as_content(masked_turns(turns, blinding)) if blinding and "masked" in blinding else None
