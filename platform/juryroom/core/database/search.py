"""Searching for text without regard to letter case, in every script and on both databases."""

import json
import re
import unicodedata

from django.db import connection
from django.db.models import Q

# A phone's keyboard types the second, and outputs hold either.
APOSTROPHES = "'’"


def containing(text: str, *fields: str) -> Q:
    """Matches the rows in which any of the fields contains the text."""
    # SQLite knows the case of ASCII letters only, and so does PostgreSQL in some locales.
    if all(_is_plain(char) or len(_spellings(char)) == 1 for char in text):
        lookup, wanted = "icontains", text
    else:
        lookup, wanted = "regex", "".join(map(_in_any_case, text))
    return Q(*((f"{field}__{lookup}", wanted) for field in fields), _connector=Q.OR)


def containing_in_json(text: str, field: str) -> Q:
    """Matches the rows in which a JSON column, cast to text as `field`, contains the text."""
    if connection.vendor != "sqlite":
        return containing(_as_json(text, escape=False), field)
    # SQLite keeps JSON as it was sent, where é may stand as \u00e9. A search for 00 must not find that.
    outside_escapes = r"(?<!\\u)(?<!\\u.)(?<!\\u..)(?<!\\u...)(?!(?<=\\)u[0-9a-f]{4})"
    matches = Q((f"{field}__regex", outside_escapes + "".join(map(_in_any_case_or_escaped, text))))
    # The pattern runs in Python, so a quicker test goes first where there is one.
    return Q((f"{field}__icontains", _as_json(text, escape=False))) & matches if all(map(_is_plain, text)) else matches


def _is_plain(char: str) -> bool:
    """Tells whether the database itself finds every spelling of this character."""
    return char.isascii() and char not in APOSTROPHES


def _as_json(text: str, *, escape: bool) -> str:
    return json.dumps(text, ensure_ascii=escape)[1:-1]


def _in_any_case_or_escaped(char: str) -> str:
    written = {_as_json(spelling, escape=escape) for spelling in _spellings(char) for escape in (True, False)}
    return f"(?:{'|'.join(map(re.escape, sorted(written)))})"


def _in_any_case(char: str) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(_spellings(char))))})"


def _spellings(char: str) -> set[str]:
    if char in APOSTROPHES:
        return set(APOSTROPHES)
    spellings = {char, char.lower(), char.upper(), char.title(), char.casefold()}
    if char.isalnum() and unicodedata.east_asian_width(char) == "F":  # As a Chinese or Japanese keyboard may type it.
        spellings |= _spellings(unicodedata.normalize("NFKC", char))
    # Greek's sigma has a second small form, and Turkish pairs its two i's differently from other languages.
    return spellings.union(*(group for group in ("σςΣ", "iİ", "ıI") if char in group and not char.isascii()))
