"""The types of arrays, and tools to sort, number and sum by codes, faster than numpy's general ones do."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.int64]  # Whole numbers from 0, each of which stands for a case, a rater, a label or the like.
Mask = NDArray[np.bool_]

MAX_KEY = 2**62


def code_count(codes: Codes) -> int:
    """Returns how many codes there are, which is one more than the highest."""
    return int(codes.max(initial=-1)) + 1


def count_distinct(codes: Codes) -> int:
    return int(np.count_nonzero(np.bincount(codes)))


def renumber(*keys: Codes) -> Codes:
    """Numbers the distinct combinations of the keys from 0, in sorted order."""
    key = _combined(keys)
    if code_count(key) <= 4 * len(key):
        present = np.zeros(code_count(key), dtype=bool)
        present[key] = True
        return key if present.all() else (np.cumsum(present) - 1)[key]
    order = sorted_order(key)
    codes, in_order = np.zeros(len(key), dtype=np.int64), key[order]
    codes[order[1:]] = np.cumsum(in_order[1:] != in_order[:-1])
    return codes


def sorted_order(*keys: Codes) -> Codes:
    """Returns the stable order of the rows, with the first key leading."""
    key, bits = _combined(keys), len(keys[0]).bit_length()
    if code_count(key) << bits > MAX_KEY:
        return np.argsort(key, kind="stable")
    # Sorting numbers that carry their row in their low bits takes a fraction of the time of an argsort.
    packed = key << bits
    packed |= np.arange(len(key))
    packed.sort()
    packed &= (1 << bits) - 1
    return packed


def rows_by(group: Codes) -> list[Codes]:
    """Returns the rows of each group, in their order."""
    return np.split(sorted_order(group), np.cumsum(np.bincount(group))[:-1])


def largest(sizes: Codes, count: int) -> Codes:
    """Returns the places of the `count` largest sizes, in rising order of place. The first of equal sizes wins."""
    return np.sort(np.argsort(-sizes, kind="stable")[:count])


def sum_by(group: Codes, values: Floats | None, groups: int = 0) -> Floats:
    """Returns each group's sum or, with no values, its count."""
    return np.bincount(group, values, groups).astype(np.float64, copy=False)


def total_and_without_each(sums: Floats) -> Floats:
    """Returns the total of these sums, followed by the total without each in turn, as a jackknife needs."""
    return sums.sum() - np.r_[0.0, sums]


def per_group(group: Codes, values: Codes) -> Codes:
    """Returns each group's value, for values that are the same throughout each group."""
    by_group = np.zeros(code_count(group), dtype=values.dtype)
    by_group[group] = values
    return by_group


def ratio(top: Any, bottom: Any, *, least: float = 0) -> Floats:
    """Divides, and gives NaN with no warning wherever the bottom is not above `least`."""
    top, bottom = np.broadcast_arrays(top, bottom)
    return np.divide(top, bottom, out=np.full(top.shape, np.nan), where=bottom > least)


def _combined(keys: tuple[Codes, ...]) -> Codes:
    key = keys[0].astype(np.int64, copy=False)
    for further in keys[1:]:
        if (size := code_count(further)) > 1:
            key = (key if code_count(key) * size < MAX_KEY else renumber(key)) * size + further
    return key
