"""Ranges of code points in a text. The end of each is exclusive."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

Range = tuple[int, int]


def merged(ranges: Iterable[Range]) -> list[Range]:
    """Returns the ranges in order, with those that touch or overlap joined."""
    joined: list[Range] = []
    for start, end in sorted(ranges):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def without(whole: Range, removed: Sequence[Range]) -> list[Range]:
    """Returns what is left of one range when the others, which must be merged, are taken out."""
    position, stop = whole
    left = []
    for index in range(bisect_right(removed, position, key=lambda part: part[1]), len(removed)):
        start, end = removed[index]
        if start >= stop:
            break
        if start > position:
            left.append((position, start))
        position = end
    if position < stop:
        left.append((position, stop))
    return left


def is_covered(part: Range, ranges: Sequence[Range]) -> bool:
    """Says whether the ranges, which must be merged, hold all of this part."""
    return not without(part, ranges)
