"""Weighs the signs that a sentence speaks of its own author, for wording that no frame foresees.

The signs and their points are in `cues/evidence.toml`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from studies.content.frames import Reading, read_cues
from studies.content.known_names import Kind, Name, OwnNames
from studies.content.makers import FAMILIES

LONG_ANSWER = 400  # Characters.


@dataclass(frozen=True)
class Excerpt:
    """A part of an output: its names, and a reading for each language that it may be in."""

    names: Sequence[Name]
    readings: Sequence[Reading]

    def points(self, signs: dict[str, int]) -> int:
        return sum(points for sign, points in signs.items() if self.shows(sign))

    def shows(self, sign: str) -> bool:
        return any(all(map(reading.has, sign.split(" & "))) for reading in self.readings)


def is_enough(sentence: Excerpt, passage: Excerpt, own_names: OwnNames, answer_length: int) -> bool:
    """Says whether the names in a sentence are the speaker's. The passage is the sentence with what is close by."""
    table = read_cues("evidence")
    voice = passage.points(table["voice_nearby"]) + sentence.points(table["voice"])
    if not voice:
        return False
    is_own = any(name.is_own for name in sentence.names)
    has_a_family = not own_names.families.isdisjoint(FAMILIES)
    circumstances = {
        "ambiguous": {name.kind for name in sentence.names} in ({Kind.HOMONYM}, {Kind.FIRM}),
        "another_family": has_a_family and not is_own,
        "perhaps_own": not (has_a_family or is_own or any(name.is_well_known for name in sentence.names)),
        "several_families": not frozenset.intersection(*(name.families for name in passage.names)),
        "three_families": len({name.families for name in passage.names if name.is_well_known}) >= 3,
        "statement": sentence.shows("it_is") and not sentence.shows("i"),
        "pleasantry": passage.shows("pleasantry") and not sentence.shows("i"),
        "long_answer": answer_length > LONG_ANSWER,
    }
    points = voice + sentence.points(table["for"])
    points += sum(table["circumstances"][key] for key, holds in circumstances.items() if holds)
    if points < table["enough"]:
        return False
    if circumstances["ambiguous"]:
        points += sentence.points(table["against_if_ambiguous"])
    return bool(points + sentence.points(table["against"]) >= table["enough"])
