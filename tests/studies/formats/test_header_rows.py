"""No row of a header counts as data."""

import io

import pandas as pd
import pytest

from juryroom import Refusal
from studies.formats.outputs import read_outputs
from studies.formats.table import Table
from tests.support.samples import as_xlsx

ROWS = [
    (f"q{case}", system, f"r{rater}", 1 + (case * rater + len(system)) % 5)
    for case in range(4)
    for system in ("Orion", "Lyra")
    for rater in (1, 2)
]
TITLES = ("case", "system", "rater", "score")
FRAME = pd.DataFrame(ROWS, columns=TITLES)


def text(*rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def as_workbook(frame):
    frame.to_excel(file := io.BytesIO())
    return file.getvalue()


SAME = {
    "descriptions": text(TITLES, ("Case number", "Which model", "Who rated", "Score from 1 to 5"), *ROWS),
    "a translation": text(TITLES, ("题目", "系统", "评分人", "分数"), *ROWS),
    "a translation in single words": text(TITLES, ("Frage", "Modell", "Bewerter", "Note"), *ROWS),
    "units": text(TITLES, ("", "", "", "1-5"), *ROWS),
    "other titles": text(TITLES, ("ID", "Model", "Name", "Verdict"), *ROWS),
    "pandas, with the index reset": FRAME.pivot(index=["case", "system"], columns="rater").reset_index().to_csv(),
    "types": text(TITLES, ("string", "string", "string", "int"), *ROWS),
    "descriptions in a workbook": as_xlsx(Sheet=[TITLES, ("The case", "The system", "The rater", "1 to 5"), *ROWS]),
    "repeated in capitals": text(TITLES, *ROWS[:6], map(str.upper, TITLES), *ROWS[6:]),
    "repeated by other names": text(TITLES, *ROWS[:6], ("Item ID", "Model", "Annotator", "Rating"), *ROWS[6:]),
    "repeated in another order": text(TITLES, *ROWS[:6], TITLES[::-1], *(row[::-1] for row in ROWS[6:])),
    "repeated with its title": text(["Week 3"], TITLES, *ROWS[:6], ["Week 3"], TITLES, *ROWS[6:]),
    "two rows repeated": "".join(
        text(TITLES, ("The case", "The system", "The rater", "1 to 5"), *rows) for rows in (ROWS[:8], ROWS[8:])
    ),
    "pandas, two levels": FRAME.pivot(index="case", columns=["system", "rater"], values="score").to_csv(),
    "pandas, three levels": FRAME.pivot(index="case", columns=["system", "rater"]).to_csv(),
    "pandas, two index columns": FRAME.pivot(index=["case", "system"], columns="rater").to_csv(),
    "pandas, systems": FRAME.pivot(index=["case", "rater"], columns="system").to_csv(),
    "pandas, a row per rater": FRAME.pivot(index="rater", columns=["case", "system"], values="score").to_csv(),
    "pandas, with comments": FRAME.assign(comment="Fine").pivot(index="case", columns=["system", "rater"]).to_csv(),
    "pandas, a workbook": as_workbook(FRAME.pivot(index="case", columns=["system", "rater"], values="score")),
}


@pytest.mark.parametrize("name", SAME)
def test_it_reads_as_the_file_with_one_header(read, name):
    assert read(SAME[name]).results == read(text(TITLES, *ROWS)).results


def test_a_title_that_spans_columns_is_asked_about(read):
    scores = [(f"q{case}", *(row[3] for row in ROWS[4 * case : 4 * case + 4])) for case in range(4)]
    file = text(("case", "Orion", "", "Lyra", ""), ("", "r1", "r2", "r1", "r2"), *scores)
    with pytest.raises(Refusal, match=r"titles repeat “Orion” and “Lyra”.* system=Orion"):
        read(file)
    assert read(file, columns={"system": "Orion"}).results == read(text(TITLES, *ROWS)).results


def test_the_first_row_under_unnamed_levels_is_data(read):
    levels = pd.MultiIndex.from_product([["gpt-4o", "base"], ["lead", "guest"]])
    file = pd.DataFrame([[1, 2, 3, 4], [2, 2, 3, 1], [5, 4, 3, 1]], columns=levels).to_csv()
    counts = read(file).results["criteria"]["overall"]["counts"]
    assert (counts["judgments"], counts["cases"], counts["raters"]) == (12, 3, 2)


def test_a_header_far_down_is_found_and_one_with_other_columns_is_named(read):
    rows = [(f"q{case}", "ab"[case % 2], "ab"[case % 3 > 0]) for case in range(1200)]
    clean = read(text(("case", "r1", "r2"), *rows))
    assert read(text(("case", "r1", "r2"), *rows[:700], ("Case", "R1", "R2"), *rows[700:])).results == clean.results
    with pytest.raises(Refusal, match="Line 702: This line is another header, with other columns"):
        read(text(("case", "r1", "r2"), *rows[:700], ("case", "r3", "r4"), *rows[700:]))


def test_an_unusual_first_row_is_still_data(read):
    file = text(
        ("case", "rater", "label"), ("warmup", "lead", "maybe"), *((f"q{n}", "r1", "ab"[n % 2]) for n in range(6))
    )
    assert read(file).results["criteria"]["overall"]["counts"]["judgments"] == 7


def test_outputs_that_name_their_systems_are_no_header():
    file = text(("prompt", "Orion", "Lyra"), ("Who are you?", "I am Orion", "I am Lyra"), *[("Why?", "So", "Thus")] * 5)
    assert next(read_outputs(Table(io.BytesIO(file.encode())))).output == "I am Orion"


def test_outputs_under_further_header_rows():
    rows = [{"prompt": f"Why {case}?", "system": system, "output": "So."} for case in range(3) for system in ("A", "B")]
    pivoted = pd.DataFrame(rows).pivot(index="prompt", columns="system").to_csv()
    described = text(rows[0], ("The prompt", "System name", "Its output"), *(row.values() for row in rows))
    for file in (pivoted, described):
        records = read_outputs(Table(io.BytesIO(file.encode())))
        assert [{"prompt": row.setting.prompt, "system": row.system, "output": row.output} for row in records] == rows


def test_a_row_of_the_raters_roles_is_no_case(read):
    titles, rows = ("item", "lead", "guest"), [(f"q{case}", 1 + case % 5, 1 + case % 3) for case in range(6)]
    assert read(text(titles, ("", "expert", "novice"), *rows)).results == read(text(titles, *rows)).results
    with pytest.raises(Refusal, match="Line 2: The case is empty"):
        read(text(titles, ("", 4, 5), *rows))


@pytest.mark.parametrize(
    ("titles", "second", "row"),
    [
        (("prompt", "Orion", "Lyra"), ("The question asked", "Production model", "New model"), ("So.", "Thus.")),
        (("prompt", "system", "output"), ("Frage", "Modell", "Antwort"), ("Orion", "So.")),
    ],
)
def test_captions_over_outputs_are_no_case(titles, second, row):
    prompts = [f"Why {case}?" for case in range(5)]
    file = text(titles, second, *((prompt, *row) for prompt in prompts))
    assert {record.setting.prompt for record in read_outputs(Table(io.BytesIO(file.encode())))} == set(prompts)
