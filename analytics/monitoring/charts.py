"""The chart that an alert carries: what is stored of it, and where its marks go."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, final

from typing_extensions import TypedDict

from analytics.results.types.base import Text

MOST_POINTS = 60


@final
class SeriesChart(TypedDict):
    """Values in order, each with whether it is marked, against a limit."""

    title: Text
    points: list[tuple[float, bool]]
    limit: float
    limit_name: Text


@final
class BarChart(TypedDict):
    """Bars, each with a label, its share of the full width, and a text."""

    title: Text
    bars: list[tuple[Text, float, Text]]


Chart = SeriesChart | BarChart


def series(values: Sequence[float], marked: Sequence[bool], limit: float, *, title: Text, limit_name: Text) -> Chart:
    points = [(round(value, 2), mark) for value, mark in zip(values, marked, strict=True)][-MOST_POINTS:]
    return {"title": title, "points": points, "limit": limit, "limit_name": limit_name}


def bars(title: Text, *rows: tuple[Text, float, Text], most: float = 1) -> Chart:
    """Each row is a label, a value and its text. The first is the one that the alert is about."""
    return {"title": title, "bars": [(label, value / (most or 1), text) for label, value, text in rows]}


def laid_out(chart: Chart) -> dict[str, Any]:
    """Adds where its marks go, in percent of the drawing, so that it fits any screen."""
    if "bars" in chart:
        return {**chart, "rows": [(label, f"{min(share, 1):.1%}", text) for label, share, text in chart["bars"]]}
    values, limit = [value for value, _ in chart["points"]], chart["limit"]
    # One long pause must not flatten the rest.
    top = 1.1 * max(limit, min(max(values), 8 * limit)) or 1

    def height(value: float) -> str:
        return f"{94 - 88 * min(value / top, 1):.1f}%"

    marks = [
        (f"{3 + 94 * number / max(len(values) - 1, 1):.1f}%", height(value), marked, value)
        for number, (value, marked) in enumerate(chart["points"])
    ]
    return {**chart, "marks": marks, "lines": list(pairwise(marks)), "level": height(limit)}
