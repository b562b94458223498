"""Where a chart's marks go, in percent of its width, so that it fits any screen or page."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

from analytics.report.figures import figure
from juryroom.core.wording import say

# An interval from very few raters can be enormous. Past this many logits it runs off the edge.
MAX_OVERHANG = 4
SHADES = 8
MATRIX_SIZE = 12
PAIRWISE_LABELS = {
    "first": say("One system"),
    "second": say("The other"),
    "tie": say("Tie"),
    "both_bad": say("Both bad"),
}

Estimate = dict[str, Any]


@dataclass(frozen=True)
class Mark:
    entry: dict[str, Any]
    estimate: Estimate
    point: str
    line: tuple[str, str] | None
    band: tuple[str, str] | None


@dataclass(frozen=True)
class IntervalChart:
    marks: list[Mark]
    ticks: list[tuple[str, str]]  # Place and label.


@dataclass(frozen=True)
class Cell:
    text: str = ""
    shade: str = ""  # A class of the stylesheet.
    title: str = ""
    count: str = ""
    behind: dict[str, str] | None = None  # The filters that find its units.


@dataclass(frozen=True)
class Matrix:
    columns: list[str]
    rows: list[tuple[str, list[Cell]]]


@dataclass(frozen=True)
class Segment:
    label: str
    count: int
    share: float
    start: str
    width: str
    fill: str  # A class of the stylesheet.
    answer: str = ""  # As the list of cases filters by it.


def strengths_chart(ranking: Sequence[dict[str, Any]]) -> IntervalChart:
    points = max(abs(entry["strength"]["value"]) for entry in ranking)
    ends = max(abs(entry["strength"][end] or 0) for entry in ranking for end in ("low", "high"))
    reach = max(0.1, points, min(ends, points + MAX_OVERHANG))
    return _intervals(ranking, "strength", -reach, reach)


def means_chart(systems: Sequence[dict[str, Any]], *, share: bool = False) -> IntervalChart:
    ends = [
        entry["mean"][end] for entry in systems for end in ("value", "low", "high") if entry["mean"][end] is not None
    ]
    padding = 0.5 if max(ends) - min(ends) < 1e-9 else 0
    return _intervals(systems, "mean", min(ends) - padding, max(ends) + padding, share=share)


def _intervals(
    entries: Sequence[dict[str, Any]], name: str, least: float, most: float, *, share: bool = False
) -> IntervalChart:
    def place(value: float) -> str:
        return f"{min(100, max(0, 3 + 94 * (value - least) / (most - least))):.2f}%"

    def span(estimate: Estimate | None) -> tuple[str, str] | None:
        return (place(estimate["low"]), place(estimate["high"])) if estimate and estimate["low"] is not None else None

    marks = [
        Mark(
            entry,
            entry[name],
            place(entry[name]["value"]),
            span(entry[name]),
            span(entry.get(f"{name}_for_these_raters")),
        )
        for entry in entries
    ]
    rough = (most - least) / 6
    step = next(size for factor in (1, 2, 5, 10, 20) if (size := factor * 10 ** math.floor(math.log10(rough))) >= rough)
    ticks = [step * count for count in range(math.ceil(least / step), math.floor(most / step) + 1)]
    return IntervalChart(
        marks, [(place(tick), figure(100 * tick, "g") + "%" if share else figure(tick, "g")) for tick in ticks]
    )


def square_matrix(names: Sequence[str], cell: Callable[[str, str], Cell]) -> Matrix:
    """Long names would make wide columns, so columns go by the rows' numbers."""
    short = max(map(len, names)) <= 10 and len(names) <= 6
    rows = [
        (name if short else f"{number}. {name}", [cell(name, other) for other in names])
        for number, name in enumerate(names, start=1)
    ]
    return Matrix(list(names) if short else [str(number + 1) for number in range(len(names))], rows)


def shade(value: float) -> str:
    """For a value from −1 to 1."""
    return f"{'up' if value >= 0 else 'down'}-{round(min(abs(value), 1) * 4)}"


def stacked_bar(
    counts: Sequence[tuple[str, int]], shares: Sequence[float] = (), *, ordered: bool = False
) -> list[Segment]:
    """`shares` are for counts that do not all weigh the same."""
    total = sum(count for _, count in counts) or 1
    shares = shares or [count / total for _, count in counts]
    return [
        Segment(
            label,
            count,
            share,
            f"{start:.2%}",
            f"{share:.2%}",
            f"step-{round(index * (SHADES - 1) / max(len(counts) - 1, 1))}" if ordered else f"kind-{index % SHADES}",
        )
        for index, ((label, count), share, start) in enumerate(
            zip(counts, shares, accumulate(shares, initial=0), strict=False)
        )
    ]


def confusion_matrix(confusion: dict[str, Any] | None, pairwise: bool, *, of_people: bool = False) -> Matrix | None:
    """Each row in shares of itself. A judge's leads to no units, as reading those would tune it."""
    if confusion is None or len(confusion["labels"]) > MATRIX_SIZE:
        return None
    names = [PAIRWISE_LABELS[label] if pairwise else label for label in confusion["labels"]]

    def cell(row: int, column: int) -> Cell:
        part, whole = confusion["counts"][row][column], sum(confusion["counts"][row])
        title = say("{part:,.15g} of {whole:,.15g}", part=part, whole=whole)
        behind = {"cell": f"{row}-{column}", "row_rater": (confusion.get("raters") or [""])[0]}
        return Cell(f"{part / whole:.0%}", shade(part / whole), title, behind=behind if of_people and part else None)

    rows = [
        (name, [cell(row, column) for column in range(len(names))])
        for row, name in enumerate(names)
        if sum(confusion["counts"][row]) and not (pairwise and row == 1)  # That one only mirrors the row above.
    ]
    return Matrix(names, rows)


def power_curves(curves: Sequence[dict[str, Any]], design: dict[str, Any], target: float) -> dict[str, Any]:
    most, left = curves[0]["points"][-1][0], 13

    def x(cases: float) -> str:
        return f"{left + (96 - left) * cases / most:.2f}%"

    def y(power: float) -> str:
        return f"{88 - 84 * power:.2f}%"

    step = min(one * 10**power for power in range(8) for one in (1, 2, 5) if 4.5 * one * 10**power >= most)
    return {
        "left": f"{left}%",
        "rows": [(y(share / 4), f"{share / 4:.0%}") for share in range(5)],
        "columns": [(x(cases), f"{cases:,}") for cases in range(0, most + 1, step)],
        "target": y(target),
        "mark": (x(design["cases"]), y(design["power"])),
        "curves": [
            (one["raters"] == design["raters"], one["raters"], list(pairwise((x(n), y(p)) for n, p in one["points"])))
            for one in curves
        ],
    }
