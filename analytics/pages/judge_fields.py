"""The fields of the form for a judge or a metric. They take text, which the settings' schema reads."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from django import forms
from pydantic import BaseModel

from juryroom.core.messages import Message, Text
from juryroom.core.typed_numbers import read_for_schema


def _as_plain_text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


@dataclass(frozen=True)
class Entry:
    label: Message
    help: Text = ""
    choices: Mapping[str, Text] = field(default_factory=dict)
    rows: int = 0
    example: Text = ""
    show: Callable[[Any], str] = _as_plain_text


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
