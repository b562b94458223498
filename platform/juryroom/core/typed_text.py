from juryroom.core.errors import Problem, Refusal
from juryroom.core.wording import say

MAX_LENGTH = 5000
NOUNS = {"reason": say("reason"), "note": say("note"), "appeal": say("appeal")}


def as_typed(text: str) -> str:
    """A browser counts a line break as one character and sends two."""
    return text.replace("\r\n", "\n").replace("\0", "").strip()


def stated(text: str, field: str, longest: int = MAX_LENGTH) -> str:
    """A text that goes on record."""
    text = as_typed(text)
    noun = NOUNS.get(field, field)
    if not text:
        raise Refusal(Problem(say("Give the {noun}. It goes on record.", noun=noun), field=field))
    if len(text) > longest:
        raise Refusal(
            Problem(say("Keep the {noun} to {longest:,} characters.", noun=noun, longest=longest), field=field)
        )
    return text
