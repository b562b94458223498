"""The kinds of text that a protocol's fields hold."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from juryroom.core.messages import Message


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError(Message("Remove the NUL character"))
    return text.replace("\r\n", "\n")


def _as_text(value: Any) -> Any:
    """YAML reads a bare 4 or true as something other than text."""
    return str(value).lower() if isinstance(value, bool | int | float) else value


def _plain_name(key: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", key):
        raise ValueError(Message("Use up to 40 lower-case letters, digits, _ and -, starting with a letter"))
    return key


def _from_commas(value: Any) -> Any:
    return [part for part in map(str.strip, value.split(",")) if part] if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_as_text), AfterValidator(_storable)]
Line = Annotated[Text, AfterValidator(lambda text: " ".join(text.split()))]
Key = Annotated[str, AfterValidator(_plain_name)]
COMMAS = BeforeValidator(_from_commas)


def lines_of(text: str) -> list[str]:
    return [line for line in map(str.strip, text.splitlines()) if line]
