"""A leaderboard's systems as rows, each with a small chart of its history."""

from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from analytics.report import figures
from analytics.report.answer.chart import as_chance
from analytics.report.charts import Point
from analytics.results.types.base import Estimate
from analytics.results.types.board import Board, BoardSystem
from juryroom.core.messages import Message, Text

# Where a row's chart begins and ends, in percent. The top leaves room for the places that stand over the dots.
LEFT, RIGHT, TOP, BOTTOM = 4, 96, 8, 92


@dataclass(frozen=True)
class HistoryMark:
    x: str
    y: str
    interval: tuple[str, str] | None
    place: int
    title: Text


@dataclass(frozen=True)
class BoardRow:
    entry: BoardSystem
    chance: Estimate | None
    joined_on: str
    marks: list[HistoryMark]
    lines: list[tuple[Point, Point]]


@dataclass(frozen=True)
class BoardLayout:
    board: Board
    active: list[BoardRow]
    retired: list[BoardRow]
    ticks: list[tuple[str, int]]  # Each step's place, and how many systems had joined.


def board_layout(board: Board) -> BoardLayout:
    """All rows share one scale, from no chance of beating an average system to a sure win."""
    gaps = max(len(board.steps) - 1, 1)
    across = {step.change: f"{LEFT + (RIGHT - LEFT) * index / gaps:.2f}%" for index, step in enumerate(board.steps)}
    rows = [_row(entry, across) for entry in board.systems]
    return BoardLayout(
        board,
        active=[row for row in rows if row.entry.status != "retired"],
        retired=[row for row in rows if row.entry.status == "retired"],
        ticks=[(across[step.change], step.systems) for step in board.steps] if len(board.steps) > 1 else [],
    )


def _row(entry: BoardSystem, across: dict[int, str]) -> BoardRow:
    marks = []
    for past in entry.history:
        chance = as_chance(past.strength)
        title = Message(
            "Rank {rank}, with a chance of {chance} {interval}",
            rank=figures.format_rank(past.rank),
            chance=figures.figure(chance.value, ".0%"),
            interval=figures.interval(chance, ".0%"),
        )
        interval = None if chance.low is None else (_height(chance.low), _height(chance.high))
        marks.append(HistoryMark(across[past.change], _height(chance.value), interval, past.place, title))
    return BoardRow(
        entry,
        chance=as_chance(entry.strength) if entry.strength else None,
        joined_on=datetime.fromisoformat(entry.joined_at).date().isoformat(),
        marks=marks,
        lines=list(pairwise((mark.x, mark.y) for mark in marks)),
    )


def _height(chance: float | None) -> str:
    return f"{BOTTOM - (BOTTOM - TOP) * (chance or 0):.2f}%"
