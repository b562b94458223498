"""Finds the numbers that stand apart from a scale that nobody declared: typos, and codes for no answer."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from analytics.stats.arrays import Codes, Floats

# What survey tools and spreadsheets write where there is no answer.
NINES = {sign * nines for sign in (1, -1) for nines in (999, 9999, 99999, 999999)}
MISSING_CODES = NINES | {8, 9, 66, 77, 88, 96, 97, 98, 99, 777, 888, 997, 998, -1, -7, -8, -9, -77, -88, -98, -99}
MOST_CODES = 3  # In one file, such as 97, 98 and 99.
FAR = 3  # Times the width of the other values.
ENOUGH_TO_SHOW_A_SCALE = 20  # Ratings.


@dataclass(frozen=True)
class Stray:
    place: int  # Among the values.
    others: tuple[float, float]  # The lowest and the highest of the rest.
    is_far_off: bool  # Whether it cannot be taken for a rating without asking.


def stray_values(values: Floats, uses: Codes, *, measured: bool, are_penalties: bool) -> Iterator[Stray]:
    """Checks both ends of distinct, rising values. Penalties may have a long tail, `measured` ones a very long one."""
    places = np.arange(len(values))
    for from_outside in (places, places[::-1]):
        candidates = (
            _stray(values, uses, from_outside[:count], from_outside[count:], measured, are_penalties)
            for count in range(1, min(MOST_CODES, len(values) - 2) + 1)
        )
        strays = sorted(filter(None, candidates), key=lambda stray: not stray.is_far_off)
        yield from strays[:1]


def _stray(
    values: Floats, uses: Codes, outer: Codes, inner: Codes, measured: bool, are_penalties: bool
) -> Stray | None:
    """Holds the `outer` values at one end against the `inner` ones. Both are in order from that end."""
    nearest, rest = float(values[outer[-1]]), np.sort(values[inner])
    gap, width, steps = abs(nearest - values[inner[0]]), float(np.ptp(rest)), np.diff(rest)
    stands_apart = gap >= max(width, 3 * steps.min()) or (nearest == 8 and rest[-1] <= 5)
    # A scale that runs below zero has more than one step there, or is as long on both sides.
    is_lone_negative = nearest < 0 <= rest[0] and (gap > steps.max() or (len(outer) == 1 and len(rest) >= 10))
    if not (stands_apart or is_lone_negative):
        return None

    outliers = set(values[outer].tolist())
    is_rare = bool(uses[inner].sum() >= max(ENOUGH_TO_SHOW_A_SCALE, 3 * uses[outer].sum()))
    if measured:
        is_far_off = outliers <= NINES and gap >= FAR * width
    elif outliers <= MISSING_CODES:
        is_far_off = _is_code(nearest, rest, gap, is_rare=is_rare)
    else:
        # Anything from 0 to 10, or up to 100 if the others are past 10, may be the far end of a little-used scale.
        fits_a_usual_scale = 0 <= nearest <= (100 if rest[-1] > 10 else 10) or 0 <= nearest < rest[0]
        is_far_off = bool(
            is_rare and len(rest) > 2 and gap >= FAR * width and not (fits_a_usual_scale or are_penalties)
        )
    if not is_far_off and (len(outer) > 1 or len(rest) < 3):
        return None
    return Stray(int(outer[-1]), (float(rest[0]), float(rest[-1])), is_far_off)


def _is_code(value: float, rest: Floats, gap: float, *, is_rare: bool) -> bool:
    """Tells whether a value that could be a code for no answer is one, and not the end of a little-used scale."""
    starts_as_scales_do = bool(rest[0] <= 1)
    if value in (8, 9):  # Scales of ten have these, so only a whole short scale makes them a code.
        return starts_as_scales_do and is_rare and bool(np.diff(rest).max() <= 1)
    if value == -1:  # Scales from −3 to 3 have it.
        return bool(rest[-1] > 3 and gap > np.diff(rest).max())
    return bool(value < 0 <= rest[0] or starts_as_scales_do or gap >= FAR * np.ptp(rest))
