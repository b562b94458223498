"""The console's protocol form. It only gathers text into a document: the schema does all the checking."""

from collections.abc import Mapping
from functools import reduce
from typing import Any

from django import forms
from django.http import QueryDict
from pydantic import BaseModel

from juryroom.core.errors import Problem, Refusal
from juryroom.core.typed_numbers import read_for_schema
from studies.pages.protocol_fields import CRITERION, OF_A_FORM, RUBRIC, SECTIONS, TOP
from studies.protocol.checks import validate_protocol
from studies.protocol.editor import Entry
from studies.protocol.forms.registry import forms_with
from studies.protocol.schema import Protocol

MAX_CRITERIA = 20
CRITERION_PARTS = CRITERION | OF_A_FORM | RUBRIC
STUDY_ENTRIES = TOP | {name: entry for section in SECTIONS.values() for name, entry in section.items()}


def blank_protocol() -> dict[str, Any]:
    document = validate_protocol({"title": "-", "criteria": [{"key": "overall"}]}).document()
    return document | {"title": "", "criteria": [{"key": "overall"}]}


class ProtocolForm(forms.Form):
    use_required_attribute = False

    def __init__(self, document: Mapping[str, Any], data: QueryDict | None = None) -> None:
        super().__init__(data)
        self.rows = len(document["criteria"])
        if data is not None:
            posted = sum(f"criteria.{row}.key" in data for row in range(MAX_CRITERIA))
            self.rows = min(MAX_CRITERIA, max(1, posted + ("add_criterion" in data)))
        self.entries = STUDY_ENTRIES | {
            f"criteria.{row}.{part}": entry for row in range(self.rows) for part, entry in CRITERION_PARTS.items()
        }
        values: Any = {
            **document,
            "criteria": {str(row): criterion for row, criterion in enumerate(document["criteria"])},
        }
        for name, entry in self.entries.items():
            value: Any = reduce(lambda inner, key: (inner or {}).get(key), name.split("."), values)
            self.fields[name] = text_field(entry, "" if value is None else entry.show(value))

    def criteria(self) -> list[dict[str, Any]]:
        def group(row: int, parts: Mapping[str, Entry]) -> list[tuple[forms.BoundField, str]]:
            return [(self[f"criteria.{row}.{part}"], " ".join(forms_with(part))) for part in parts]

        return [
            {
                "main": [field for field, _ in group(row, CRITERION)],
                "of_a_form": group(row, OF_A_FORM),
                "rubric": group(row, RUBRIC),
                "rubric_is_wrong": any(field.errors for field, _ in group(row, RUBRIC)),
            }
            for row in range(self.rows)
        ]

    def sections(self) -> list[tuple[str, list[forms.BoundField], bool]]:
        """Returns each section's name, its fields, and whether any of them is wrong."""
        return [
            (str(heading), [self[name] for name in section], any(name in self.errors for name in section))
            for heading, section in SECTIONS.items()
        ]

    def protocol(self) -> Protocol | None:
        """Returns the protocol. If it is invalid, puts errors beside their fields and returns None."""
        if not self.is_valid():
            return None
        texts = {name: text for name, text in self.cleaned_data.items() if text and self._is_shown(name)}
        rows = [row for row in range(self.rows) if {f"criteria.{row}.key", f"criteria.{row}.question"} & texts.keys()]
        document: dict[str, Any] = {"title": ""}
        for name, text in texts.items():
            *path, key = name.split(".")
            try:
                value = self.entries[name].read(typed_value(self.fields[name], text, Protocol, name))
                reduce(lambda inner, part: inner.setdefault(part, {}), path, document)[key] = value
            except Refusal as refusal:
                self.add_error(name, str(refusal))
        document["criteria"] = [document["criteria"][str(row)] for row in rows]
        try:
            return None if self.errors else validate_protocol(document)
        except Refusal as refusal:
            for problem in refusal.problems:
                self._add_error_at_field(problem, rows)
            return None

    def _is_shown(self, name: str) -> bool:
        row, _, key = name.rpartition(".")
        owners = forms_with(key) if row.startswith("criteria.") else []
        return not owners or self.cleaned_data[f"{row}.form"] in owners

    def _add_error_at_field(self, problem: Problem, rows: list[int]) -> None:
        path = (problem.field or "").split(".")
        if path[0] == "criteria" and path[1:]:
            path[1] = str(rows[int(path[1])])  # Empty rows were left out of the document.
        names = (".".join(path[:length]) for length in range(len(path), 0, -1))
        name = next((name for name in names if name in self.fields), None)
        self.add_error(name, str(problem.message if name == ".".join(path) else problem))


def typed_value(field: forms.Field, text: str, schema: type[BaseModel], path: str) -> str:
    """Reads a number as it was typed. A stored value that was left alone, such as 1.250, keeps its meaning."""
    return text if text == field.initial else read_for_schema(text, schema, path)


def text_field(entry: Entry, initial: str) -> forms.CharField:
    widget: forms.Widget = forms.TextInput()
    if entry.choices:
        widget = forms.Select(choices=[(value, str(label)) for value, label in entry.choices.items()])
    elif entry.rows:
        widget = forms.Textarea(attrs={"rows": entry.rows, "placeholder": entry.example})
    return forms.CharField(
        label=str(entry.label), help_text=str(entry.help), required=False, widget=widget, initial=initial
    )
