"""What protocols and reports need to know of the blind. It is apart from the finders, which are slow to import."""

from dataclasses import dataclass

from juryroom.core.messages import Message

MASK = Message("[name]")
ENGLISH_MASK = MASK.english


@dataclass(frozen=True)
class BlindingRules:
    """The parts of a protocol that decide what is shown."""

    masks_names: bool
    hides_reasoning: bool
    mask_terms: list[str]
