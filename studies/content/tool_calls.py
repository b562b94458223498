"""The line that introduces a tool call. It is English in stored texts, which are hashed and sent to judges."""

import re

from juryroom.core.messages import Message

# As studies.content.chat_messages writes it.
INTRODUCTION = re.compile(r"^Calls the tool `([^`\n]*)` with(?=\n\n```)", re.MULTILINE)


def translate_tool_calls(text: str) -> str:
    """Returns the text with each of those lines in the reader's language."""
    return INTRODUCTION.sub(lambda line: str(Message("Calls the tool `{name}` with", name=line[1])), text)
