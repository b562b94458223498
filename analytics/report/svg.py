"""Draws a chart as an SVG file that needs nothing else, from the same layout as the page draws it from."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from xml.sax.saxutils import escape

from analytics.report import figures
from analytics.report.charts import Bar, IntervalChart, Mark, Matrix, PowerChart
from juryroom.core.counts import counted
from juryroom.core.messages import Message, Text

# The light theme of tokens.css and results.css, written out, as few programs that open an SVG follow a style sheet.
INK, MUTED, LINE, ACCENT, BAND, OTHER = "#16201f", "#5a6664", "#e3e6e6", "#0f7a70", "#a3d4cd", "#b85c14"
KINDS = ("#2a857c", "#e09f3e", "#8fb8de", "#b5524a", "#8d7bb5", "#a9b665", "#8a8f8d", "#d795b4")
STEPS = ("#a85a1e", "#cf8a4a", "#e6b888", "#dcd3bd", "#b9d3cb", "#86bdb4", "#4a9a90", "#1f6f68")
FILLS = {
    "lead": ACCENT,
    "tie": "#cdd3d2",
    "other": OTHER,
    **{f"kind-{number}": colour for number, colour in enumerate(KINDS)},
    **{f"step-{number}": colour for number, colour in enumerate(STEPS)},
}
MARGIN, TOP, ROW, PLOT, CELL = 20, 48, 28, 440, 64
POWER_HEIGHT = 260
LETTER = 8  # The width of a letter, with room for a wide font.
NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def intervals_svg(chart: IntervalChart, title: Text, style: str) -> str:
    names = [_name_of(mark, chart) for mark in chart.marks]
    values = [f"{figures.figure(m.estimate.value, style)} {figures.interval(m.estimate, style)}" for m in chart.marks]
    left, bottom = MARGIN + _widest(names) + 12, TOP + ROW * len(names)

    def x(place: str) -> int:
        return left + _along(place)

    shapes = []
    for place, label in chart.ticks:
        shapes.append(f"<path d='M{x(place)} {TOP}V{bottom}' stroke='{LINE}'/>")
        shapes.append(_text(x(place), bottom + 18, label, f" text-anchor='middle' fill='{MUTED}'"))
    for row, (mark, name, value) in enumerate(zip(chart.marks, names, values, strict=True)):
        y = TOP + ROW * row + ROW // 2
        for ends, colour, width in ((mark.band, BAND, 9), (mark.line, ACCENT, 2)):
            if ends:
                shapes.append(f"<path d='M{x(ends[0])} {y}H{x(ends[1])}' stroke='{colour}' stroke-width='{width}'/>")
        shapes.append(f"<circle cx='{x(mark.point)}' cy='{y}' r='5' fill='{ACCENT}'/>")
        shapes += [_text(MARGIN, y + 4, name), _text(left + PLOT + 12, y + 4, value)]
    return _document(title, left + PLOT + 12 + _widest(values), bottom + 18, shapes)


def bars_svg(bars: Sequence[Bar], title: Text) -> str:
    left = MARGIN + _widest(bar.name for bar in bars) + (12 if bars[0].name else 0)
    shapes, y = [], TOP
    for bar in bars:
        shapes += [_text(MARGIN, y + 18, bar.name), _text(left + PLOT + 12, y + 18, bar.figure)]
        for segment in bar.segments:
            box = f"x='{left + _along(segment.start)}' y='{y}' width='{_along(segment.width)}' height='{ROW}'"
            shapes.append(f"<rect {box} fill='{FILLS[segment.fill]}' stroke='#fff'/>")
        y += ROW + 8
    labels = [
        f"{segment.label}: {segment.figure or format(segment.share, '.0%')}" if len(bars) == 1 else str(segment.label)
        for segment in bars[0].segments
    ]
    for segment, label in zip(bars[0].segments, labels, strict=True):
        y += 20
        shapes.append(f"<rect x='{left}' y='{y - 11}' width='12' height='12' rx='3' fill='{FILLS[segment.fill]}'/>")
        shapes.append(_text(left + 20, y, label))
    width = max(PLOT + 12 + _widest(bar.figure for bar in bars), 20 + _widest(labels))
    return _document(title, left + width, y, shapes)


def matrix_svg(matrix: Matrix, title: Text) -> str:
    left, width = MARGIN + _widest(label for label, _ in matrix.rows) + 12, max(CELL, _widest(matrix.columns) + 8)
    middles = [left + width * column + width // 2 for column in range(len(matrix.columns))]
    centred = [_text(x, TOP + 12, name) for x, name in zip(middles, matrix.columns, strict=True)]
    shapes, y = [], TOP + 24
    for label, cells in matrix.rows:
        shapes.append(_text(MARGIN, y + 22, label))
        for x, cell in zip(middles, cells, strict=True):
            if cell.shade:
                side, depth = cell.shade.split("-")
                paint = f"fill='{ACCENT if side == 'up' else OTHER}' opacity='.{4 + 9 * int(depth):02}'"
                shapes.append(f"<rect x='{x - width // 2}' y='{y}' width='{width - 2}' height='36' {paint}/>")
            centred.append(_text(x, y + (16 if cell.count else 22), cell.text))
            centred.append(_text(x, y + 30, cell.count, " font-size='10'"))
        y += 38
    return _document(title, left + width * len(middles), y, [*shapes, "<g text-anchor='middle'>", *centred, "</g>"])


def power_svg(chart: PowerChart, title: Text) -> str:
    def y(place: str) -> int:
        return TOP + _along(place, POWER_HEIGHT)

    left, bottom, shapes = _along(chart.left), TOP + POWER_HEIGHT, []
    for place, label in chart.rows:
        shapes.append(f"<path d='M{left} {y(place)}H{PLOT}' stroke='{LINE}'/>")
        shapes.append(_text(left - 6, y(place) + 4, label, f" text-anchor='end' fill='{MUTED}'"))
    for place, label in chart.columns:
        shapes.append(_text(_along(place), bottom - 10, label, f" text-anchor='middle' fill='{MUTED}'"))
    # Each key of the legend is drawn with the same paint as its line.
    dashed = f"stroke='{MUTED}' stroke-dasharray='5 4'"
    shapes.append(f"<path d='M{left} {y(chart.target)}H{PLOT}' {dashed}/>")
    keys: list[tuple[str, Text]] = [(dashed, Message("Your target"))]
    for is_needed, raters, lines in chart.curves:
        paint = f"stroke='{ACCENT if is_needed else OTHER}' stroke-width='2' stroke-linecap='round'"
        path = "".join(f"M{_along(start[0])} {y(start[1])}L{_along(end[0])} {y(end[1])}" for start, end in lines)
        shapes.append(f"<path d='{path}' fill='none' {paint}/>")
        keys.append((paint, counted(raters, "rater")))
    for paint, name in keys:
        bottom += 20
        shapes += [f"<path d='M{left} {bottom - 4}h20' {paint}/>", _text(left + 28, bottom, name)]
    for point, colour, name in (
        (chart.needed, ACCENT, Message("The size needed")),
        (chart.mark, INK, Message("This study")),
    ):
        bottom += 20
        for across, down in ((_along(point[0]), y(point[1])), (left + 10, bottom - 4)):
            shapes.append(f"<circle cx='{across}' cy='{down}' r='5' fill='{colour}'/>")
        shapes.append(_text(left + 28, bottom, name))
    return _document(title, PLOT, bottom, shapes)


def _name_of(mark: Mark, chart: IntervalChart) -> Text:
    if chart.has_tiers:
        return Message("{system} (tier {tier})", system=mark.entry.system, tier=mark.entry.tier)
    return mark.entry.system


def _document(title: Text, right: int, bottom: int, shapes: list[str]) -> str:
    width, height = max(right, MARGIN + _widest([title]) * 5 // 4) + MARGIN, bottom + MARGIN
    heading = _text(MARGIN, 30, title, " font-size='15' font-weight='600'")
    return (
        f"<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' viewBox='0 0 {width} {height}' "
        f"font-family='Helvetica, Arial, sans-serif' font-size='13' fill='{INK}'><title>{_escaped(title)}</title>"
        f"<rect width='{width}' height='{height}' fill='#fff'/>{heading}{''.join(shapes)}</svg>"
    )


def _text(x: int, y: int, text: Text, attributes: str = "") -> str:
    return f"<text x='{x}' y='{y}'{attributes}>{_escaped(text)}</text>" if text else ""


def _escaped(text: Text) -> str:
    return escape(NOT_IN_XML.sub(" ", str(text)))


def _along(place: str, length: int = PLOT) -> int:
    """Turns a place in percent into a distance along the plot."""
    return round(length * float(place.removesuffix("%")) / 100)


def _widest(texts: Iterable[Text]) -> int:
    widths = (sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in str(text)) for text in texts)
    return LETTER * max(widths, default=0)
