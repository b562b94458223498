"""The chart that an alert carries: what is stored of it, and where its marks go."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from juryroom.core.messages import Text

MOST_POINTS = 60

Chart = dict[str, Any]


def series(values: Sequence[float], marked: Sequence[bool], limit: float, *, title: Text, limit_name: Text) -> Chart:
    points = [[round(value, 2), mark] for value, mark in zip(values, marked, strict=True)][-MOST_POINTS:]
    return {"title": title, "points": points, "limit": limit, "limit_name": limit_name}


def bars(title: Text, *rows: tuple[Text, float, Text], most: float = 1) -> Chart:
    """Each row is a label, a value and its text. The first is the one that the alert is about."""
    return {"title": title, "bars": [[label, value / (most or 1), text] for label, value, text in rows]}


def laid_out(chart: Chart) -> Chart:
    """In percent of the drawing, so that it fits any screen."""
    if "bars" in chart:
        return chart | {"rows": [(label, f"{min(share, 1):.1%}", text) for label, share, text in chart["bars"]]}
    values = [value for value, _ in chart["points"]]
    # One long pause must not flatten the rest.
    top = 1.1 * max(chart["limit"], min(max(values), 8 * chart["limit"])) or 1

    def height(value: float) -> str:
        return f"{94 - 88 * min(value / top, 1):.1f}%"

    marks = [
        (f"{3 + 94 * number / max(len(values) - 1, 1):.1f}%", height(value), marked, value)
        for number, (value, marked) in enumerate(chart["points"])
    ]
    return chart | {"marks": marks, "lines": list(pairwise(marks)), "level": height(chart["limit"])}
