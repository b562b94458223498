"""The scale form: numbered levels, each with a text that anchors it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from juryroom.core.errors import BadRow
from juryroom.core.messages import Message, with_commas
from juryroom.core.spelling import folded
from raters.terms.rules import Count, Section
from studies.protocol.editor import Rows, Setting
from studies.protocol.field_types import Line, lines_of
from studies.protocol.forms.base import Criterion, Label, LabelScale, Materials, Option, state_in
from studies.protocol.scale_points import scale_point

NUMBERED = re.compile(r"([-−]?\d{1,4})(?:[.,]0+)?(?:\s*[-–—:=.)]\s*([^\d\s].*)|\s*[:=]\s*(.+))?")
END_OF_NAME = re.compile(r"\s*(?:[:;,(。]|\.\s|\s[-–]\s|—)")


class Level(Section):
    value: Count = Field(ge=-1000, le=1000)
    anchor: Line = Field(min_length=1, max_length=500)


class Scale(Criterion):
    """The label is a level's number."""

    form: Literal["scale"]
    levels: list[Level] = Field(min_length=2, max_length=11)
    best: Literal["highest", "lowest"] = "highest"
    measurement: Literal["ordinal", "interval"] = "ordinal"
    tolerance: Count | None = Field(default=None, ge=0)

    title = Message("Score on a scale")
    editor = {
        "levels": Rows(
            Message("Levels"),
            columns={
                "value": Setting(Message("Score"), kind="count", is_required=True, is_fixed=True),
                "anchor": Setting(Message("When to give it"), is_required=True),
            },
            row_title=Message("Level {number}"),
            add=Message("Add a level"),
            fewest=2,
            most=11,
            starts_with=[{"value": value} for value in range(1, 6)],
            numbered_by="value",
            is_ordered=False,
            is_fixed=True,
        ),
        "best": Setting(
            Message("The best level"),
            choices={"highest": Message("The highest"), "lowest": Message("The lowest")},
            is_fixed=True,
        ),
        "measurement": Setting(
            Message("Compare systems by"),
            choices={"ordinal": Message("The order of scores"), "interval": Message("The mean score")},
        ),
        "tolerance": Setting(
            Message("Allowed miss on gold"),
            kind="count",
            term="gold",
            if_empty=Message("Automatic"),
            suffix=Message("levels"),
            is_fixed=True,
        ),
    }
    is_in_points = True

    @field_validator("levels", mode="before")
    @classmethod
    def _as_people_write_them(cls, levels: Any) -> Any:
        levels = lines_of(levels) if isinstance(levels, str) else levels
        if isinstance(levels, dict):
            return [{"value": value, "anchor": anchor} for value, anchor in levels.items()]
        if not isinstance(levels, list) or all(isinstance(level, dict) for level in levels):
            return levels
        matches = [NUMBERED.fullmatch(str(level)) for level in levels]
        if not any(matches):
            return [{"value": value, "anchor": anchor} for value, anchor in enumerate(levels, start=1)]
        numbered = [{"value": m[1].replace("−", "-"), "anchor": m[2] or m[3]} for m in matches if m and (m[2] or m[3])]
        if len(numbered) < len(levels):
            raise ValueError(
                Message("Give each level its number and a text that says what it means, as in “1: Unusable”")
            )
        return numbered

    @field_validator("levels")
    @classmethod
    def _rising(cls, levels: list[Level]) -> list[Level]:
        if len({level.value for level in levels}) < len(levels):
            raise ValueError(Message("Give each level a number of its own"))
        return sorted(levels, key=lambda level: level.value)

    @model_validator(mode="after")
    def _can_be_missed(self) -> Self:
        if (self.tolerance or 0) >= len(self.levels) - 1:
            raise ValueError(Message("With that tolerance, every answer to gold would be a hit"))
        return self

    @property
    def values(self) -> list[int]:
        return [level.value for level in self.levels]

    @property
    def direction(self) -> int:
        return 1 if self.best == "highest" else -1

    @property
    def span(self) -> float:
        return self.values[-1] - self.values[0]

    def choices(self) -> Sequence[Option]:
        return [Option(str(level.value), str(level.value), level.anchor, key=str(level.value)) for level in self.levels]

    def read(self, given: Any) -> Label:
        return int(given)

    def parse(self, cell: Any, materials: Materials, outputs: int) -> Label:
        point = scale_point(str(cell))
        is_bare_number = point is not None and not point.label and point.value in self.values
        if not is_bare_number and (named := self._level_named(folded(str(cell)))) is not None:
            return named
        if point and point.value in self.values and point.top in (None, self.values[-1]):
            named = self._level_named(point.label)
            if named not in (None, point.value):
                raise BadRow(
                    "The answer “{answer}” has the number of one level and the words of level {level}. Mend one.",
                    answer=str(cell)[:60],
                    level=named,
                )
            return int(point.value)
        advice = Message("is not one of the levels {levels}", levels=with_commas(map(str, self.values)))
        return state_in(cell, advice)

    def _level_named(self, words: str) -> int | None:
        """Finds the one level whose anchor is these words, or opens with them as in "Good: a few small faults"."""
        anchors = {level.value: folded(level.anchor) for level in self.levels}
        named = [value for value, anchor in anchors.items() if anchor == words]
        named = named or [value for value, anchor in anchors.items() if END_OF_NAME.split(anchor)[0] == words]
        return named[0] if words and len(named) == 1 else None

    def is_hit(self, given: Label, expected: Label) -> bool:
        return abs(self.values.index(given) - self.values.index(expected)) <= (self.settled().tolerance or 0)

    def in_words(self, label: Label, materials: Materials, names: Mapping[str, str]) -> str:
        return f"{label}: {self.levels[self.values.index(label)].anchor}"

    def label_scale(self) -> LabelScale:
        return LabelScale(self.measurement, list(map(str, self.values)), self.values)

    def worth(self, label: Label, materials: Materials) -> float | None:
        return float(label)

    def scoring(self) -> Any:
        return self.best, self.settled().tolerance

    def settled(self) -> "Scale":
        return self if self.tolerance is not None else self.model_copy(update={"tolerance": int(len(self.levels) >= 5)})
