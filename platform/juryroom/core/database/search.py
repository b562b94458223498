"""Searching for text without regard to letter case, in every script and on both databases."""

import re

from django.db.models import Q


def containing(text: str, *fields: str) -> Q:
    """Matches the rows in which any of the fields contains the text."""
    # SQLite knows the case of ASCII letters only, and so does PostgreSQL in some locales.
    if all(char.isascii() or len(_spellings(char)) == 1 for char in text):
        lookup, wanted = "icontains", text
    else:
        lookup, wanted = "regex", "".join(map(_in_any_case, text))
    return Q(*((f"{field}__{lookup}", wanted) for field in fields), _connector=Q.OR)


def _in_any_case(char: str) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(_spellings(char))))})"


def _spellings(char: str) -> set[str]:
    spellings = {char, char.lower(), char.upper(), char.title(), char.casefold()}
    # Greek's sigma has a second small form, and Turkish pairs its two i's differently from other languages.
    return spellings.union(*(group for group in ("σςΣ", "iİ", "ıI") if char in group and not char.isascii()))
