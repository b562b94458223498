"""Reading where a leaderboard's systems stand in being placed."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Sum

from studies.models import Study


def judgments_to_come(study: Study) -> int:
    """Returns the most that the further steps of all entrants may ask for."""
    if not study.protocol.is_leaderboard:
        return 0
    return study.placements.aggregate(judgments=Sum("to_come", default=0))["judgments"]


def owed_on(study: Study, step: dict[str, Any]) -> int:
    """Counts the judgments that a step's new units still lack."""
    return study.slots.filter(filled=False, unit__gt=step["after_unit"], unit__lte=step["last_unit"]).count()


def entrant_rows(study: Study) -> Iterator[dict[str, Any]]:
    """Yields each system of a leaderboard for its dossier, in the order in which they joined."""
    # An item that is judged again holds up no system.
    owed = set(study.slots.filter(filled=False, unit__wanted=None).values_list("unit", flat=True))
    changes = {
        number: (at, last) for number, at, last in study.changes.values_list("number", "created_at", "last_unit")
    }
    opening_owed = any(not changes or unit <= changes[1][1] for unit in owed)
    for name in sorted(study.systems.filter(placement=None).values_list("name", flat=True)):
        joined = {"change": 0, "at": study.opened_at and study.opened_at.isoformat()}
        yield {"system": name, "joined": joined, "waits": opening_owed}
    for placement in study.placements.select_related("system").order_by("addition", "pk"):
        is_owed = any(step["after_unit"] < unit <= step["last_unit"] for step in placement.steps for unit in owed)
        yield {
            "system": placement.system.name,
            "joined": {"change": placement.addition, "at": changes[placement.addition][0].isoformat()},
            "waits": is_owed or not placement.outcome,
            "outcome": placement.outcome or None,
            "baseline": placement.baseline or None,
            "steps": placement.steps,
            "to_come": placement.to_come,
        }
