"""What the links of a study's chain did, in a sentence. The console, the report and the terminal share these words."""

from collections.abc import Callable, Sequence

from juryroom.core.counts import counted
from juryroom.core.messages import Message, Text, listed, paragraph
from studies.formats.dossier import Row

MOST_NAMED = 5


def describe_links(kind: str, details: Sequence[Row]) -> Text:
    """Describes one link, or several of one kind together. `details` has those of each."""
    return DESCRIBERS[kind](details)


def count_and_name(names: Sequence[str], noun: str) -> Text:
    """Counts cases or systems, and names them if they are few."""
    if len(names) > MOST_NAMED:
        return counted(len(names), noun)
    return Message("{count} ({names})", count=counted(len(names), noun), names=listed(names))


def _total(details: Sequence[Row], key: str) -> int:
    return sum(row.get(key, 0) for row in details)


def _named(details: Sequence[Row], key: str, noun: str) -> list[Text]:
    names = [name for row in details for name in row.get(key, ())]
    return [count_and_name(names, noun)] if names else []


def _addition(details: Sequence[Row]) -> Text:
    parts = _named(details, "systems", "system")
    for key, noun in (("cases", "case"), ("outputs", "output"), ("gold", "gold item")):
        if total := _total(details, key):
            parts.append(counted(total, noun))
    return Message("Added {what}.", what=listed(parts))


def _amendment(details: Sequence[Row]) -> Text:
    if all(row.get("correction") for row in details):
        return Message("Corrected the wording.")
    return Message("Amended the protocol.")


def _withdrawal(details: Sequence[Row]) -> Text:
    what = listed([*_named(details, "systems", "system"), *_named(details, "cases", "case")])
    return Message("Withdrew {what}.", what=what)


def _retirement(details: Sequence[Row]) -> Text:
    sentences = {"systems": Message("Retired {what}."), "returned": Message("Brought back {what}.")}
    return paragraph(
        [sentence.format(what=what) for key, sentence in sentences.items() for what in _named(details, key, "system")]
    )


DESCRIBERS: dict[str, Callable[[Sequence[Row]], Text]] = {
    "addition": _addition,
    "amendment": _amendment,
    "withdrawal": _withdrawal,
    "retirement": _retirement,
}
