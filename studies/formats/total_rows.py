"""Finding the rows that a spreadsheet's user adds under their ratings, such as a total or an average."""

import re
from dataclasses import replace

from juryroom.core.errors import Problem
from juryroom.core.messages import Message, Text
from juryroom.core.spelling import normalized
from studies.formats.columns import Batch
from studies.formats.name_patterns import SUMMARIES
from studies.formats.rating_columns import Layout
from studies.formats.table import Problems

NAMING = ("case", "rater", "system", "left", "right")
NUMBER = re.compile(r"[-+]?[\d.,\s]+%?")


def without_total_rows(batch: Batch, layout: Layout, problems: Problems) -> Batch:
    """Takes such rows off the end of a batch, and notes each as a problem. They would be refused for an empty cell."""
    end = len(batch.lines)
    while end and (reason := _why_it_is_no_rating(batch, layout, end - 1)):
        end -= 1
        problems.add(Problem(reason, batch.lines[end]))
    if end == len(batch.lines):
        return batch
    return replace(batch, lines=batch.lines[:end], cells={title: cells[:end] for title, cells in batch.cells.items()})


def _why_it_is_no_rating(batch: Batch, layout: Layout, row: int) -> Text | None:
    def text_of(title: str) -> str:
        cell = batch.cells[title][row]
        return "" if cell is None else str(cell).strip()

    names = [text_of(layout.fields[name]) for name in NAMING if name in layout.fields]
    if all(names):
        return None
    # “Overall” may well be a question, and “average” an answer.
    others = (title for title in batch.cells if title not in layout.answers and title != layout.fields.get("criterion"))
    heading = next(filter(None, map(text_of, others)), "")
    if normalized(heading) in SUMMARIES:
        return Message("The row “{prompt}” seems to sum up the others. Remove it.", prompt=heading)
    filled = list(filter(None, map(text_of, batch.cells)))
    if filled == ["```"]:
        return Message("This line closes a Markdown code block, and is no rating. Remove it.")
    if len(names) > 1 and not any(names) and filled and all(map(NUMBER.fullmatch, filled)):
        return Message("This row has only numbers, so it seems to sum up the others. Remove it.")
    return None
