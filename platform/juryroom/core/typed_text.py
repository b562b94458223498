import re

from juryroom.core.errors import Problem, Refusal
from juryroom.core.messages import Message

MAX_LENGTH = 5000
NOUNS = {"reason": Message("reason"), "note": Message("note"), "appeal": Message("appeal")}


def as_typed(text: str) -> str:
    """Strips a text and normalizes its line breaks: a browser counts one as one character, but sends two."""
    return text.replace("\r\n", "\n").replace("\0", "").strip()


def required_text(text: str, field: str, longest: int = MAX_LENGTH) -> str:
    """Returns a typed text that goes on record. Refuses one that is empty or too long."""
    text = as_typed(text)
    noun = NOUNS.get(field, field)
    if not text:
        raise Refusal(Problem(Message("Give the {noun}. It goes on record.", noun=noun), field=field))
    if len(text) > longest:
        raise Refusal(
            Problem(Message("Keep the {noun} to {longest:,} characters.", noun=noun, longest=longest), field=field)
        )
    return text


def printable(text: str) -> str:
    """Keeps a name in a file from sending commands to a terminal."""
    return re.sub(r"[\0-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", text)
