"""A point on a scale, as forms and people spell it: "+1", "5 - Excellent", "Good (4)" or "4/5"."""

import re
from dataclasses import dataclass
from functools import lru_cache

from juryroom.core.spelling import folded

NUMBER = re.compile(r"[-+]?(\d{1,15}([.,]\d*)?|[.,]\d+)(e-\d{1,2}|e\+?0?\d)?")
POINT = r"(?P<value>[-+]?\d{1,3}(?:[.,]\d{1,2})?)"
LABEL = r"(?P<label>[^\W\d].*?)"
SPELLINGS = [
    re.compile(pattern)
    for pattern in (
        rf"{POINT}\s*(?:/|of|out of)\s*(?P<top>\d{{1,3}})(?:[\s:=(–—-]+{LABEL}\)?)?",
        rf"{POINT}\s*[(\[]\s*{LABEL}\s*[)\]]",
        rf"[(\[]?{POINT}\s*[-–—:=.,、)(\]]\s*[\"“]?{LABEL}[\"”]?",
        rf"{POINT}\s*[:=]\s*(?P<label>.+)",
        # With no mark between them, "2 or 3" and "3 to 5 errors" would pass as labelled points.
        rf"{POINT}\s+(?P<label>[^\W\d]\D*)",
        rf"{POINT}\s*(?P<label>[分星点점★☆⭐]\D*)",
        rf"[(\[]{POINT}[)\]]",
        rf"{LABEL}\s*[(\[]\s*{POINT}(?:\s*/\s*(?P<top>\d{{1,3}}))?\s*[)\]]",
        # A hyphen needs its spaces, or "GPT-4" would be a 4.
        rf"{LABEL}(?:\s*[:=]\s*|\s+[-–—]\s+){POINT}",
    )
]
# Word processors turn a minus into a dash, and a CSV download guards a sign with an apostrophe.
PLUS = re.compile(r"^'\+(?=\d)")
MINUS = re.compile(r"(?:^'?[-−–‐‑]\s?|−|(?<=[(\[])–)(?=\d)")

# What a spreadsheet makes of a typed 3/4 or 3-4.
DAY_AND_MONTH = re.compile(r"\d\d?[-. ]+(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)([-. ]+\d*)?")


@dataclass(frozen=True)
class ScalePoint:
    value: float
    label: str = ""  # The words beside the number, in lower case.
    top: int | None = None  # The 5 of "4/5".


@lru_cache(4096)
def scale_point(cell: str) -> ScalePoint | None:
    """Returns None for a cell that does not state exactly one number."""
    text = PLUS.sub("+", MINUS.sub("-", folded(cell))).removeprefix("±")
    if DAY_AND_MONTH.fullmatch(text):
        return None
    if NUMBER.fullmatch(text):
        return ScalePoint(_number(text))
    for spelling in SPELLINGS:
        if match := spelling.fullmatch(text):
            parts = match.groupdict()
            point = ScalePoint(
                _number(parts["value"]), parts.get("label") or "", int(parts["top"]) if parts.get("top") else None
            )
            return point if point.top is None or point.value <= point.top else None
    return None


def odd_fraction(cells: list[str]) -> str | None:
    """Finds a fraction that is not on the scale of the other cells, such as "8/10" beside "4/5".

    The cells are distinct, with the most common first. Among plain numbers, "1/2" may as well mean a half.
    """
    if not any("/" in cell or "of" in cell for cell in cells):
        return None
    points = {cell: point for cell in cells if (point := scale_point(cell))}
    fractions = {cell: point for cell, point in points.items() if point.top is not None}
    if not fractions:
        return None
    first, usual = next(iter(fractions.items()))
    for cell, point in fractions.items():
        if point.top != usual.top:
            return cell
    may_be_a_half = len(points) > len(fractions) == 1 and (usual.value, usual.top) == (1, 2)
    return first if may_be_a_half or max(point.value for point in points.values()) > (usual.top or 0) else None


def _number(text: str) -> float:
    return float(text.replace(",", ".")) + 0.0  # Adding zero turns -0 into 0.
