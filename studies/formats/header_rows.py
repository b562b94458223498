"""Headers of more than one row: a row that describes the columns, or titles stacked as pandas and people stack them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, takewhile

from juryroom.core.spelling import normalized
from studies.formats.columns import Columns, Parts, compact
from studies.formats.row_shapes import DIGITS, RegularColumns, shape_of
from studies.formats.surveys import is_qualtrics, is_survey
from studies.protocol.scale_points import scale_point

MOST_LEVELS = 3
LEVEL_NAMES = ("rater", "system", "model", "criterion")
IMPORT_ID = re.compile(r"""\s*\{\s*["']ImportId["']""")
TYPE_NAMES = {"string", "str", "text", "int", "integer", "int64", "float", "float64", "number", "numeric", "object"}
CAPTION = re.compile(r"[^\W\d]{1,30}([ /'’-][^\W\d]{1,30}){0,3}")  # A few words, with no number and no full stop.
USUAL_TITLES = ("id", "name", "number", "person", "who", "comment", "comments", "notes")
# What a case, a system, a rater and an answer are called in German, French, Spanish, Portuguese and Italian.
TRANSLATED_TITLES = {
    *("frage", "fall", "aufgabe", "modell", "bewerter", "urteil", "bewertung", "note", "punkte", "antwort", "gewinner"),
    *("cas", "modèle", "système", "évaluateur", "annotateur", "jugement", "étiquette", "réponse", "gagnant"),
    *("pregunta", "caso", "modelo", "sistema", "evaluador", "anotador", "puntuación", "nota", "etiqueta", "respuesta"),
    *("pergunta", "avaliador", "resposta", "domanda", "modello", "valutatore", "punteggio", "voto", "risposta"),
}

Grid = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Heading:
    titles: list[str]
    extra_rows: int = 0  # How many of the rows under the chosen header belong to it.
    parts: Parts = field(default_factory=Parts)
    texts: dict[str, str] = field(default_factory=dict)  # The question that a survey's column stands for.


def read_header_rows(top: Grid, below: Grid, columns: Columns) -> Heading:
    """Returns one title for each column. The last row of `top` is the header, and rows around it may belong to it."""
    titles = [title.strip() for title in top[-1]]
    if columns.is_foreign(titles):
        return Heading(titles)
    if stacked := _stacked_heading(top, below, columns):
        return stacked
    extra_rows = 0
    while extra_rows < min(MOST_LEVELS, len(below)) and _describes_columns(
        titles, below[extra_rows], below[extra_rows + 1 :], columns
    ):
        extra_rows += 1
    if not is_survey(titles) or {"case", "system", "left"} & columns.recognize(titles).fields.keys():
        return Heading(titles, extra_rows)
    has_questions = extra_rows and not IMPORT_ID.match(below[0][0])
    texts = [text.strip() for text in below[0]] if has_questions else titles
    titles = _number_repeats(titles)
    return Heading(titles, extra_rows, texts=dict(zip(titles, texts, strict=False)))


def _number_repeats(titles: list[str]) -> list[str]:
    """Numbers the titles that repeat, as a form may ask one question many times."""
    totals, seen, numbered = Counter(titles), Counter[str](), []
    for title in titles:
        seen[title] += 1
        numbered.append(f"{title} ({seen[title]})" if title and totals[title] > 1 else title)
    return numbered


def _describes_columns(titles: list[str], row: Sequence[str], rest: Grid, columns: Columns) -> bool:
    """Whether a row under the header says what its columns hold, and holds nothing itself."""
    if any(IMPORT_ID.match(cell) for cells in (row, *rest[:1]) for cell in cells):
        return True
    cells = {title: cell.strip() for title, cell in zip(titles, row, strict=False) if cell.strip()}
    if any(map(DIGITS.fullmatch, cells.values())):
        return False
    if len(cells) < 2:
        return _gives_units_or_roles(titles, row, rest, columns)
    if is_qualtrics(titles):
        stamps = [cell for title, cell in cells.items() if compact(title).endswith(("date", "responseid"))]
        return bool(stamps) and not re.search(r"\d|R_", "".join(stamps))
    names = {title: normalized(cell[:100]) for title, cell in cells.items()}
    if set(names.values()) <= TYPE_NAMES or all(re.fullmatch(r":?-{3,}:?", cell) for cell in cells.values()):
        return True
    fields = columns.recognize(titles).fields
    aliases = {title: columns.names[name] for name, title in fields.items()}
    if (prompt := fields.get("prompt")) and not _mentions_one_of(cells.get(prompt, ""), ("prompt", *aliases[prompt])):
        # Outputs can say anything, even their system's name. So it rests on the prompt's cell, or on the system's.
        systems_repeat = "system" in fields and titles.index(fields["system"]) in RegularColumns(rest).shapes
        return systems_repeat and _stands_alone(titles, row, rest, [prompt, fields["system"]])
    repeating = [title for title, name in names.items() if name in (normalized(title), *aliases.get(title, ()))]
    if len(repeating) == len(cells):
        return False  # It is a whole header, perhaps in another order. Those are dealt with wherever they stand.
    rest = [other for other in rest if other != row and list(other) != titles]  # Pasted files repeat both.
    regular = RegularColumns(rest)
    if len(rest) < 2 or regular.matches(row):
        return False
    if len(TRANSLATED_TITLES.intersection(names.values())) > 1 or _gives_units_or_roles(titles, row, rest, columns):
        return True
    if prompt and all(map(_is_a_caption, cells.values())):
        role_words = {*aliases[prompt], "prompt", "model", "system", "output", "outputs", "response", "answer"}
        if all(_mentions_one_of(cell, (normalized(title), *role_words)) for title, cell in cells.items()):
            return _stands_alone(titles, row, rest, [prompt])
    naming = [title for title, name in names.items() if _alone_holds_its_title(title, name, titles.index(title), rest)]
    usual_titles = {*USUAL_TITLES, *columns.names, *chain.from_iterable(columns.names.values())}
    if len({*repeating, *naming}) >= 2 or (len(regular) > 1 and set(names.values()) <= usual_titles):
        return True
    # Otherwise it must be words in every column that holds numbers, codes or names further down.
    described = [row[index].strip() for index in regular.shapes if index < len(row)]
    if len(described) < 2 or len(rest) < 4 or not all(described):
        return False
    wordy = {cell for cell in described if (" " in cell or not cell.isascii()) and not scale_point(cell)}
    return bool(repeating or naming) or len(wordy) >= max(2, len(described) - 1)


def _gives_units_or_roles(titles: list[str], row: Sequence[str], rest: Grid, columns: Columns) -> bool:
    """Whether a row gives units or roles: it names no case, rater or system, and holds no usual answer."""
    fields = columns.recognize(titles).fields
    cells = {title: cell.strip() for title, cell in zip(titles, row, strict=False) if cell.strip()}
    if columns.holds != "ratings" or "case" not in fields or not cells or len(rest) < 2:
        return False
    if any(fields.get(name) in cells for name in ("case", "rater", "system", "left", "right")):
        return False
    under = {shape_of(cell) for other in rest for cell in other}
    return not any(shape_of(cell) in under or scale_point(cell) for cell in cells.values())


def _is_a_caption(cell: str) -> bool:
    return bool(CAPTION.fullmatch(cell.strip()))


def _stands_alone(titles: list[str], row: Sequence[str], rest: Grid, keys: Sequence[str]) -> bool:
    """Whether every cell is a few words, and those in the `keys` columns are in no further row."""
    if len(rest) < 4 or len(row) < len(titles) or not all(map(_is_a_caption, row[: len(titles)])):
        return False
    places = list(map(titles.index, keys))
    return not any(
        normalized(other[place][:100]) == normalized(row[place]) for other in rest for place in places if other[place:]
    )


def _mentions_one_of(cell: str, names: Sequence[str]) -> bool:
    """Whether a cell is a few words with one of the names among them, as "The question" is."""
    words = normalized(cell[:100]).split("_")
    return len(words) <= 4 and "?" not in cell and not set(words).isdisjoint(names)


def _alone_holds_its_title(title: str, name: str, index: int, rest: Grid) -> bool:
    """Whether a short cell holds its column's title, as "Rater's name" does, and no cell under it does."""

    def holds_title(text: str) -> bool:
        return f"_{normalized(title)}_" in f"_{text}_"

    under = (normalized(row[index][:100]) for row in rest if index < len(row))
    return bool(title) and name.count("_") < 6 and holds_title(name) and not any(map(holds_title, under))


def _stacked_heading(top: Grid, below: Grid, columns: Columns) -> Heading | None:
    """Returns the heading if the rows around the chosen one are the levels of one header."""
    above = top[-MOST_LEVELS - 1 :]
    rows = [[cell.strip() for cell in row] for row in (*above, *below[: MOST_LEVELS + 1])]
    width, chosen = max(map(len, rows)), len(above) - 1
    rows = [row + [""] * (width - len(row)) for row in rows]
    candidates = []
    for first in range(chosen + 1):
        for end in range(first + 2, min(first + MOST_LEVELS, len(rows) - 1) + 1):
            candidates.append((rows[first:end], _index_names(rows[first:end], rows[end], columns), end))
    # Where no row of pandas' marks the end, the fewest levels that tell the columns apart are the header.
    for levels, index, end in sorted(candidates, key=lambda candidate: not candidate[1]):
        last = end if index else end - 1
        if last >= chosen and (heading := _flatten_levels(levels, index, columns)):
            return Heading(heading.titles, last - chosen, heading.parts)
    return None


def _index_names(levels: Grid, row: list[str], columns: Columns) -> list[str]:
    """Returns the names of the first columns, which pandas writes in an otherwise empty row under its levels."""
    names = list(takewhile(bool, row))
    if not names or any(row[len(names) :]) or len(row) < len(names) + 2:
        return []
    upper = levels[0][len(names) :]
    is_named = columns.recognize(names).fields or (all(upper) and len(set(upper)) < len(upper))
    return names if is_named and all(levels[-1][len(names) :]) and upper[0] else []


def _flatten_levels(levels: Grid, index: list[str], columns: Columns) -> Heading | None:
    """Gives each column one title, if these rows are levels of one header."""
    level_names = [next(filter(None, level[: len(index) or 1]), "") for level in levels]
    # With an index that has no name, only the levels' names stand in the first column.
    names_levels = all(levels[0]) and all(level_names) and len(columns.recognize(level_names).fields) == len(levels)
    # After `reset_index`, the unnamed row numbers come first, and only the lowest level's name is left.
    names_lowest = not levels[0][0] and all(levels[0][1:]) and not all(levels[-1]) and level_names[-1] in LEVEL_NAMES
    keys = index or ([""] if names_levels or names_lowest else [])
    plain, stacked = dict(enumerate(keys)), dict[int, tuple[str, ...]]()
    for place in range(len(keys), len(levels[0])):
        cells = [level[place] for level in levels]
        if cells[-1] and place - 1 in stacked:  # A title that spans columns is written over the first of them.
            cells = [cell or left for cell, left in zip(cells, stacked[place - 1], strict=True)]
        if len(set(filter(None, cells))) < 2:
            plain[place] = max(cells)
        elif all(cells):
            stacked[place] = tuple(cells)
        else:
            return None
    by_level = list(zip(*stacked.values(), strict=True))
    if len(stacked) < 2 or 0 in stacked or len(set(stacked.values())) < len(stacked):
        return None
    has_span = len(set(by_level[0])) < len(stacked)
    if not index and not has_span:
        return None
    varying = [level for level, values in enumerate(by_level) if len(set(values)) > 1]
    lowest_will_do = len(set(by_level[-1])) == len(stacked) and columns.recognize(by_level[-1]).fields
    if lowest_will_do and not index:
        varying = [len(levels) - 1]
    joined = {place: " ".join(cells[level] for level in varying) for place, cells in stacked.items()}
    titles = [joined[place] if place in joined else plain[place] for place in range(len(levels[0]))]
    if len(varying) == 1 and not (keys and level_names[varying[0]]):
        return Heading(titles)
    names = level_names if keys else [""] * len(levels)
    return Heading(titles, parts=Parts(names, {joined[place]: cells for place, cells in stacked.items()}))
