import re

from juryroom.core.errors import Problem, Refusal
from juryroom.core.messages import Message

MAX_LENGTH = 5000
WHEN_EMPTY = {
    "reason": Message("Write a reason, so that others can see later why this was done."),
    "note": Message("Write a short note that says what this is for."),
    "appeal": Message("Say why you think that the decision is wrong."),
    "question": Message("Write your question first."),
    "evidence": Message("Say what your decision rests on, such as a passage or a source."),
    "name": Message("Enter a name."),
    "artifact": Message("Name the model or data set that these labels are for."),
}
LEFT_EMPTY = Message("This cannot be left empty.")


def as_typed(text: str) -> str:
    """Strips a text and normalizes its line breaks: a browser counts one as one character, but sends two."""
    return text.replace("\r\n", "\n").replace("\0", "").strip()


def required_text(text: str, field: str, longest: int = MAX_LENGTH) -> str:
    """Returns a typed text, or refuses one that is empty or too long."""
    text = as_typed(text)
    if not text:
        raise Refusal(Problem(WHEN_EMPTY.get(field, LEFT_EMPTY), field=field))
    if len(text) > longest:
        too_long = Message("This is too long. Shorten it to {longest:,} characters.", longest=longest)
        raise Refusal(Problem(too_long, field=field))
    return text


def printable(text: str) -> str:
    """Keeps a name in a file from sending commands to a terminal."""
    return re.sub(r"[\0-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", text)
