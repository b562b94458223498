"""Reading JSON strictly, into values that either database can store."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from juryroom.core.errors import BadRow

MAX_NESTING = 64
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def parse_json(text: str) -> Any:
    try:
        with explaining_limits():
            return storable(strict_decoder.decode(text))
    except json.JSONDecodeError as error:
        raise BadRow(
            "This is not valid JSON: {cause} at character {place}.",
            cause=error.msg.removesuffix(" at"),
            place=error.pos + 1,
        ) from None


def structured(value: Any) -> Any:
    """Parses text that holds a JSON list or object, as a CSV cell may. Anything else stays as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(BadRow):
            return parse_json(value)
    return value


@contextmanager
def explaining_limits() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise _too_deep() from None
    except json.JSONDecodeError:
        raise
    except ValueError:
        raise BadRow("A number has too many digits. Put it between quotes.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(value := dict(pairs)) < len(pairs):
        raise BadRow(
            "The key “{key}” stands twice in one object.", key=Counter((key for key, _ in pairs)).most_common(1)[0][0]
        )
    return value


strict_decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)


def storable(value: Any, depth: int = 1) -> Any:
    """Returns the value as JSON that any database takes."""
    if isinstance(value, str):
        if not value.isprintable() and (match := UNSTORABLE.search(value)):
            raise BadRow(
                "A text holds \\u{found:04x}, which is not a character that can be stored. Remove it.",
                found=ord(match[0]),
            )
        return value
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None  # Python writes a missing value as NaN.
    if not isinstance(value, dict | list | tuple):  # Parquet also has dates, decimals and bytes.
        return storable(value.decode() if isinstance(value, bytes) else str(value))
    if depth > MAX_NESTING:
        raise _too_deep()
    if isinstance(value, dict):
        return {storable(key): storable(inner, depth + 1) for key, inner in value.items()}
    return [storable(inner, depth + 1) for inner in value]


def _too_deep() -> BadRow:
    return BadRow("The JSON is nested more than {most} deep, which is the limit.", most=MAX_NESTING)
