"""The units that people think in: percentages for votes and rates, and points for a scale."""

from dataclasses import dataclass

from analytics.results.types.criterion import CriterionResults, VoteResults
from juryroom.core.messages import Message, Text

# Unless the protocol says what difference matters, a gap is small within this share of the range of scores.
SMALL_SHARE = 0.05
MOST_EXTRA_DIGITS = 3


@dataclass(frozen=True)
class Units:
    is_share: bool
    small: float  # The largest lead that counts as small.
    measure: Text = ""  # What a share is, such as a pass rate.
    top: str = ""  # The highest score, if it is known and is the best.
    direction: int = 1  # −1 if lower is better.

    def amounts(self, *values: float) -> list[str]:
        """Formats scores or shares, with enough digits that different ones look different."""
        return [number + ("%" if self.is_share else "") for number in self._numbers(values)]

    def points(self, *leads: float, apart_from: float = 0) -> list[str]:
        """Formats leads, with enough digits that none is rounded to `apart_from`."""
        return self._numbers((*leads, apart_from))[:-1]

    def out_of(self, score: str) -> Text:
        return Message("{score} out of {top}", score=score, top=self.top) if self.top else score

    def _numbers(self, values: tuple[float, ...]) -> list[str]:
        factor, fewest = (100, 0) if self.is_share else (1, 1)
        different = len({round(value, 9) for value in values})
        for digits in range(fewest, fewest + MOST_EXTRA_DIGITS + 1):
            numbers = [f"{factor * value:z,.{digits}f}".replace("-", "−") for value in values]
            if len(set(numbers)) >= different:
                break
        return numbers


SHARES = Units(is_share=True, small=SMALL_SHARE)


def units_of(results: CriterionResults) -> Units:
    if isinstance(results, VoteResults):
        return Units(is_share=True, small=2 * SMALL_SHARE)  # A lead counts both the votes won and those not lost.
    labels, direction = results.scale.labels, -1 if results.lower_is_better else 1
    if results.measure:
        return Units(True, SMALL_SHARE, results.measure, direction=direction)
    values = _as_numbers(labels)
    if len(labels) == 2 and values in (None, [0, 1]):
        return Units(True, SMALL_SHARE, Message("“{label}” rate", label=labels[1]), direction=direction)
    values = values or list(range(1, len(labels) + 1)) or [0]
    has_top = results.scale.declared and direction > 0 and values[0] >= 0
    return Units(False, SMALL_SHARE * (values[-1] - values[0]), "", f"{values[-1]:g}" if has_top else "", direction)


def _as_numbers(labels: list[str]) -> list[float] | None:
    try:
        return [float(label) for label in labels]
    except ValueError:
        return None
