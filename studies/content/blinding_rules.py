"""What protocols and reports need to know of the blind. It is apart from the finders, which are slow to import."""

from dataclasses import dataclass

from juryroom.core.wording import say

MASK = say("[name]")
ENGLISH_MASK = str.__str__(MASK)


@dataclass(frozen=True)
class BlindingRules:
    """The parts of a protocol that decide what is shown."""

    masks_names: bool
    hides_reasoning: bool
    mask_terms: list[str]
