"""The sentences of a results document: keeping what they were made of, and making them translatable again."""

from typing import Any

from analytics.results.types.base import as_text
from juryroom.core import wording
from juryroom.core.wording import say

# Only these hold sentences, so a system or a label that happens to read like one stays as it is.
WORDED = {
    *("verdict", "verdict_for_these_raters", "message", "explanation", "facts", "measure", "reason", "summary"),
    *("why", "voided", "sentence", "said", "method", "undefined", "no_interval"),
}
# Long, and with no sentence that a page shows.
UNWORDED = {"derived_labels", "disputed", "disagreements", "differences", "pairs"}


def as_sentence(text: Any) -> Any:
    return say(text) if type(text) is str else wording.as_sentence(as_text(text))
