"""An id, a row number or a note is no rater and no system, even with a stray cell in it."""

import pytest

from juryroom import Refusal

PANEL = [[f"q{case}", 1 + case % 5, 1 + case * 2 % 5, 1 + case % 4] for case in range(12)]
NUMBERS = list(range(1, 13))
MEANS = [round(sum(row[1:]) / 3, 2) for row in PANEL]


def text(titles, rows):
    return "\n".join(",".join(map(str, row)) for row in (titles, *rows))


def with_stray(column, cell, place=4):
    return [*column[:place], cell, *column[place + 1 :]]


def panel(title=None, column=None, rows=12):
    if title is None:
        return text(["case", "lead", "senior", "junior"], PANEL[:rows])
    return text(
        ["case", "lead", "senior", "junior", title],
        [[*row, cell] for row, cell in zip(PANEL[:rows], column, strict=False)],
    )


@pytest.mark.parametrize(
    ("title", "column", "rows"),
    [
        ("Pos", with_stray(NUMBERS, "5a"), 12),
        ("Pos", with_stray(NUMBERS, 50), 12),
        ("Pos", [*range(1, 6), *range(7, 14)], 12),
        ("Pos", NUMBERS, 8),
        ("#", NUMBERS, 4),
        ("article", with_stray([f"AR{n:04}" for n in NUMBERS], 3), 12),
        ("article_id", [1, 1, 2, 2, 3, 3] * 2, 12),
        ("Schnitt", with_stray(MEANS, 9), 12),
        ("Schnitt", with_stray(MEANS, "#DIV/0!"), 12),
        ("misc", ["ask the lead", "", "too long", "", 3, "hard to say", *[""] * 6], 12),
        ("lead_notes", ["", 2, *[""] * 10], 12),
    ],
)
def test_it_is_no_rater(read, title, column, rows):
    analysis = read(panel(title, column, rows))
    assert analysis.results == read(panel(rows=rows)).results
    assert f"Not read: “{title}”." in analysis.reading


@pytest.mark.parametrize("column", [with_stray([120, 87, 87, 240] * 3, 4), with_stray(["easy", "hard"] * 6, 2)])
def test_one_answer_in_common_does_not_make_a_rater(read, column):
    with pytest.raises(Refusal, match="“extra” was taken for a rater, but few of its answers"):
        read(panel("extra", column))


@pytest.mark.parametrize(
    "column", [[1, 2, 3, 4, 5], ["n/a", "n/a", "n/a", "n/a", 2], ["4 - Good", "5 - Best", 1, 1, 2]]
)
def test_an_unusual_rater_stays_one(read, column):
    assert len(read(panel("guest", column, 5)).results["raters"]) == 4
