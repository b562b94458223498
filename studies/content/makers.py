"""The table of model families and their makers, which is kept in makers.toml."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Family:
    """One entry of makers.toml, whose header describes the fields."""

    systems: str
    models: tuple[str, ...] = ()
    homonyms: tuple[str, ...] = ()
    labs: tuple[str, ...] = ()
    firms: tuple[str, ...] = ()
    famous: bool = False


def _read_families() -> dict[str, Family]:
    table = tomllib.loads(Path(__file__).with_name("makers.toml").read_text(encoding="utf-8"))
    families = {}
    for key, entry in table.items():
        systems, famous = entry.pop("systems"), entry.pop("famous", False)
        families[key] = Family(systems, famous=famous, **{field: tuple(names) for field, names in entry.items()})
    return families


FAMILIES = _read_families()


def mentions(text: str, system: str) -> bool:
    """Says whether the text has the system's name. Names under three characters, such as A, would match any text."""
    # Not \b, which would miss a name in Chinese text or in a tool's name.
    pattern = rf"(?<![A-Za-z0-9]){re.escape(system)}(?![A-Za-z0-9])"
    return len(system) >= 3 and bool(re.search(pattern, text, re.IGNORECASE))


def family_of(model: str) -> str:
    """Returns the key of the model's family, or the model's own name in lower case if its family is not known."""
    name = model.casefold()
    for key, family in FAMILIES.items():
        if re.search(family.systems, name):
            return key
    return name


def links_to_a_maker(text: str) -> bool:
    """Says whether the host of a link in the text is named after a model or a lab, as chatgpt.com and claude.ai are."""
    for host in re.findall(r"https?://([^/\s]+)", text):
        labels = host.casefold().split(".")
        for key, family in FAMILIES.items():
            if any(mentions(host, name) for name in (*family.models, *family.labs)):
                return True
            # An everyday word such as "solar" or "falcon" is in too many hosts to count, unless the product is famous.
            if key in labels and (family.famous or labels[-1] == "ai"):
                return True
    return False
