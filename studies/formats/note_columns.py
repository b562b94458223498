"""Telling people's short notes from a system's short outputs, in a wide file whose titles do not say which is which.

Systems answer the same prompt, so even a terse one has words in common with the others. Notes do not.
"""

import re
from collections.abc import Mapping, Sequence

from juryroom.core.spelling import normalized
from studies.formats.failures import MISSING
from studies.formats.row_shapes import shape_of

ENOUGH_ROWS = 4
ROWS_COMPARED = 50
WORD = re.compile(r"[\u3040-\u9fff]|\w+")  # Chinese and Japanese have no spaces, so each character is a word.
JOTTING = re.compile(r"(\S{1,30} ){0,3}\S{0,29}[^\s.!?。！？]")  # A few words that are no sentence.
ADDRESS = re.compile(r"https?://\S+|\S+@\S+\.\w+|[\w./\\-]+\.(txt|md|pdf|html?|json|png|jpg|wav)")
OPTION = re.compile(r"\W*([a-j]|[\d.,/%\s]+)\W*")
YES_OR_NO = {"yes", "no", "true", "false", "是", "否"}
CLOSED_QUESTION = re.compile(
    r"(^|[.:?\n] *)(is|are|was|were|do|does|did|can|could|will|would|should|has|have) |\b(yes|true|whether)\b|吗|是否"
)

Cells = Mapping[str, Sequence[object]]


def find_note_columns(cells: Cells, prompts: Sequence[object]) -> set[str]:
    """Finds the columns of repeated words, jottings or addresses that stand beside columns of fuller outputs."""
    texts = {title: _texts(column) for title, column in cells.items()}
    titles = set(map(_text, cells))
    verdicts = {title for title, column in texts.items() if _names_columns(column, titles - {_text(title)})}
    brief = {title for title, column in texts.items() if _is_brief(column)} - verdicts
    terse = {title for title in brief if _is_repetitive_or_patchy(texts[title])}
    # Without two other systems to compare, a terse column is more likely the second one.
    systems = [title for title in cells if title not in terse and title not in verdicts]
    if len(systems) < 2:
        return verdicts
    unanswering = {title for title in terse if not _could_answer(texts[title], prompts)}
    return verdicts | {title for title in unanswering if not is_like_the_outputs(title, cells, systems)}


def is_like_the_outputs(title: str, cells: Cells, systems: Sequence[str]) -> bool:
    """Whether a column is titled in one series with a system's, or often says what the systems say in its row."""
    if any(_are_of_one_series(title, system) for system in systems):
        return True
    rows = [(place, text) for place, text in enumerate(_texts(cells[title])) if text][:ROWS_COMPARED]
    echoes = sum(any(_echoes(text, _text(cells[system][place])) for system in systems) for place, text in rows)
    return bool(rows) and 2 * echoes >= len(rows)


def _echoes(text: str, output: str) -> bool:
    """Whether an output repeats a text. Short words are in any long output, so they count only within the phrase."""
    words, theirs = WORD.findall(text), WORD.findall(output)
    if words and f" {' '.join(words)} " in f" {' '.join(theirs)} ":
        return True
    long_words = {word for word in words if len(word) > 3}
    return len(long_words) > 2 and 3 * len(long_words.intersection(theirs)) >= 2 * len(long_words)


def _are_of_one_series(title: str, other: str) -> bool:
    """Whether two titles differ only in a number or a last letter, as v1 and v2 do."""
    first, second = (re.sub(r"(?<![^_])[a-z]$", "#", shape_of(normalized(name))) for name in (title, other))
    return first == second


def _text(cell: object) -> str:
    """Returns the start of a cell, trimmed and case-folded, or "" if it stands for a missing value."""
    text = "" if cell is None else str(cell)[:2000].strip().casefold()
    return "" if text in MISSING else text


def _texts(column: Sequence[object]) -> list[str]:
    return list(map(_text, column))


def _nearly_all(flags: Sequence[bool]) -> bool:
    """Allows one stray cell, or one in ten."""
    return len(flags) > 1 and flags.count(False) <= (max(1, len(flags) // 10) if len(flags) >= ENOUGH_ROWS else 0)


def _names_columns(texts: Sequence[str], titles: set[str]) -> bool:
    """Whether the cells say which system did best. A single letter may as well be the answer to a question."""
    names = {title for title in titles if not OPTION.fullmatch(title)}
    return not names.isdisjoint(texts) and _nearly_all([text in names or text == "tie" for text in texts if text])


def _is_brief(texts: Sequence[str]) -> bool:
    return _nearly_all([bool(JOTTING.fullmatch(text) or ADDRESS.fullmatch(text)) for text in texts if text])


def _is_repetitive_or_patchy(texts: Sequence[str]) -> bool:
    """Says whether a third of the cells are repeats or empty, or nearly all entries are addresses."""
    entries = list(filter(None, texts))
    if _nearly_all([bool(ADDRESS.fullmatch(text)) for text in entries]):
        return True
    repeats = 3 * len(set(entries)) <= 2 * len(entries)
    return len(texts) >= ENOUGH_ROWS and (repeats or 3 * len(entries) <= 2 * len(texts))


def _could_answer(texts: Sequence[str], prompts: Sequence[object]) -> bool:
    """Whether the cells are letters, numbers, the choices that the prompts offer, or a yes or no that they ask for."""
    entries = list(filter(None, texts))
    if 2 * sum(bool(OPTION.fullmatch(text)) for text in entries) > len(entries):
        return True
    choices, asked = set(entries[:ROWS_COMPARED]), _texts(prompts[:ROWS_COMPARED])
    if 2 * sum(text in YES_OR_NO for text in entries) > len(entries):
        fitting = [prompt for prompt in asked if CLOSED_QUESTION.search(prompt)]
    else:
        phrases = [set(words) for words in map(WORD.findall, choices) if words]
        fitting = [prompt for prompt in asked if sum(map(set(WORD.findall(prompt)).issuperset, phrases)) > 1]
    return 2 * len(fitting) > len(asked)
