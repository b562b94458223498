"""Lines that Markdown must not read: code with no fence, and whatever is nested too deep to be drawn.

Each gets a mark before parsing. No block can start with that mark, and an inline rule takes what follows it as text.
"""

import re
from collections.abc import Iterator
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline

from studies.content.unfenced_code import code_runs, code_starts_at, lines_of_formulas

MARK = "\ud800"  # A lone surrogate, which no stored text holds.
MARKED_LINE = re.compile(rf"(\n?)[ \t]*{MARK}([ \t]*)([^\n]*)")
# Past this column, a list or a quotation would leave no room for its text on a phone.
DEEPEST_COLUMN = 24
CONTAINER_MARK = re.compile(r"[ \t]*(>|(?:[-+*]|\d{1,9}[.)])(?=[ \t]|$))")
# Markdown would draw these as something empty, or take an operator for a quotation.
NO_CONTAINER = re.compile(r"[-+*]$|>[=\d]|>>(?![> ]*\w)|([-+*]) \1 (?![-*+ ]*$)(?![A-Z])")


def keep_literal_lines(markdown: MarkdownIt) -> None:
    markdown.core.ruler.after("normalize", "mark_literal_lines", _mark_lines)
    markdown.core.ruler.after("inline", "remove_marks", _remove_marks)
    markdown.inline.ruler.before("text", "marked_line", _marked_line)


def _mark_lines(state: StateCore) -> None:
    lines = state.src.split("\n")
    columns: dict[int, int] = {}
    formula_lines = set(lines_of_formulas(lines))
    for run in code_runs(lines, formula_lines):
        written = [number for number in run if lines[number].strip()]
        # The indent that the lines share keeps them inside their list item.
        shared = min(len(_indent_of(lines[number])) for number in written)
        columns |= dict.fromkeys(written, shared)
    columns |= dict.fromkeys(_empty_quotations(lines), 0)
    for number, line in enumerate(lines):
        column = columns[number] if number in columns else _literal_from(line)
        if column is not None and number not in formula_lines:
            lines[number] = f"{line[:column]}{MARK}{line[column:]}"
    state.src = "\n".join(lines)


def _empty_quotations(lines: list[str]) -> Iterator[int]:
    """Yields the lines of each quotation that holds nothing, and so would not be drawn."""
    for is_quoted, stretch in groupby(range(len(lines)), lambda number: lines[number].startswith(">")):
        numbers = list(stretch)
        if is_quoted and not any(lines[number].strip("> \t") for number in numbers):
            yield from numbers


def _indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _literal_from(line: str) -> int | None:
    """Returns the column from which a line among prose is shown as it was written."""
    if NO_CONTAINER.match(line, indent := len(_indent_of(line))):
        return indent
    position = 0
    while mark := CONTAINER_MARK.match(line, position):
        if mark.start(1) > DEEPEST_COLUMN:
            return max(position, DEEPEST_COLUMN)
        position = mark.end()
    return code_starts_at(line) if position else None


def _marked_line(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] not in f"\n{MARK}":
        return False
    if not (line := MARKED_LINE.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        line_break, indent, text = line.groups()
        state.pending += line_break + "\xa0" * len(indent.expandtabs(4)) + text
    state.pos = line.end()
    return True


def _remove_marks(state: StateCore) -> None:
    """Lines inside a fence, a code span or a formula are marked too."""
    for block in state.tokens:
        for token in (block, *(block.children or ())):
            token.content, token.info = token.content.replace(MARK, ""), token.info.replace(MARK, "")
