"""Turns a prompt that a model's chat template has rendered back into its turns, without the control tokens."""

import re

from studies.formats.tools.prompts import Turn

ROLE_WORDS = "system|developer|user|human|assistant|model|chatbot|bot"
ROLES = {
    **dict.fromkeys(("system", "developer", "<<sys>>", "[system_prompt]"), "system"),
    **dict.fromkeys(("user", "human", "[inst]", "<</sys>>"), "user"),
    **dict.fromkeys(("assistant", "model", "chatbot", "bot", "[/inst]"), "assistant"),
}
# Each alternative has one group, which is a key of ROLES.
TURN_START = re.compile(
    # ChatML, Llama 3 and 4, Gemma, Granite, gpt-oss and the like name the role after a token.
    rf"(?:<\|\w*(?:start|turn|im_)\w*\|?>|<start_of_turn>)({ROLE_WORDS})\b"
    # Phi, Zephyr, GLM, DeepSeek and Command have a token for each role.
    rf"|<[|｜]({ROLE_WORDS})(?:_token)?[|｜]>"
    # Llama 2 and Mistral.
    r"|(?-i:(\[/?INST\]|<</?SYS>>|\[SYSTEM_PROMPT\]))",
    re.IGNORECASE,
)
CONTROL_TOKEN = re.compile(
    r"<[|｜][\w▁]+[|｜]?>|<\w+\|>|</?s>|<(?:bos|eos|sop|end_of_turn|BOS_TOKEN)>|\[gMASK\]|\[/SYSTEM_PROMPT\]|</?think>"
)
# What templates put into the system message of their own accord. It names the model, or is peculiar to it.
PREAMBLE = re.compile(
    r"^(?:You are (?:[A-Z]|a helpful|an AI)|(?:Cutting )?Knowledge (?:Date|[Cc]utoff)|(?:Today|Today's|Current) [Dd]ate"
    r"|Reasoning: \w+$|# Valid channels|# Instructions$).*\n?",
    re.MULTILINE,
)


def turns_in(rendered: str) -> list[Turn]:
    """Returns text that no known template has rendered as one turn of the user's."""
    starts = list(TURN_START.finditer(rendered))
    if len(starts) < 2:  # A template opens at least the user's turn and the reply.
        return [("user", rendered.strip())]
    roles = ["system"] + [ROLES[start[start.lastindex or 0].lower()] for start in starts]
    begins = [0] + [start.end() for start in starts]
    ends = [start.start() for start in starts] + [len(rendered)]
    turns = []
    for role, begin, end in zip(roles, begins, ends, strict=True):
        text = _without_outer_tokens(rendered[begin:end])
        if role == "system":
            text = PREAMBLE.sub("", text).strip()
        if text:
            turns.append((role, text))
    return turns


def _without_outer_tokens(text: str) -> str:
    """Keeps a token in the middle of a turn, which is the task's own text, such as an HTML tag."""
    start, end = 0, len(text)
    tokens = list(CONTROL_TOKEN.finditer(text))
    for token in tokens:
        if text[start : token.start()].strip():
            break
        start = token.end()
    for token in reversed(tokens):
        if text[token.end() : end].strip():
            break
        end = token.start()
    return text[start:end].strip()
