"""What an upload stored, in words."""

from typing import Any

from juryroom.core.wording import counted, paragraph, say
from studies.formats.columns import how_it_was_read


def summary(kind: str, stored: dict[str, Any]) -> str:
    added = {
        "outputs": counted(stored["added"], "case"),
        "gold": counted(stored["added"], "gold item"),
        "ratings": counted(stored["added"], "rating"),
    }[kind]
    sentences = [say("{added} added, {present:,} already present.", added=added, present=stored["already_present"])]
    if kind == "outputs":
        sentences.append(say("{added} added.", added=counted(stored["outputs_added"], "output")))
    sentences += how_it_was_read(stored["columns"], [] if stored["recognized_as"] else stored["unread"])
    return paragraph([*sentences, *stored["notes"], stored["encoding_note"]])
