"""The columns of an addition that say when a case happened, its chance of having been chosen, and how urgent it is."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any

from juryroom.core.errors import BadRow
from juryroom.core.spelling import normalized
from studies.design.urgency import MOST_PRIORITY
from studies.formats import cells
from studies.formats.typed_times import day_comes_first, read_time

TIME_COLUMNS = ("time", "timestamp", "created_at")
COLUMNS = (*TIME_COLUMNS, "chance", "priority", "due")
CLOCKS_MAY_DIFFER_BY = timedelta(days=1)  # A local time with no zone is read as UTC.


@dataclass(frozen=True)
class Arrival:
    """Its fields have the names of a case's."""

    addition: int
    arrived_at: datetime | None  # In a draft, it may wait for the opening.
    chance: float | None = 1
    priority: int = 0
    due_at: datetime | None = None

    def as_in(self, fields: Mapping[str, Any], day_first: bool | None) -> "Arrival":
        """Returns this with what a row's own columns say. An empty cell says nothing, or that a chance is unknown."""
        said = {normalized(title): cell for title, cell in fields.items() if is_arrival_column(title)}
        if not said:
            return self
        given = {name: text for name, cell in said.items() if (text := cells.name(cell, name))}
        now = datetime.now(UTC)
        return replace(
            self,
            arrived_at=time_in(fields, day_first) or self.arrived_at,
            chance=_chance(given.get("chance", "")) if "chance" in said else self.chance,
            priority=_priority(given["priority"]) if "priority" in given else self.priority,
            due_at=read_time(given["due"], "due", due_from=now, day_first=day_first) if "due" in given else self.due_at,
        )


def time_in(fields: Mapping[str, Any], day_first: bool | None) -> datetime | None:
    """Returns when a row says that it happened. A future time would pass for the latest, and hide a later fall."""
    by_name = {normalized(title): cell for title, cell in fields.items()}
    for column in TIME_COLUMNS:
        if text := cells.name(by_name.get(column), column):
            if (moment := read_time(text, column, day_first=day_first)) > datetime.now(UTC) + CLOCKS_MAY_DIFFER_BY:
                raise BadRow("The {field} “{text}” is in the future.", field=column, text=text)
            return moment
    return None


def is_arrival_column(title: str) -> bool:
    return normalized(title) in COLUMNS


def order_of_dates(columns: Mapping[str, Sequence[Any]]) -> bool | None:
    """Returns whether these columns write the day before the month, or None if they do not show that."""
    return day_comes_first(
        str(cell) for title, column in columns.items() if is_arrival_column(title) for cell in column
    )


def _chance(text: str) -> float | None:
    if normalized(text) == "unknown" or (chance := cells.quantity(text.removesuffix("%").strip(), "chance")) is None:
        return None
    chance /= 100 if text.endswith("%") else 1
    if not 0 < chance <= 1:
        raise BadRow("The chance “{text}” must be above 0 and at most 1, or “unknown”.", text=text)
    return chance


def _priority(text: str) -> int:
    with suppress(ValueError):
        priority = float(text.replace("−", "-"))
        if priority.is_integer() and abs(priority) <= MOST_PRIORITY:
            return int(priority)
    raise BadRow("The priority “{text}” must be a whole number from -{most} to {most}.", text=text, most=MOST_PRIORITY)
