"""The protocol's keys on who may rate, and on how raters are checked. No Django."""

import uuid
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from juryroom.core.messages import Message, with_commas
from raters.terms.languages import language_code
from raters.terms.rules import Count, Number, Section, credential_name
from studies.protocol.field_types import COMMAS, Key, Line

Short = Annotated[Line, Field(min_length=1, max_length=100)]
Group = Annotated[Short, AfterValidator(str.lower)]
Action = Literal["pause", "exclude_batch", "flag"]


class RaterQuestion(Section):
    key: Key
    question: Line = Field(min_length=1, max_length=500)
    options: Annotated[list[Short], COMMAS] = Field(min_length=2, max_length=50)

    @model_validator(mode="after")
    def _distinct_options(self) -> Self:
        if len({option.lower() for option in self.options}) < len(self.options):
            raise ValueError(Message("An option stands twice"))
        return self


class ScreeningQuestion(RaterQuestion):
    accept: Annotated[list[Short], COMMAS] = []

    @model_validator(mode="after")
    def _accepts_options(self) -> Self:
        if odd := [option for option in self.accept if option.lower() not in map(str.lower, self.options)]:
            raise ValueError(
                Message(
                    "`accept` names “{name}”, and the options are {names}", name=odd[0], names=with_commas(self.options)
                )
            )
        return self

    def admits(self, answer: str) -> bool:
        return not self.accept or answer.lower() in map(str.lower, self.accept)


class Recruit(Section):
    languages: Annotated[list[Annotated[Short, AfterValidator(language_code)]], COMMAS] = Field(
        default=[], max_length=10
    )
    credentials: Annotated[list[Annotated[Short, AfterValidator(credential_name)]], COMMAS] = Field(
        default=[], max_length=10
    )
    qualified_in: Annotated[list[uuid.UUID], COMMAS] = Field(default=[], max_length=10)
    min_tasks: Count = Field(default=0, ge=0, le=10_000_000)
    min_accuracy: Number | None = Field(default=None, gt=0, le=1)
    screening: list[ScreeningQuestion] = Field(default=[], max_length=20)
    group_by: Key | None = None
    quotas: dict[Group, Annotated[Count, Field(ge=0, le=100_000)]] = {}
    places: Count | None = Field(default=None, ge=1, le=100_000)
    approval: bool = False
    idle_hours: Number = Field(default=24, gt=0, le=24 * 90)
    demographics: list[RaterQuestion] = Field(default=[], max_length=20)

    @model_validator(mode="after")
    def _groups_are_options(self) -> Self:
        for questions in (self.screening, self.demographics):
            if len({question.key for question in questions}) < len(questions):
                raise ValueError(Message("Give each question a key of its own"))
        if (self.quotas or self.group_by) and self.group_by not in [question.key for question in self.screening]:
            raise ValueError(Message("Name in `group_by` the screening question whose answer is a rater's group"))
        if odd := sorted(self.quotas.keys() - self.groups):
            raise ValueError(
                Message(
                    "`quotas` names “{name}”, and the groups are {names}", name=odd[0], names=with_commas(self.groups)
                )
            )
        return self

    @property
    def groups(self) -> list[str]:
        asked = (question for question in self.screening if question.key == self.group_by)
        return [option.lower() for question in asked for option in question.options if question.admits(option)]


class Checks(Section):
    hidden_gold: Number = Field(default=0.1, ge=0, le=0.5)
    repeats: Number = Field(default=0.02, ge=0, le=0.25)
    senior_review: Number = Field(default=0.05, ge=0, le=1)


class TooFast(Section):
    seconds: Number = Field(default=2, ge=0, le=3600)
    action: Action = "flag"
