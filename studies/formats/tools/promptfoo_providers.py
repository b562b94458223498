"""Names for promptfoo's providers. Several may share an id, and differ only in their settings."""

import json
import re
from collections import defaultdict
from typing import Any, NamedTuple

from juryroom.core.fingerprint import fingerprint
from juryroom.core.messages import Message
from studies.formats.tools.base import Reading

# A system's name is shown in reports, so these settings stay out of it.
SECRET = re.compile(r"key|secret|password|credential|auth|header|cookie|token(?!s)|url|endpoint", re.IGNORECASE)
LONGEST_VALUE, LONGEST_SETTINGS = 30, 70


class Column(NamedTuple):
    """One provider with one prompt, as in promptfoo's table of results."""

    place: int
    provider: str
    prompt: str


def provider_names(columns: set[Column], configured: Any, reading: Reading) -> dict[Column, str]:
    """Returns the name of each column's provider. `configured` is the config's list of providers, if there is one."""
    providers = _providers(columns)
    entries = [_entry(provider) for provider in configured] if isinstance(configured, list) else []
    places_by_name = defaultdict(list)
    for place, (name, _) in enumerate(providers):
        places_by_name[name].append(place)

    names: dict[Column, str] = {}
    for name, places in places_by_name.items():
        twins = [entry for entry in entries if name == (entry.get("label") or entry.get("id"))]
        if len(twins) != len(places) and len(entries) == len(providers):  # A provider may report another id.
            twins = [entries[place] for place in places]
        endings = [""] if len(places) == 1 else _differences(twins)
        if len(set(endings)) != len(places):
            endings = [f" #{number}" for number in range(1, len(places) + 1)]
            reading.note(
                Message(
                    "Several providers are called “{name}”, and the file does not say how they differ, so they are "
                    "numbered in the order of the config. Give each a label to name it.",
                    name=name,
                )
            )
        for place, ending in zip(places, endings, strict=True):
            names |= dict.fromkeys(providers[place][1], (reading.system or name) + ending)
    return names


def _providers(columns: set[Column]) -> list[tuple[str, list[Column]]]:
    """Returns each provider with its columns. They stand together, so a repeated prompt begins the next provider."""
    providers: list[tuple[str, list[Column]]] = []
    prompts: set[str] = set()
    for column in sorted(columns):
        if not providers or providers[-1][0] != column.provider or column.prompt in prompts:
            providers.append((column.provider, []))
            prompts = set()
        providers[-1][1].append(column)
        prompts.add(column.prompt)
    return providers


def _entry(provider: Any) -> dict[str, Any]:
    """A config gives a provider as an id, as an object with an id, or as an object under its id."""
    if not isinstance(provider, dict):
        return {"id": provider}
    if "id" not in provider and len(provider) == 1:
        [(name, options)] = provider.items()
        return {"id": name} | (options if isinstance(options, dict) else {})
    return provider


def _differences(twins: list[dict[str, Any]]) -> list[str]:
    """Returns an ending such as " (temperature=0)" for each provider, of the settings in which they differ."""
    settings = []
    for entry in twins:
        outside_config: dict[str, Any] = {key: entry[key] for key in ("id", "transform") if key in entry}
        settings.append(_flattened(outside_config | (entry.get("config") or {})))
    keys = sorted({key for own in settings for key in own})
    differing = [key for key in keys if len({own.get(key) for own in settings}) > 1]
    endings = []
    for own in settings:
        told = ", ".join(f"{key}={own[key]}" for key in differing if key in own)
        endings.append(f" ({shortened(told, LONGEST_SETTINGS) or 'default'})")
    return endings


def _flattened(settings: dict[str, Any], prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, value in settings.items():
        if SECRET.search(key):
            continue
        if isinstance(value, dict):
            flat |= _flattened(value, f"{prefix}{key}.")
        else:
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            flat[prefix + key] = shortened(text, LONGEST_VALUE)
    return flat


def shortened(text: str, longest: int) -> str:
    """Texts that begin alike stay different."""
    return text if len(text) <= longest else f"{text[: longest - 10]}… {fingerprint(text)[:6]}"
