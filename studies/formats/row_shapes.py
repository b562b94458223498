"""Whether a row looks like a table's other rows, going by the columns that hold numbers, codes or a few names."""

import re
from collections import Counter
from collections.abc import Sequence

DIGITS = re.compile(r"[-+]?\d+([.,]\d+)?")
LONGEST_NAME = 60


def shape_of(cell: str) -> str:
    """Puts # for each number, so that q7 and q12 have one shape."""
    return DIGITS.sub("#", cell.strip().casefold())


class RegularColumns:
    """The columns of some rows in which short cells repeat a shape. Prose is in none of them."""

    def __init__(self, rows: Sequence[Sequence[str]]) -> None:
        self.shapes: dict[int, set[str]] = {}
        self.shortest = 0  # Some programs leave off a row's last cells where they are empty.
        for index in range(max(map(len, rows), default=0)):
            cells = [row[index] for row in rows if index < len(row) and 0 < len(row[index].strip()) <= LONGEST_NAME]
            if 4 * sum(index < len(row) and bool(row[index]) for row in rows) > 3 * len(rows):
                self.shortest = index + 1
            shapes = Counter(map(shape_of, cells))
            repeats = len(shapes) < len(cells) or (len(shapes) == 1 and "#" in min(shapes))
            if 2 * len(cells) > len(rows) and repeats and 2 * len(shapes) <= len(cells) + 2:
                self.shapes[index] = set(shapes)

    def __len__(self) -> int:
        return len(self.shapes)

    def matches(self, row: Sequence[str]) -> int:
        """Counts the regular columns in which the row has a cell like the others."""
        return sum(index < len(row) and shape_of(row[index]) in shapes for index, shapes in self.shapes.items())

    def is_like_a_row(self, row: Sequence[str]) -> bool:
        matches = self.matches(row)
        return matches >= 2 and 2 * matches >= len(self) and len(row) >= self.shortest
