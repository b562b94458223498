"""What the chain of changes says of a study's systems: which have left it."""

from collections.abc import Iterable, Mapping
from typing import Any

Link = Mapping[str, Any]


def retired_systems(changes: Iterable[Link]) -> set[str]:
    """Returns those that were retired and have not come back. The links must be in order."""
    retired: set[str] = set()
    for link in changes:
        if link["kind"] == "retirement":
            retired |= set(link["details"]["systems"])
            retired -= set(link["details"].get("returned", []))
    return retired


def withdrawn_systems(changes: Iterable[Link]) -> set[str]:
    withdrawals = (link["details"] for link in changes if link["kind"] == "withdrawal")
    return {system for details in withdrawals for system in details.get("systems", [])}
