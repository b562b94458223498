"""Sorting names as people do: “Rater 2” comes before “Rater 10”, and letter case does not count."""

import re

DIGITS = 20


def natural_key(text: str) -> str:
    return re.sub(r"[0-9]+", lambda number: number[0].lstrip("0").zfill(DIGITS), text.casefold())
