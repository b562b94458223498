"""Reading a number that a person typed. A browser's own number field is no help, as it turns 4,5 into 45."""

import re
import unicodedata
from decimal import Decimal
from typing import Any, get_args

from pydantic import BaseModel

from juryroom.core.errors import Problem, Refusal
from juryroom.core.messages import Message

# Arabic's marks, and what Chinese and Japanese input methods type for a point, a comma or a minus.
OTHER_MARKS = str.maketrans({"٫": ".", "。": ".", "،": ",", "٬": ",", "、": ",", "−": "-", "–": "-", "’": "'"})
UNGROUPED = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)")
GROUPED = re.compile(
    r"(?P<whole>[-+]?[1-9]\d{0,2}(?P<separator>[., '])\d{3}((?P=separator)\d{3})*)"
    r"((?!(?P=separator))[.,](?P<decimals>\d+))?"
)
THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def read_number(typed: str, *, whole: bool = False, field: str | None = None) -> str:
    """Returns the number with ASCII digits, a decimal point and no thousands separator.

    Text that is no number comes back as it is, for the field's own check to refuse. A number such as 1,200 has two
    readings and is refused, unless the field takes only `whole` numbers.
    """
    text = "".join(str(unicodedata.decimal(character, character)) for character in _with_plain_marks(typed))
    if not whole and THOUSANDS_OR_DECIMALS.fullmatch(text):
        message = Message(
            "“{typed}” could mean two numbers. Write {thousands} for the larger, or {fraction} for the smaller.",
            typed=typed.strip(),
            thousands=re.sub(r"[.,]", "", text),
            fraction=_unambiguous_fraction(text.replace(",", ".")),
        )
        raise Refusal(Problem(message, field=field))
    if grouped := GROUPED.fullmatch(text):
        digits = grouped["whole"].replace(grouped["separator"], "")
        return f"{digits}.{grouped['decimals']}" if grouped["decimals"] else digits
    return text.replace(",", ".") if UNGROUPED.fullmatch(text) else typed


def typed_number(number: float | Decimal | str) -> str:
    """Writes a number for a field, so that `read_number` takes it back without asking."""
    text = f"{Decimal(str(number)):f}"
    return f"{text}0" if THOUSANDS_OR_DECIMALS.fullmatch(text) else text


def read_percent(typed: str, *, is_large: bool = False) -> Decimal:
    """Returns the share that "80" or "80%" stands for.

    A bare 0.8 may have been meant as a share, so it is refused. So is a bare 1, if the usual value `is_large`.
    """
    text = _with_plain_marks(typed).replace("٪", "%")
    bare = text.strip("% ")
    # No percentage runs into thousands, so a further zero settles that 12.125 has decimals.
    number = read_number(f"{bare}0" if THOUSANDS_OR_DECIMALS.fullmatch(bare) else bare)
    if not UNGROUPED.fullmatch(number):
        raise Refusal(Message("Type a percentage, such as 80 or 12.5."))
    percent = Decimal(number)
    if "%" not in text and (0 < percent < 1 or (percent == 1 and is_large)):
        raise Refusal(
            Message(
                "Do you mean {large}% or {small}%? Type it with the % sign.",
                large=as_percent(percent),
                small=f"{percent.normalize():f}",
            )
        )
    return percent / 100


def as_percent(share: float | Decimal | str) -> str:
    """Writes 0.125 as 12.5, with every digit that the share has."""
    return f"{(Decimal(str(share)) * 100).normalize():f}"


def typed_percent(share: float | Decimal | str) -> str:
    """Writes a share for a field, so that `read_percent` takes it back without asking."""
    percent = as_percent(share)
    return f"{percent}%" if 0 < Decimal(percent) <= 1 else percent


def read_for_schema(typed: str, schema: type[BaseModel], path: str) -> str:
    """Reads the text as a number if the schema has one at this dotted path, and otherwise leaves it alone."""
    types: set[Any] = {schema}
    for key in path.split("."):
        models = [model for model in types if isinstance(model, type) and issubclass(model, BaseModel)]
        annotations = [model.model_fields[key].annotation for model in models if key in model.model_fields]
        types = set().union(*map(_types_in, annotations))
    if not types & {int, float, Decimal}:
        return typed
    return read_number(typed, whole=not types & {float, Decimal})


def _types_in(annotation: Any) -> set[Any]:
    if arguments := get_args(annotation):
        return set().union(*map(_types_in, arguments))
    return {annotation} if isinstance(annotation, type) else set()


def _with_plain_marks(typed: str) -> str:
    """Full-width marks and narrow spaces become ASCII. A superscript stays, as 4² is not 42."""
    plain = (
        character if unicodedata.category(character) == "No" else unicodedata.normalize("NFKC", character)
        for character in typed.strip()
    )
    return "".join(plain).translate(OTHER_MARKS)


def _unambiguous_fraction(fraction: str) -> str:
    """Writes three decimals as fewer or as four."""
    return fraction.rstrip("0").rstrip(".") if fraction.endswith("0") else f"{fraction}0"
