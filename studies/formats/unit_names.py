"""The name of a unit in bundles, downloads, the API and addresses. Everywhere else, a unit goes by its id."""

import re


def unit_name(unit_id: int) -> str:
    return f"unit-{unit_id}"


def unit_id_in(name: str) -> int | None:
    """Returns None for any other name, such as that of a gold item."""
    match = re.fullmatch(r"unit-([0-9]{1,18})", name)
    return int(match[1]) if match else None
