"""The columns of an addition that say when a case happened, its chance of having been chosen, and how urgent it is."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from juryroom.core.errors import BadRow
from juryroom.core.spelling import normalized
from studies.design.urgency import MOST_PRIORITY
from studies.formats import cells
from studies.formats.typed_times import read_time

COLUMNS = ("time", "chance", "priority", "due")


@dataclass(frozen=True)
class Arrival:
    """Its fields have the names of a case's."""

    addition: int
    arrived_at: datetime | None  # In a draft, it may wait for the opening.
    chance: float | None = 1
    priority: int = 0
    due_at: datetime | None = None

    def as_in(self, fields: Mapping[str, Any]) -> "Arrival":
        """Returns this with what a row's own columns say. An empty cell says nothing, or that a chance is unknown."""
        said = {normalized(title): cell for title, cell in fields.items() if is_arrival_column(title)}
        if not said:
            return self
        given = {name: text for name, cell in said.items() if (text := cells.name(cell, name))}
        return replace(
            self,
            arrived_at=read_time(given["time"], "time") if "time" in given else self.arrived_at,
            chance=_chance(given.get("chance", "")) if "chance" in said else self.chance,
            priority=_priority(given["priority"]) if "priority" in given else self.priority,
            due_at=read_time(given["due"], "due", due_from=datetime.now(UTC)) if "due" in given else self.due_at,
        )


def is_arrival_column(title: str) -> bool:
    return normalized(title) in COLUMNS


def _chance(text: str) -> float | None:
    if normalized(text) == "unknown" or (chance := cells.quantity(text, "chance")) is None:
        return None
    if not 0 < chance <= 1:
        raise BadRow("The chance “{text}” must be above 0 and at most 1, or “unknown”.", text=text)
    return chance


def _priority(text: str) -> int:
    with suppress(ValueError):
        if abs(priority := int(text)) <= MOST_PRIORITY:
            return priority
    raise BadRow("The priority “{text}” must be a whole number from -{most} to {most}.", text=text, most=MOST_PRIORITY)
