"""Pydantic's messages, as sentences that a page can translate."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic_core import ErrorDetails

from juryroom.core.messages import Message, Text, listed

NO_NUMBER = ("int_parsing", "float_parsing", "decimal_parsing")
PLAIN = (
    Message("Field required."),
    Message("Input should be a valid string."),
    Message("Input should be a valid list."),
    Message("Input should be a valid dictionary."),
    Message("Input should be a valid integer."),
    Message("Input should be a valid integer, unable to parse string as an integer."),
    Message("Input should be a valid integer, got a number with a fractional part."),
    Message("Input should be a valid number."),
    Message("Input should be a valid number, unable to parse string as a number."),
    Message("Input should be a finite number."),
    Message("Input should be a valid decimal."),
    Message("Input should be a valid boolean."),
    Message("Input should be a valid boolean, unable to interpret input."),
    Message("String should have at least 1 character."),
    Message("Value should have at least 1 item after validation, not 0."),
)


def mistake_in(error: ErrorDetails) -> Text:
    """Returns a validation error as a translatable sentence. One of a rare kind stays in English."""
    context = error.get("ctx", {})
    if error["type"] == "value_error":
        return Message("{sentence}.", sentence=context["error"].args[0])
    if error["type"] in NO_NUMBER and (advice := _number_advice(str(error["input"]).strip())):
        return advice
    message = f"{error['msg']}."
    return next((known for known in (*PLAIN, *_limit_messages(context)) if known.english == message), message)


def _number_advice(typed: str) -> Text | None:
    if percent := re.fullmatch(r"(\d{1,3}(?:\.\d{1,6})?) ?%", typed):
        return Message("Write {typed} as {share:g}.", typed=typed, share=float(percent[1]) / 100)
    if re.search(r"\d", typed):
        return Message("Write the number in digits alone, with a point before any decimals, such as 1000 or 0.10.")
    return None


def _limit_messages(context: dict[str, Any]) -> Iterator[Message]:
    """Yields each sentence that an error with this context could have."""
    if "expected" in context:
        yield Message("Input should be {choices}.", choices=listed(re.findall("'[^']*'", context["expected"]), "or"))
    for name in context.keys() & {"gt", "ge", "lt", "le", "min_length", "max_length", "decimal_places"}:
        limit, actual = str(context[name]).removesuffix(".0"), context.get("actual_length")
        yield Message("Input should be greater than {limit}.", limit=limit)
        yield Message("Input should be greater than or equal to {limit}.", limit=limit)
        yield Message("Input should be less than {limit}.", limit=limit)
        yield Message("Input should be less than or equal to {limit}.", limit=limit)
        yield Message("String should have at most {limit} characters.", limit=limit)
        yield Message(
            "Value should have at most {limit} items after validation, not {actual}.", limit=limit, actual=actual
        )
        yield Message("Decimal input should have no more than {limit} decimal places.", limit=limit)
        yield Message("List should have at least 1 item after validation, not 0.")
        yield Message(
            "List should have at least {limit} items after validation, not {actual}.", limit=limit, actual=actual
        )
        yield Message(
            "List should have at most {limit} items after validation, not {actual}.", limit=limit, actual=actual
        )
