"""The one prompt that raters see for a case whose runs were not all asked in the same words.

Runs may differ in their system message or their template. Raters see what all runs share, because a part that only
one system was given would be unfair to the others, and could give that system away.
"""

import re

from studies.content.turns import Content, content_digest, plain_text, visible_turns

Turn = tuple[str, str]  # A role and its text.


def as_prompt(turns: list[Turn]) -> Content:
    """Returns a lone question as plain text, so that it looks like the same question from another tool's file."""
    turns = [(role, text) for role, text in turns if text.strip()]
    if len(turns) == 1 and turns[0][0] == "user":
        return turns[0][1]
    return [{"role": role, "content": text} for role, text in turns] or ""


def shared_prompt(stored: Content, incoming: Content, question: str) -> Content | None:
    """Returns what two runs' prompts share, or None if they ask different things.

    `question` is the data set's own text, before any template. Without it, only system messages may differ.
    """
    stored_turns, incoming_turns = _turns(stored), _turns(incoming)
    stored_text = plain_text(stored)
    if question and not _holds_question(stored_text, question):
        return None
    if not question and _without_system(stored_turns) != _without_system(incoming_turns):
        return None

    stored_lines = {line.strip() for line in stored_text.splitlines()}
    shared: list[Turn] = []
    is_asked = False
    for role, text in incoming_turns:
        holds_question = role != "system" and not is_asked and bool(question) and _holds_question(text, question)
        is_asked = is_asked or holds_question
        if (role, text) in stored_turns:
            shared.append((role, text))
        elif role == "system":
            shared.append((role, _only_lines(text, stored_lines)))
        elif holds_question:
            common = _only_lines(text, stored_lines)
            shared.append((role, common if _holds_question(common, question) else question))
    prompt = as_prompt(shared)
    if not _holds_question(plain_text(prompt), question):
        return question
    return stored if content_digest(prompt) == content_digest(stored) else prompt


def _turns(prompt: Content) -> list[Turn]:
    return [(role or "user", text) for role, text in visible_turns(prompt)]


def _without_system(turns: list[Turn]) -> list[Turn]:
    return [(role, text) for role, text in turns if role != "system"]


def _holds_question(text: str, question: str) -> bool:
    """Whether a text has each line of the question in order. A template may put its own words between them."""
    position = 0
    for line in question.splitlines():
        position = text.find(line.strip(), position)
        if position < 0:
            return False
    return True


def _only_lines(text: str, allowed: set[str]) -> str:
    kept = [line for line in text.splitlines() if not line.strip() or line.strip() in allowed]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip()
