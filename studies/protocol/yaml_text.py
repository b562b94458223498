"""A protocol, or a part of one, as YAML."""

import copy
import difflib
import io
import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.scalarstring import walk_tree

from juryroom.core.errors import Problem, Refusal
from juryroom.core.messages import Message
from studies.protocol.checks import validate_protocol
from studies.protocol.schema import Protocol

MAX_TEXT_LENGTH = 200_000
NUMBER_SIGN = re.compile(r" +#\d")  # As in "Model #2 wins".


class _AsWritten(SafeConstructor):
    """A system may be named 1.10, 007 or 2025-06-01. Where a number belongs, the protocol reads it from the text."""

    def number(self, node: ScalarNode) -> Any:
        value = SafeConstructor.yaml_constructors[node.tag](self, node)
        return value if str(value) == node.value else node.value

    def text(self, node: ScalarNode) -> Any:
        end = node.end_mark
        if not node.style and end.buffer and NUMBER_SIGN.match(end.buffer, end.pointer):
            advice = Message("YAML drops everything from the # on. Put the text in quotes, or a space after the #.")
            raise Refusal(Problem(advice, end.line + 1))
        return self.construct_yaml_str(node)


_AsWritten.add_constructor("tag:yaml.org,2002:str", _AsWritten.text)
_AsWritten.add_constructor("tag:yaml.org,2002:int", _AsWritten.number)
_AsWritten.add_constructor("tag:yaml.org,2002:float", _AsWritten.number)
_AsWritten.add_constructor("tag:yaml.org,2002:timestamp", _AsWritten.construct_yaml_str)


def from_yaml(text: str | bytes) -> Any:
    """Reads JSON too."""
    if len(text) > MAX_TEXT_LENGTH:
        raise Refusal(
            Message("A protocol has at most {max_text_length:,} characters.", max_text_length=MAX_TEXT_LENGTH)
        )
    try:
        reader = YAML(typ="safe", pure=True)
        reader.Constructor = _AsWritten
        return reader.load(text)
    except MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise Refusal(
            Problem(Message("This is not valid YAML or JSON: {problem}.", problem=error.problem), line)
        ) from None
    except (YAMLError, RecursionError, ValueError, TypeError) as error:
        raise Refusal(Message("This is not valid YAML or JSON: {error}.", error=error)) from None


def parse_protocol(text: str) -> Protocol:
    return validate_protocol(from_yaml(text))


def as_yaml(document: dict[str, Any] | list[Any]) -> str:
    document, text = copy.deepcopy(document), io.StringIO()
    walk_tree(document)  # Writes text of several lines as a block.
    writer = YAML(pure=True)
    writer.width = 10_000
    writer.indent(sequence=4, offset=2)
    writer.dump(document, text)
    return text.getvalue()


def diff(before: str, after: str) -> list[str]:
    """Returns the lines of a unified diff, with no heading."""
    lines = list(difflib.unified_diff(before.splitlines(), after.splitlines(), n=2, lineterm=""))[3:]
    return ["  …" if line.startswith("@@") else line for line in lines]
