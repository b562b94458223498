"""What every part of the results is built from: a frozen model, text in any language, an estimate and a caveat."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator, SerializationInfo, WithJsonSchema

from analytics.stats import estimate as stats
from juryroom.core.messages import Message


def _as_message(value: object) -> Message:
    """Accepts a message, or a stored one."""
    if isinstance(value, Message):
        return value
    if isinstance(value, dict):
        return Message.from_json(value)
    raise ValueError("Expected a text or a message.")


def _dump_message(message: Message, info: SerializationInfo) -> Any:
    return message.as_json() if info.context == "storage" else message.english


_Message = Annotated[Message, PlainValidator(_as_message), PlainSerializer(_dump_message)]
Text = Annotated[str | _Message, WithJsonSchema({"type": "string"})]
# A float, except that a figure held at a bound such as 0 or 1 stays an integer in the JSON.
Number = Annotated[int | float, WithJsonSchema({"type": "number"})]


class Result(BaseModel):
    """A part of the results. Its fields have the names of the released JSON.

    A field that holds its default is left out of the JSON. A field with no default is always there, even as null.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def replace(self, **changes: object) -> Self:
        """Returns a copy that has these values, validated as the original was."""
        return self.model_validate(vars(self) | changes)

    def as_json(self) -> dict[str, Any]:
        """Returns the released JSON, which is in English."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def as_json_text(self, indent: int | None = None) -> str:
        """Returns the released JSON as text. For large results, that is faster than dumping `as_json`."""
        return self.model_dump_json(indent=indent, exclude_defaults=True)

    def as_stored(self) -> dict[str, Any]:
        """Returns JSON in which each message is a code and its parameters. `model_validate` reads it back."""
        return self.model_dump(mode="json", exclude_defaults=True, context="storage")


class Estimate(Result):
    """A number with its interval, at the confidence of the results."""

    value: Number | None
    low: Number | None
    high: Number | None
    n: int
    method: Text
    undefined: Text | None = None  # Why there is no value.
    no_interval: Text | None = None  # Why there is a value, but no interval.

    @classmethod
    def of(cls, estimate: "stats.Estimate | Estimate", **fields: object) -> Self:
        """Wraps an estimate of the statistics. `fields` are those that a subclass adds."""
        return cls.model_validate(vars(estimate) | fields)

    @classmethod
    def lacking(cls, reason: Text, method: Text, *, n: int = 0) -> Self:
        """Returns an estimate that has no value, for this reason."""
        return cls.of(stats.undefined(reason, n, method))

    def bare(self) -> "Estimate":
        """Returns the estimate without the fields that a subclass adds."""
        return Estimate(**{name: getattr(self, name) for name in Estimate.model_fields})


class Caveat(Result):
    """Something that could change what a reader makes of the numbers."""

    code: str
    message: Text
