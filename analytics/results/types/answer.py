"""The answer in brief, for a list of studies."""

from typing import Literal

from analytics.results.types.base import Result, Text

Tone = Literal["good", "bad", "warn", "info"]


class BriefAnswer(Result):
    sentence: Text
    status: Text  # Two or three words, for a badge.
    tone: Tone
    next_step: Text
