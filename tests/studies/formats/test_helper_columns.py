"""An id, a row number or a note is no rater and no system, even with a stray cell in it."""

import io
import json

import pytest

from juryroom import Refusal
from studies.formats.outputs import read_outputs
from studies.formats.table import Table
from tests.support.needs import shared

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
        ("Zeile", NUMBERS, 5),
        ("orig", [3, 7, 1, 8, 2, 5, 4, 6], 8),
        ("Round", [1] * 6 + [2] * 6, 12),
        ("Max", [max(row[1:]) for row in PANEL], 12),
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


def systems_in(content, **options):
    table = Table(io.BytesIO(content.encode()))
    return {record.system for record in read_outputs(table, **options)}, list(map(str, table.notes))


def outputs(title, column, answer="Report {} finds that sales rose."):
    rows = [[f"Sum up report {n}.", answer.format(n), "Sales went up.", cell] for n, cell in enumerate(column)]
    return text(["prompt", "orion", "lyra", title], rows)


@pytest.mark.parametrize(
    ("title", "column"),
    [
        ("article_id", [7, 7, 3]),
        ("docId", ["x", "y"]),
        ("#", [1, 2]),
        ("Pos", NUMBERS),
        ("Pos", with_stray(NUMBERS, "5a")),
        ("Pos", [n * n for n in NUMBERS]),
        ("article", with_stray([f"AR{n * 37 % 100:04}" for n in NUMBERS], "to be checked")),
        ("created", ["2026-01-02"] * 6),
        ("reviewer notes", ["Too long for me."] * 3),
        ("misc", with_stray([""] * 120, "ask the lead", 100)),
        ("misc", [""] * 6),
        ("level", ["easy", "hard"] * 3),
        ("Triage", ["ok", "ok", "redo", "ok", "needs a look", "redo"]),
        ("Triage", with_stray(["ok", "redo"] * 4, "This one was far too long for me.")),
        ("Sprint", ["March"] * 4),
        ("Approved", ["TRUE", "FALSE"] * 3),
        ("Best", ["orion", "Lyra", "tie"]),
        ("Follow on", ["ask the lead", "", "too easy", "", "fine", ""]),
        ("page", [f"https://example.org/{'a' * n}" for n in range(1, 4)]),
    ],
)
def test_it_is_no_system(title, column):
    systems, [note] = systems_in(outputs(title, column))
    assert systems == {"orion", "lyra"}
    assert f"not for systems: “{title}”" in note


@pytest.mark.parametrize(
    ("title", "column", "answer"),
    [
        ("terse", [12, 7, 144, 3, 81, 7], "Let me work that out."),
        ("terse", range(6), "The answer is {}."),
        ("terse", [f"1969-07-2{n}" for n in range(6)], "On 1969-07-2{} at night."),
        ("terse", list("ABCDAB"), "It is the last."),
        ("terse", with_stray(["Sales rose."] * 6, "AR0001"), "They rose."),
        ("with_feedback", ["Sales rose."] * 6, "They rose."),
        ("terse", ["up", "up", "down", "up"], "They went down."),
        ("terse", with_stray([""] * 12, "Sales rose."), "Report {} finds that sales rose."),
        ("gpt-4o", with_stray([""] * 12, "Sales rose."), "They rose."),
    ],
)
def test_a_system_with_short_or_few_outputs_stays_one(title, column, answer):
    assert systems_in(outputs(title, column, answer)) == ({"orion", "lyra", title}, [])


def test_a_column_that_is_mapped_or_known_is_a_system():
    file = outputs("counter", NUMBERS)
    assert systems_in(file, mapping={"output": ["orion", "counter"]})[0] == {"orion", "counter"}
    assert systems_in(file, known_systems=["counter"])[0] == {"orion", "lyra", "counter"}


def test_a_note_on_one_row_of_json_is_no_system():
    rows = [{"prompt": f"Why {n}?", "orion": "So.", "lyra": "Thus."} for n in range(6)]
    rows[3]["check"] = "ask the lead"
    assert systems_in(json.dumps(rows))[0] == {"orion", "lyra"}


def test_a_closing_total_is_no_case():
    with pytest.raises(Refusal, match="Line 4: The row “Total” seems to sum up"):
        systems_in("prompt,orion,lyra\n2+2?,Four,4\n3+3?,Six,6\nTotal,,10")


def test_the_shared_file_has_two_systems():
    assert systems_in(shared("data/misread/id-column.csv").read_text("utf-8"))[0] == {"orion", "lyra"}


def test_a_rater_called_max_stays_one(read):
    assert len(read(panel("Max", [1 + case % 3 for case in range(12)])).results["raters"]) == 4


@pytest.mark.parametrize(
    ("prompt", "answers"),
    [("Is {} a prime?", ["yes", "no"]), ("Call mail {} spam or ham.", ["spam", "ham"])],
)
def test_a_system_that_picks_what_the_prompt_offers_stays_one(prompt, answers):
    rows = [[prompt.format(n), "I cannot tell.", "That depends.", answers[n % 2]] for n in range(6)]
    assert systems_in(text(["prompt", "orion", "lyra", "terse"], rows))[0] == {"orion", "lyra", "terse"}


def test_a_sparse_column_in_a_series_of_titles_is_a_system():
    rows = [[f"Why {n}?", "So it is.", "Thus it is.", "" if n else "Because"] for n in range(6)]
    assert systems_in(text(["prompt", "v1", "v2", "v3"], rows))[0] == {"v1", "v2", "v3"}


def test_the_second_of_two_systems_may_repeat_a_word():
    rows = [[f"Why {n}?", "That takes long to explain.", "dunno"] for n in range(6)]
    assert systems_in(text(["prompt", "orion", "lyra"], rows))[0] == {"orion", "lyra"}


def test_common_words_in_a_note_do_not_make_it_a_system():
    notes = with_stray(with_stray([""] * 9, "this is a good one"), "not in the report", 7)
    file = outputs("misc", notes, "This report is a long one and not the first in the series.")
    assert systems_in(file)[0] == {"orion", "lyra"}
