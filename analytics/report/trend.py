"""An ongoing study's quality over time, laid out as charts. Places are in percent, so a chart fits any screen."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from analytics.report import figures
from analytics.results.types.comparison import SystemMean
from analytics.results.types.criterion import CriterionResults, LabelResults
from analytics.results.types.document import LiveResults
from analytics.results.types.trend import QualityDrop, TrendPoint
from juryroom.core.counts import counted
from juryroom.core.messages import Day, Message, Text, paragraph

MOST_POINTS, MOST_SYSTEMS, MOST_FALLS = 60, 6, 5
LEFT, RIGHT, TOP, BOTTOM = 3, 97, 5, 95


@dataclass(frozen=True)
class Mark:
    x: str
    y: str
    interval: tuple[str, str] | None
    title: Text
    is_in_a_fall: bool
    is_partial: bool


@dataclass(frozen=True)
class TrendChart:
    caption: str
    marks: list[Mark]
    lines: list[tuple[Mark, Mark]]
    levels: list[tuple[str, str]]  # Each gridline's height and label.
    threshold: str | None
    ends: list[Text]  # The first period and the last.


@dataclass(frozen=True)
class TrendCard:
    key: str
    question: str
    measure: Text
    style: str
    judge: str | None
    by_day: list[TrendChart]
    by_week: list[TrendChart]
    by_slice: list[tuple[str, list[TrendChart], list[TrendChart]]]  # A field, with its charts by day and by week.
    rows: list[TrendPoint]
    drops: list[QualityDrop]
    apart: list[SystemMean]
    limit: str


def trend_cards(results: LiveResults) -> Iterator[TrendCard]:
    for key in sorted(results.compared, key=lambda key: key != results.study.primary):
        if (criterion := results.compared[key]).trend or criterion.apart_from_trend:
            yield _card(results, key, criterion)


def _card(results: LiveResults, key: str, criterion: CriterionResults) -> TrendCard:
    is_labels, thresholds = (
        isinstance(criterion, LabelResults),
        [row for row in results.thresholds if row.criterion == key],
    )
    style, limit = (
        figures.style_of_means(criterion) if is_labels else ".0%",
        thresholds[0].limit if thresholds else None,
    )
    shortfalls = [row.shortfall for row in thresholds if row.shortfall]
    days, several = criterion.trend or [], len(criterion.best_first) > 1

    def charts(points: Sequence[TrendPoint], caption: str = "", falls: Sequence[QualityDrop] = ()) -> list[TrendChart]:
        by_system = {system: [point for point in points if point.system == system] for system in criterion.best_first}
        return [
            _chart(
                " · ".join(filter(None, [caption, system if several else ""])), own[-MOST_POINTS:], style, limit, falls
            )
            for system, own in list(by_system.items())[:MOST_SYSTEMS]
            if own
        ]

    by_slice = []
    for field in dict.fromkeys(row.field for row in criterion.slice_trends):
        values = [row for row in criterion.slice_trends if row.field == field]
        daily = [chart for row in values for chart in charts(row.by_day, row.value)]
        by_slice.append((field, daily, [chart for row in values for chart in charts(row.by_week, row.value)]))
    return TrendCard(
        key=key,
        question=results.study.questions.get(key, ""),
        measure=(criterion.measure or Message("mean score"))
        if isinstance(criterion, LabelResults)
        else Message("share of wins"),
        style=style,
        judge=criterion.trend_judge,
        by_day=charts(days, falls=criterion.falls),
        by_week=charts(criterion.weekly_trend or []),
        by_slice=by_slice,
        rows=days[::-1][:MOST_POINTS],
        drops=[*shortfalls, *sorted(criterion.falls, key=lambda fall: fall.until, reverse=True)[:MOST_FALLS]],
        apart=criterion.apart_from_trend,
        limit="" if limit is None else figures.figure(limit, style),
    )


def _chart(
    caption: str, points: Sequence[TrendPoint], style: str, limit: float | None, falls: Sequence[QualityDrop]
) -> TrendChart:
    ends = [
        end for point in points for end in (point.mean.low, point.mean.value, point.mean.high, limit) if end is not None
    ]
    step = 0.1 if style.endswith("%") else 0.5
    least = step * math.floor(min(ends) / step + 1e-9)
    most = max(step * math.ceil(max(ends) / step - 1e-9), least + step)
    days = [date.fromisoformat(point.period).toordinal() for point in points]

    def height(value: float) -> str:
        return f"{BOTTOM - (BOTTOM - TOP) * (value - least) / (most - least):.2f}%"

    marks = []
    for point, day in zip(points, days, strict=True):
        mean, along = point.mean, (day - days[0]) / (days[-1] - days[0]) if len(days) > 1 else 0.5
        title = Message(
            "{day}: {value} {interval}, from {cases}.",
            day=Day(point.period),
            value=figures.figure(mean.value, style),
            interval=figures.interval(mean, style),
            cases=counted(point.cases, "case"),
        )
        mark = Mark(
            x=f"{LEFT + (RIGHT - LEFT) * along:.2f}%",
            y=height(mean.value or 0),
            interval=None if mean.low is None or mean.high is None else (height(mean.low), height(mean.high)),
            title=paragraph([title, Message("Only urgent cases are judged yet.") if point.urgent_only else ""]),
            is_in_a_fall=any(
                fall.system == point.system and fall.since <= point.period <= fall.until for fall in falls
            ),
            is_partial=point.urgent_only,
        )
        marks.append(mark)
    return TrendChart(
        caption,
        marks,
        list(pairwise(marks)),
        levels=[(height(level), figures.figure(level, style)) for level in (least, (least + most) / 2, most)],
        threshold=None if limit is None else height(limit),
        ends=[Day(period) for period in dict.fromkeys([points[0].period, points[-1].period])],
    )
