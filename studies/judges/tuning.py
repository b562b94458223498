"""Which cases may be read to tune a judge. The others are locked, and only they certify a tuned judge. No Django."""

from juryroom.core.fingerprint import fingerprint
from studies.content.turns import Content, content_digest

ONE_IN = 3


def is_for_tuning(prompt: Content) -> bool:
    """By the prompt alone, so that it is on the same side in every study, and nobody can draw again."""
    return int(fingerprint(["tuning", content_digest(prompt)])[:8], 16) % ONE_IN == 0
