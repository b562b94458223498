"""Where the marks of a strengths chart go, in percent of its width, so that it fits any screen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

# An interval from very few raters can be enormous. Past this many logits it runs off the edge.
MAX_OVERHANG = 4


@dataclass(frozen=True)
class Span:
    low: str
    high: str


@dataclass(frozen=True)
class Row:
    entry: dict[str, Any]
    point: str
    default: Span | None
    these_raters: Span | None


@dataclass(frozen=True)
class Chart:
    rows: list[Row]
    ticks: list[tuple[str, str]]  # Place and label.
    zero: str


def strengths_chart(ranking: Sequence[dict[str, Any]]) -> Chart:
    strengths = [entry["strength"] for entry in ranking]
    points = max(abs(strength["value"]) for strength in strengths)
    ends = max(abs(strength[end] or 0) for strength in strengths for end in ("low", "high"))
    reach = max(0.1, points, min(ends, points + MAX_OVERHANG))

    def place(value: float) -> str:
        return f"{min(100, max(0, 50 + 47 * value / reach)):.2f}%"

    def span(estimate: dict[str, Any]) -> Span | None:
        return None if estimate["low"] is None else Span(place(estimate["low"]), place(estimate["high"]))

    rows = [
        Row(entry, place(entry["strength"]["value"]), span(entry["strength"]), span(entry["strength_for_these_raters"]))
        for entry in ranking
    ]
    magnitude = 10 ** math.floor(math.log10(reach / 3))
    step = next(magnitude * factor for factor in (1, 2, 5, 10) if magnitude * factor >= reach / 3)
    marks = [step * count for count in range(-3, 4) if abs(step * count) <= reach]
    return Chart(rows, [(place(mark), f"{mark:g}".replace("-", "−")) for mark in marks], place(0))
