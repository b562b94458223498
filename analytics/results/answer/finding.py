"""What one question found, and how sure that is, as the first screen says it."""

from dataclasses import dataclass
from enum import Enum, auto

from juryroom.core.messages import Text


class Kind(Enum):
    WINNER = auto()
    CONTENDERS = auto()  # Some systems are beaten, and several could still be the best.
    ALIKE = auto()  # Any gap at the top is small.
    NO_GAIN = auto()  # The candidate may be worse, and is not better by enough to matter.
    TOO_FEW_ANSWERS = auto()
    TOO_FEW_RATERS = auto()
    ANSWERS_MISSING = auto()
    IN_DOUBT = auto()  # A lead was withdrawn, as something other than merit could explain it.
    CYCLE = auto()  # Each that could be the best clearly loses to another, head to head.
    NEVER_MET = auto()
    GUARDRAIL_FAILED = auto()
    ONE_SYSTEM = auto()
    UNRANKED = auto()  # Written answers, or categories of which none is the better.
    RATERS_AGREE = auto()  # These two are for labels that name no system.
    RATERS_DISAGREE = auto()
    NOTHING = auto()


@dataclass(frozen=True)
class Finding:
    kind: Kind
    sentence: Text
    sureness: Text = ""  # In two or three words.
    interval: Text = ""  # A sentence, in the same units as `sentence`.
    systems: tuple[str, ...] = ()  # The winner, or those that could be the best.
