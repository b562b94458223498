"""The parts of a protocol that govern people: the exam, breaks and pay. No Django."""

import math
from decimal import Decimal
from typing import Annotated, Any, Self

from babel.numbers import get_currency_precision, is_currency
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    field_serializer,
    field_validator,
    model_validator,
)

from raters.money import minor_units


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("Give a number, not true or false")
    return value


Count = Annotated[int, BeforeValidator(_not_a_flag)]
# Written without a decimal point when whole, so that 30 and 30.0 freeze under the same hash.
Number = Annotated[float, BeforeValidator(_not_a_flag), PlainSerializer(lambda n: int(n) if n == int(n) else n)]
Amount = Annotated[Decimal, Field(ge=0, le=10**12, decimal_places=6), AfterValidator(abs)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, str_strip_whitespace=True)


class Exam(Section):
    items: Count = Field(default=20, ge=0, le=200)
    pass_mark: Number = Field(default=0.8, gt=0, le=1)
    attempts: Count = Field(default=3, ge=1, le=20)

    @property
    def hits_needed(self) -> int:
        # In floats, 0.55 × 100 is a little over 55.
        return math.ceil(Decimal(str(self.pass_mark)) * self.items)


class Breaks(Section):
    batch_size: Count = Field(default=50, ge=1, le=100_000)
    minutes: Number = Field(default=5, ge=0, le=24 * 60)
    daily_hours: Number = Field(default=6, ge=0, le=24)


class Pay(Section):
    currency: str = "USD"
    per_task: Amount
    hourly_floor: Amount | None = None
    budget: Amount | None = None

    @field_validator("currency")
    @classmethod
    def _known_currency(cls, code: str) -> str:
        if not is_currency(code.upper()):
            raise ValueError("Give a three-letter currency code, such as USD or EUR")
        return code.upper()

    @model_validator(mode="after")
    def _budget_covers_a_task(self) -> Self:
        if self.is_spent(0):
            raise ValueError("The budget is less than the pay for one task")
        return self

    @field_serializer("per_task", "hourly_floor", "budget")
    def _as_decimal_text(self, amount: Decimal | None) -> str | None:
        if amount is None:
            return None
        decimals = len(f"{amount.normalize():f}".partition(".")[2])
        return f"{amount:.{max(decimals, get_currency_precision(self.currency))}f}"

    @property
    def budget_units(self) -> int:
        return math.floor(minor_units(self.budget or Decimal(0), self.currency))

    def earned_after(self, tasks: int) -> int:
        """In minor units. Rounding the running total, upward, loses no fraction of a cent."""
        return math.ceil(minor_units(self.per_task, self.currency) * tasks)

    def is_spent(self, committed: int) -> bool:
        """Whether the budget has no room for one more task."""
        return self.budget is not None and committed + self.earned_after(1) > self.budget_units

    def shortfall(self, earned: int, active_seconds: float) -> int:
        """The minor units that would bring this much time up to the hourly floor."""
        floor = minor_units(self.hourly_floor or Decimal(0), self.currency)
        return max(0, math.ceil(floor * round(active_seconds) / 3600) - earned)
