"""The variables of a promptfoo test that its prompts use. The others, such as an expected answer, are not shown."""

import json
import re
from collections.abc import Iterator
from typing import Any

from studies.content.chat_messages import as_text

TAG = re.compile(r"\{\{[^{}]*\}\}|\{%[^%]*%\}")
QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
SUBSCRIPT = re.compile(r"""\[\\?['"](\w+)\\?['"]\]""")
PATH = re.compile(r"(?<![\w.])[^\W\d]\w*(?:\.\w+)*")
SHORT_VALUE = 30


def shown_variables(results: list[dict[str, Any]], templates: dict[int, str]) -> str:
    """Returns the text for raters, from one test's results. `templates` are by `promptIdx`."""
    variables = results[0]["vars"]
    used: dict[str, Any] = {}
    for result in results:
        named = dict(_named_in(templates[result["promptIdx"]], variables))
        used |= named or _rendered_in(result)
    # Names with an underscore are promptfoo's own, and hold such things as one provider's earlier replies.
    order = [name for name in variables if not name.startswith("_")]
    shown = {path: used[path] for name in order for path in used if path.partition(".")[0] == name}
    if len(shown) == 1:
        return as_text(*shown.values())
    return "\n\n".join(f"**{name}**\n\n{as_text(value)}" for name, value in shown.items())


def _named_in(template: str, variables: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yields each variable that a template's tags name. Of `{{item.question}}`, that is the question alone."""
    for tag in TAG.findall(template):
        for path in PATH.findall(QUOTED.sub("", SUBSCRIPT.sub(r".\1", tag))):
            value: Any = variables
            keys = []
            for key in path.split("."):
                if not isinstance(value, dict) or key not in value:
                    break
                keys.append(key)
                value = value[key]
            if keys:
                yield ".".join(keys), value


def _rendered_in(result: dict[str, Any]) -> dict[str, Any]:
    """Returns the variables whose text is in the prompt, for a prompt whose template the file does not hold."""
    rest = result["prompt"]["raw"]
    assertions = json.dumps((result.get("testCase") or {}).get("assert"))
    asserted = {path for path, _ in _named_in(assertions, result["vars"])}
    used: dict[str, Any] = {}
    # The longest are taken out first, so that an answer is not found inside the passage that holds it.
    for path, value in sorted(_leaves(result["vars"]), key=lambda leaf: -len(str(leaf[1]))):
        texts = [str(part) for part in (value if isinstance(value, list) else [value])]
        # An expected "yes" is also in the template's own "Answer yes or no".
        if used and path in asserted and len(str(value)) <= SHORT_VALUE:
            continue
        spellings = [_spelling_in(rest, text.strip()) for text in texts]
        if spellings and all(spellings):
            used[path] = value
            for spelling in spellings:
                rest = rest.replace(spelling, " ", 1)
    return used


def _spelling_in(prompt: str, text: str) -> str:
    """A prompt of chat messages is JSON, in which the text is escaped."""
    spellings = (text, json.dumps(text, ensure_ascii=False)[1:-1], json.dumps(text)[1:-1])
    return next((spelling for spelling in spellings if spelling in prompt), "")


def _leaves(variables: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in variables.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
