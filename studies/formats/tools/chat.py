"""A conversation to a row. All that follows the user's last message is the output."""

from typing import Any

from juryroom.core.messages import Message
from studies.content import chat_messages
from studies.formats.tools.base import Reading, Rows, Tool, parse_nested

TITLES = ("messages", "conversations", "conversation")
ANSWERED = {"output", "response", "completion", "generation"}


def _read_conversations(records: Rows, reading: Reading) -> Rows:
    for line, record in records:
        title = next(title for title in TITLES if title in record)
        conversation = parse_nested(record[title])
        if not isinstance(conversation, list):  # A table's own column, which may be mapped.
            yield line, record
            continue
        del record[title]
        turns = list(map(_as_message, conversation))
        if ANSWERED.isdisjoint(record):
            roles = map(chat_messages.role_of, turns)
            end = max((number for number, role in enumerate(roles, start=1) if role == "user"), default=0)
            turns, record["output"] = turns[:end], chat_messages.as_output(turns[end:]) if turns[end:] else None
        yield line, record | {"prompt": turns}


def _as_message(turn: dict[str, Any]) -> dict[str, Any]:
    """Converts a turn of ShareGPT's, which has its own names for keys and roles."""
    if "role" in turn:
        return turn
    return {"role": {"gpt": "assistant", "human": "user"}.get(turn["from"], turn["from"]), "content": turn["value"]}


TOOLS = [Tool(Message("chat messages"), "outputs", {title}, _read_conversations, unless={"prompt"}) for title in TITLES]
