"""How the console's editor shows one key of a protocol."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from juryroom.core.messages import Message, Text


def _as_plain_text(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {inner}" for key, inner in value.items())
    if isinstance(value, list):
        return ", ".join(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


@dataclass(frozen=True)
class Entry:
    label: Message
    help: Text = ""
    choices: Mapping[str, Text] = field(default_factory=dict)
    rows: int = 0
    example: Text = ""
    show: Callable[[Any], str] = _as_plain_text
    read: Callable[[str], Any] = str  # The schema does the rest.


def as_lines(line: Callable[[Any], str]) -> Callable[[Any], str]:
    return lambda entries: "\n".join(map(line, entries))
