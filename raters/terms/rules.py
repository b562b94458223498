"""The parts of a protocol that govern people: the exam, breaks and pay. No Django."""

import math
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PrivateAttr,
    field_serializer,
    field_validator,
    model_validator,
)

from juryroom.core.messages import Message
from raters.terms.money import format_money, is_currency_code, major_units, usual_exponent

MOST_PAY = 10**8
HOUR_MS = 3_600_000


def credential_name(text: str) -> str:
    return " ".join(text.casefold().split())


def _refuse_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError(Message("Give a number, not true or false"))
    return value


Count = Annotated[int, BeforeValidator(_refuse_boolean)]
# Written without a decimal point when whole, so that 30 and 30.0 freeze under the same hash.
Number = Annotated[float, BeforeValidator(_refuse_boolean), PlainSerializer(lambda n: int(n) if n == int(n) else n)]
Amount = Annotated[Decimal, Field(ge=0, le=10**12, decimal_places=6), AfterValidator(abs)]
Rate = Annotated[Amount, Field(le=MOST_PAY)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, str_strip_whitespace=True)


class Exam(Section):
    items: Count = Field(default=20, ge=0, le=200)
    pass_mark: Number = Field(default=0.8, gt=0, le=1)
    attempts: Count = Field(default=3, ge=1, le=20)
    valid_days: Count = Field(default=180, ge=1, le=36_500)

    @property
    def hits_needed(self) -> int:
        return self.needed_of(self.items)

    def needed_of(self, items: int) -> int:
        """Returns how many of so many items must be right to pass."""
        # In floats, 0.55 × 100 is a little over 55.
        return math.ceil(Decimal(str(self.pass_mark)) * items)

    def odds(self, accuracy: float, attempts: int = 1) -> float:
        """Returns the chance that someone who is right this often passes."""
        scores = range(self.hits_needed, self.items + 1)
        once = sum(math.comb(self.items, n) * accuracy**n * (1 - accuracy) ** (self.items - n) for n in scores)
        return 1 - (1 - min(once, 1)) ** attempts


class Breaks(Section):
    batch_size: Count = Field(default=50, ge=1, le=100_000)
    minutes: Number = Field(default=5, ge=0, le=24 * 60)
    daily_hours: Number = Field(default=6, ge=0, le=24)


class Pay(Section):
    currency: str = "USD"
    per_task: Rate | None = None
    per_hour: Rate | None = None
    hourly_floor: Rate | None = None
    budget: Amount | None = None
    # The study stores it. It is no part of the protocol or of its hash.
    _exponent: int | None = PrivateAttr(default=None)

    @field_validator("currency")
    @classmethod
    def _known_currency(cls, code: str) -> str:
        if not is_currency_code(code.upper()):
            raise ValueError(Message("Give a three-letter currency code, such as USD or EUR"))
        return code.upper()

    @model_validator(mode="after")
    def _one_rate(self) -> Self:
        if (self.per_task is None) == (self.per_hour is None):
            raise ValueError(Message("Give either `per_task` or `per_hour`"))
        return self

    @field_serializer("per_task", "per_hour", "hourly_floor", "budget")
    def _as_decimal_text(self, amount: Decimal | None) -> str | None:
        if amount is None:
            return None
        decimals = len(f"{amount.normalize():f}".partition(".")[2])
        return f"{amount:.{max(decimals, usual_exponent(self.currency))}f}"

    @property
    def exponent(self) -> int:
        """The decimals of a minor unit: 2 for cents."""
        return usual_exponent(self.currency) if self._exponent is None else self._exponent

    def with_exponent(self, exponent: int) -> Self:
        pay = self.model_copy()
        pay._exponent = exponent
        return pay

    def major_units(self, minor: int) -> Decimal:
        return major_units(minor, self.exponent)

    def minor_units(self, amount: Decimal) -> Decimal:
        return amount.scaleb(self.exponent)

    def format_minor(self, minor: int) -> str:
        return format_money(self.major_units(minor), self.currency)

    @property
    def budget_units(self) -> int:
        return math.floor(self.minor_units(self.budget or Decimal(0)))

    def for_work(self, tasks: int = 0, milliseconds: int = 0) -> Fraction:
        """Returns the exact pay for these tasks and this time, in minor units."""
        return (
            self._minor_fraction(self.per_task) * tasks + self._minor_fraction(self.per_hour) * milliseconds / HOUR_MS
        )

    def floor_for(self, milliseconds: int) -> int:
        return math.ceil(self._minor_fraction(self.hourly_floor) * milliseconds / HOUR_MS)

    def most_for_a_task(self, milliseconds: int, earned: int = 0, active_ms: int = 0) -> int:
        """Returns what a task of this length can add to the cost of a rater who has earned so much in so much time."""
        after = max(earned + math.ceil(self.for_work(1, milliseconds)), self.floor_for(active_ms + milliseconds))
        return after - max(earned, self.floor_for(active_ms))

    def _minor_fraction(self, rate: Decimal | None) -> Fraction:
        return Fraction(self.minor_units(rate)) if rate else Fraction()
