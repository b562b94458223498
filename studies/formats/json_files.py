import json
import math
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from studies.formats.columns import BadRow, Columns, Header, Row
from studies.formats.limits import MAX_NESTING
from tenancy.refusals import Problem, Refusal

UNSTORABLE = re.compile("[\0\ud800-\udfff]")
TOO_DEEP = f"The JSON is nested more than {MAX_NESTING} deep, which is the limit."


def json_rows(lines: Iterator[str], columns: Columns) -> Iterator[Row | Problem]:
    header_for = lru_cache(maxsize=100)(lambda keys: columns.require(keys, line))
    for line, text in enumerate(lines, start=1):
        if not text.strip():
            continue
        try:
            cells = parse_json(text)
            if not isinstance(cells, dict):
                raise BadRow("Each line must be one JSON object, in braces.")
            header: Header = header_for(tuple(cells))
            yield Row(line, header, cells)
        except BadRow as bad:
            yield Problem(str(bad), line)
        except Refusal as refusal:
            yield from refusal.problems


def parse_json(text: str) -> Any:
    try:
        return _storable(json.loads(text), depth=1)
    except json.JSONDecodeError as error:
        where = f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
        raise BadRow(f"This is not valid JSON: {where}. JSON Lines has one whole object on each line.") from None
    except RecursionError:
        raise BadRow(TOO_DEEP) from None
    except ValueError:
        raise BadRow("A number has too many digits. Put it between quotes.") from None


def _storable(value: Any, depth: int) -> Any:
    if isinstance(value, dict | list) and depth > MAX_NESTING:
        raise BadRow(TOO_DEEP)
    if isinstance(value, dict):
        return {_storable(key, depth): _storable(inner, depth + 1) for key, inner in value.items()}
    if isinstance(value, list):
        return [_storable(inner, depth + 1) for inner in value]
    if isinstance(value, str) and (found := UNSTORABLE.search(value)):
        raise BadRow(f"A text holds \\u{ord(found[0]):04x}, which is not a character that can be stored. Remove it.")
    # Python writes a missing value as NaN, which JSON proper does not have.
    return None if isinstance(value, float) and not math.isfinite(value) else value
