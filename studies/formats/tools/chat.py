"""A conversation to a row. All that follows the user's last message is the output."""

from typing import Any

from juryroom.core.messages import Message
from studies.content import chat_messages
from studies.formats.tools.base import Reading, Rows, Tool, nested

TITLES = ("messages", "conversations", "conversation")
ANSWERED = {"output", "response", "completion", "generation"}


def _outputs(records: Rows, reading: Reading) -> Rows:
    for line, record in records:
        title = next(title for title in TITLES if title in record)
        if not isinstance(given := nested(record[title]), list):  # A table's own column, which may be mapped.
            yield line, record
            continue
        del record[title]
        turns = list(map(_message, given))
        if ANSWERED.isdisjoint(record):
            end = max(
                (at for at, turn in enumerate(turns, start=1) if chat_messages.role_of(turn) == "user"), default=0
            )
            turns, record["output"] = turns[:end], chat_messages.as_output(turns[end:]) if turns[end:] else None
        yield line, record | {"prompt": turns}


def _message(turn: dict[str, Any]) -> dict[str, Any]:
    """ShareGPT has names of its own."""
    if "role" in turn:
        return turn
    return {"role": {"gpt": "assistant", "human": "user"}.get(turn["from"], turn["from"]), "content": turn["value"]}


TOOLS = [Tool(Message("chat messages"), "outputs", {title}, _outputs, unless={"prompt"}) for title in TITLES]
