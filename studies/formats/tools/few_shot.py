"""Tells a document's own part of a prompt from the solved examples before it.

A prompt is an instruction, then the examples, then the document, with blank lines between them. The examples are known
by repeating the document's template, such as "Question: … Answer:". Where that is in doubt, all of the prompt is kept.
"""

import re
from collections.abc import Iterator
from typing import Any

BREAK = "\n\n"
SHORTEST_FIELD = 4  # A shorter one, such as the letter of an option, is found anywhere by chance.
LONG_FIELD = 20


def fields_in(prompt: str, document: Any) -> list[str]:
    """Returns the document's texts that the prompt holds, the longest first."""
    texts = {text for text in _texts(document) if len(text) >= SHORTEST_FIELD and text in prompt}
    return sorted(texts, key=lambda text: (-len(text), text))


def without_examples(prompt: str, fields: list[str]) -> str:
    if not fields or not (cue := _cue(prompt, fields)):
        return prompt
    first_field = _start_of_fields(prompt, fields)
    last_example_cue = prompt.rfind(cue, 0, first_field)
    if last_example_cue < 0 or (start := prompt.rfind(BREAK, last_example_cue, first_field)) < 0:
        return prompt
    # The template may have several paragraphs before its first long field.
    while (earlier := prompt.rfind(BREAK, last_example_cue, start)) >= 0:
        paragraph = prompt[earlier:start].strip()
        is_repeated = paragraph.partition("\n")[0] in prompt[:last_example_cue]
        if not is_repeated and not any(field in paragraph or paragraph in field for field in fields):
            break
        start = earlier
    examples, document_part = prompt[:start], prompt[start:].lstrip("\n")

    lead_end = min((document_part.find(field) for field in fields if field in document_part), default=0)
    lead = document_part[:lead_end].strip().partition("\n")[0]
    if not lead:
        instruction_end = max(examples.rfind(BREAK, 0, examples.find(cue)), 0)
    elif first_example := re.search(f"^{re.escape(lead)}", examples, re.MULTILINE):
        instruction_end = first_example.start()
    else:
        return prompt
    kept = f"{examples[:instruction_end].strip()}{BREAK}{document_part}".strip()
    # The earlier turns of a document's own dialogue look like examples. A lone word may be in an example by chance.
    return kept if all(field in kept for field in fields if " " in field) else prompt


def question_in(prompt: str, fields: list[str]) -> str:
    """Returns the stretch from the document's first field to the cue, which no chat template changes."""
    if not (fields := [field for field in fields if field in prompt]):
        return prompt.rpartition(BREAK)[2]
    start = _start_of_fields(prompt, fields)
    return prompt[start:].removesuffix(_cue(prompt, fields)).strip()


def _start_of_fields(prompt: str, fields: list[str]) -> int:
    long_fields = [field for field in fields if len(field) >= LONG_FIELD] or fields[:1]
    return min(prompt.rfind(field) for field in long_fields)


def _cue(prompt: str, fields: list[str]) -> str:
    """Returns the template's last line, such as "Answer:", with the line break before it if it has one."""
    tail = prompt[max(prompt.rfind(field) + len(field) for field in fields) :]
    cue = tail[max(tail.rfind("\n"), 0) :]
    return cue if any(map(str.isalpha, cue)) else ""


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value.strip()
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)
