"""An outputs file: one row per output, or one row per case with a column per system."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from studies.formats import cells
from studies.formats.columns import BadRow, Columns, Header, Row, normalized
from studies.formats.limits import MAX_SYSTEMS
from studies.formats.table import Table
from studies.protocol import fingerprint

# In a wide file every other column is a system, except for these, which nobody calls a system.
SLICE_NAMES = {
    *("category", "topic", "domain", "subject", "type", "task", "tag", "tags", "language", "lang", "difficulty"),
    *("source", "split", "slice", "note", "notes", "comment", "comments", "date", "index", "unnamed_0"),
}


@dataclass(frozen=True)
class OutputRecord:
    line: int
    case: str
    setting: cells.Setting
    system: str
    output: cells.Content
    fields: dict[str, Any]


def _is_long(header: Header) -> bool:
    return "system" in header.fields or "output" in header.fields


def _system_columns(header: Header) -> list[str]:
    return [title for title in header.others if normalized(title) not in SLICE_NAMES]


def _missing(header: Header) -> list[str]:
    wide = not _is_long(header) and _system_columns(header)
    return [field for field in (["prompt"] if wide else ["prompt", "system", "output"]) if field not in header.fields]


COLUMNS = Columns(
    names={
        "case": ("case_id", "question_id", "prompt_id", "item_id", "item", "id"),
        "prompt": cells.PROMPT_NAMES,
        "system": ("model", "model_name", "system_name", "model_id"),
        "output": ("response", "completion", "answer", "generation", "reply"),
        **dict.fromkeys(cells.MATERIALS, ()),
    },
    missing=_missing,
    advice="An outputs file has the columns case, prompt, system and output; or prompt and one column per system.",
)


def read_outputs(table: Table, known_systems: Iterable[str] = ()) -> Iterator[OutputRecord]:
    systems = cells.Spellings("system", known_systems)

    def parse(row: Row) -> Iterator[OutputRecord]:
        setting, fields = cells.setting_of(row), row.others()
        if "case" in row.header.fields:
            case = cells.required_name(row.get("case"), "case")
        elif setting.prompt:
            case = "case-" + fingerprint([setting.prompt, setting.materials])[:12]
        else:
            raise BadRow("The prompt is empty.")
        if not _is_long(row.header):
            outputs = {title: fields.pop(title) for title in _system_columns(row.header) if title in fields}
        elif row.get("output") is None:
            raise BadRow("The row has no output. Remove the row, or give an empty text if the system wrote nothing.")
        else:
            outputs = {cells.required_name(row.get("system"), "system"): row.get("output")}
        if not outputs:
            raise BadRow("The row has a prompt and no outputs.")
        for title, output in outputs.items():
            system = systems.check(cells.required_name(title, "system"))
            if len(systems.seen) > MAX_SYSTEMS:
                raise BadRow(f"A study may have at most {MAX_SYSTEMS:,} systems.")
            yield OutputRecord(row.line, case, setting, system, cells.content(output, "output"), fields)

    return table.records(COLUMNS, parse)
