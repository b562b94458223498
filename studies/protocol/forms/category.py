"""The category form: one of several named options, such as pass or fail."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from juryroom.core.messages import Message, with_commas
from juryroom.core.spelling import folded, normalized
from raters.terms.rules import Section
from studies.protocol.editor import Rows, Setting
from studies.protocol.field_types import COMMAS, Line, lines_of
from studies.protocol.forms.base import (
    STATES,
    Criterion,
    Label,
    LabelScale,
    Materials,
    Option,
    state_in,
)

PASSING = ({"pass", "fail"}, "pass"), ({"correct", "incorrect"}, "correct"), ({"safe", "unsafe"}, "safe")
DEFAULT_OPTIONS = {"pass": Message("pass"), "fail": Message("fail")}
WHOLE_NUMBER = re.compile("-?[0-9]+")


class Named(Section):
    name: Line = Field(min_length=1, max_length=60)
    meaning: Line = Field(default="", max_length=500)

    @field_validator("name")
    @classmethod
    def _is_its_own(cls, name: str) -> str:
        if normalized(name) in STATES:
            raise ValueError(
                Message("Every question already offers unknown, not applicable and abstain. Remove this option")
            )
        if ":" in name or "," in name:
            raise ValueError(Message("An option's name has no colon and no comma"))
        return name


class Category(Criterion):
    """The label is an option's name."""

    form: Literal["category"]
    options: list[Named] = Field(default=[Named(name="pass"), Named(name="fail")], min_length=2, max_length=30)
    passing: Annotated[list[Line], COMMAS] | None = None

    title = Message("Choose an option, such as pass or fail")
    editor = {
        "options": Rows(
            Message("Options"),
            Message("Systems are compared by how often they get an option that passes."),
            columns={
                "name": Setting(Message("Name"), is_required=True, is_fixed=True),
                "meaning": Setting(Message("When to choose it")),
                "passes": Setting(Message("Passes"), kind="tick", is_fixed=True),
            },
            row_title=Message("Option {number}"),
            add=Message("Add an option"),
            fewest=2,
            most=30,
            starts_with=[{"name": "pass", "passes": True}, {"name": "fail"}],
            is_fixed=True,
        ),
    }
    is_rate = True
    measure = Message("pass rate")

    @field_validator("options", mode="before")
    @classmethod
    def _as_people_write_them(cls, options: Any) -> Any:
        options = lines_of(options) if isinstance(options, str) else options
        if isinstance(options, dict):
            return [{"name": name, "meaning": meaning or ""} for name, meaning in options.items()]
        return [_named(option) for option in options] if isinstance(options, list) else options

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if len(set(map(folded, self.names))) < len(self.names):
            raise ValueError(Message("Give each option a name of its own"))
        if self.passing and not set(self.passing) < set(self.names):
            raise ValueError(Message("In `passing`, name some but not all of {names}", names=with_commas(self.names)))
        return self

    @property
    def names(self) -> list[str]:
        return [option.name for option in self.options]

    @property
    def passes(self) -> list[str]:
        if self.passing is not None:
            return self.passing
        good = {best for names, best in PASSING if names == set(map(folded, self.names))}
        return [name for name in self.names if folded(name) in good]

    @property
    def only_failing_answer(self) -> str | None:
        failing = [name for name in self.names if name not in self.passes]
        return failing[0] if len(failing) == 1 else None

    @property
    def direction(self) -> int:
        return int(bool(self.passes))

    def editor_values(self) -> dict[str, Any]:
        options = [option.model_dump() | {"passes": option.name in self.passes} for option in self.options]
        return super().editor_values() | {"options": options}

    @classmethod
    def from_editor(cls, values: dict[str, Any], saved: Criterion | None) -> dict[str, Any]:
        options = [dict(option) for option in values["options"]]
        passing = [option.get("name", "") for option in options if option.pop("passes")]
        if isinstance(saved, Category) and {option.get("name") for option in options} == set(saved.names):
            # Left as it was, `passing` keeps its spelling, and the protocol its hash.
            return values | {
                "options": options,
                "passing": saved.passing if set(passing) == set(saved.passes) else passing,
            }
        return values | {"options": options, "passing": passing or None}

    def choices(self) -> Sequence[Option]:
        labels = DEFAULT_OPTIONS if set(self.names) == DEFAULT_OPTIONS.keys() else {}
        return [
            Option(option.name, labels.get(option.name, option.name), option.meaning, key)
            for option, key in zip(self.options, self._keys(), strict=True)
        ]

    def _keys(self) -> list[str]:
        """Options are chosen by their place, unless some are named by numbers: 1 must not choose the option “0”."""
        numbers = [name if WHOLE_NUMBER.fullmatch(name) else "" for name in self.names]
        if any(numbers):
            return numbers
        return [str(place) for place in range(1, len(self.options) + 1)]

    def parse(self, cell: Any, materials: Materials, outputs: int) -> Label:
        by_spelling = {folded(name): name for name in self.names}
        return by_spelling.get(folded(str(cell))) or state_in(
            cell, Message("is not one of {names}", names=with_commas(self.names))
        )

    def label_scale(self) -> LabelScale:
        return LabelScale("nominal", self.names, [name in self.passes for name in self.names] if self.passes else None)

    def worth(self, label: Label, materials: Materials) -> float | None:
        return float(label in self.passes) if self.passes else None

    def scoring(self) -> Any:
        return set(self.passes)


def _named(option: Any) -> Any:
    if isinstance(option, str):
        return dict(zip(("name", "meaning"), option.split(":", 1), strict=False))
    if isinstance(option, dict) and len(option) == 1 and "name" not in option:  # YAML's "- name: meaning".
        return dict(zip(("name", "meaning"), *option.items(), strict=True))
    return option if isinstance(option, dict) else {"name": option}
