"""Surveys with a row per rater, and workbooks with a sheet per rater, give what the long file gives."""

import csv
import io
import json
from collections import Counter

import pytest

from juryroom import Refusal, analyze
from tests.studies.formats.test_other_tools import ratings_of
from tests.support.needs import shared
from tests.support.samples import as_xlsx

RATERS, CASES, SYSTEMS = range(1, 7), ("Q1", "Q2", "Q3"), ("Orion", "Lyra")
SCALE = {
    "key": "quality",
    "form": "scale",
    "question": "How good?",
    "levels": ["Awful", "Poor", "Fair", "Good", "Best"],
}


def score(rater, case, system=""):
    return 1 + (rater * int(case[1]) + len(system)) % 5


def as_text(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def long_file(systems=("",)):
    rows = [
        [case, f"r{rater}", score(rater, case, system), system]
        for rater in RATERS
        for case in CASES
        for system in systems
    ]
    return as_text(row[: 3 + any(systems)] for row in [["case", "rater", "label", "system"], *rows])


def qualtrics(questions, answers):
    """`questions` has each column's id and text. `answers` gives a rater's row."""
    about = {"StartDate": "Start Date", "Status": "Response Type", "Progress": "Progress", "Finished": "Finished"}
    about |= {"ResponseId": "Response ID", "Q90": "What is your age?", "Q91": "Is there anything else?"}
    columns = about | {"Q92_Click Count": "Timing - Click Count"} | questions

    def row(rater, status):
        return [
            f"2026-03-02 10:0{rater}:00",
            status,
            100,
            1,
            f"r{rater}",
            20 + rater,
            f"Note {rater} of mine",
            2,
            *answers(rater),
        ]

    import_ids = [json.dumps({"ImportId": title}) for title in columns]
    return [
        list(columns),
        list(columns.values()),
        import_ids,
        row(9, "Survey Preview"),
        *(row(rater, "IP Address") for rater in RATERS),
    ]


def google_form(questions, answers):
    rows = [["2026/03/02 10:00:00 AM GMT+1", "I agree", *answers(rater), ""] for rater in RATERS]
    return [["Timestamp", "Do you consent?", *questions, "Any comments?"], *rows]


def items(rater):
    return [score(rater, case) for case in CASES]


def grid(rater):
    return [score(rater, case, system) for case in CASES for system in SYSTEMS]


def figures(analysis):
    """Returns what does not depend on the names of raters and cases."""
    overall = analysis.results["criteria"]["overall"]
    means = {row["system"]: pytest.approx(row["mean"]["value"]) for row in overall.get("systems", [])}
    return overall["counts"], pytest.approx(overall["agreement"]["alpha"]["value"]), means


QUALTRICS = qualtrics({case: f"How good is the\nreply, {case}?" for case in CASES}, items)
MATRIX = {f"{case}_{n}": f"Rate the replies to {case} - {name}" for case in CASES for n, name in enumerate(SYSTEMS, 1)}
GRID = google_form([f"Rate the replies to {case} [{system}]" for case in CASES for system in SYSTEMS], grid)


@pytest.mark.parametrize(
    "file",
    [
        as_text(QUALTRICS),
        as_text([[title.lower() if title not in CASES else title for title in QUALTRICS[0]], *QUALTRICS[1:]]),
        as_text(QUALTRICS[:6] + QUALTRICS[:3] + QUALTRICS[6:]),
        as_xlsx(Sheet0=QUALTRICS[:2] + QUALTRICS[3:]),
        as_text([["participant", "age", *CASES], *([f"r{rater}", 30 + rater, *items(rater)] for rater in RATERS)]),
    ],
    ids=["qualtrics", "lower case", "two exports pasted", "qualtrics workbook", "plain"],
)
def test_a_column_for_each_item_needs_no_mapping(read, file):
    assert read(file).results == read(long_file()).results


@pytest.mark.parametrize("questions", [["Is one, or\ntwo, good?", "And this?", "And that?"], ["Rating"] * 3])
@pytest.mark.parametrize("saved", [as_text, lambda rows: as_xlsx(Responses=rows)])
def test_an_anonymous_google_form(read, questions, saved):
    assert figures(read(saved(google_form(questions, items)))) == figures(read(long_file()))


@pytest.mark.parametrize(
    ("rows", "mapped"),
    [
        (qualtrics(MATRIX, grid), ["Orion"]),
        (GRID, ["Orion"]),
        (google_form([f"How good is {system}'s reply?" for _ in CASES for system in SYSTEMS], grid), SYSTEMS),
    ],
)
def test_a_grid_is_read_once_its_rows_are_said_to_be_systems(read, rows, mapped):
    with pytest.raises(Refusal, match="The columns’ titles repeat"):
        read(as_text(rows))
    assert figures(read(as_text(rows), columns={"system": mapped})) == figures(read(long_file(SYSTEMS)))


def test_a_grid_of_models_or_of_usual_criteria_needs_no_mapping(read):
    models = read(as_text(GRID).replace("Orion", "gpt-4o")).results["criteria"]["overall"]["systems"]
    assert {row["system"] for row in models} == {"gpt-4o", "Lyra"}
    criteria = read(as_text(GRID).replace("Orion", "Fluency").replace("Lyra", "Accuracy")).results["criteria"]
    assert set(criteria) == {"fluency", "accuracy"}


def test_two_kinds_of_question_need_the_columns_named(read):
    file = as_text(google_form([*CASES, "Safe?", "True?"], lambda rater: [*items(rater), "Yes", "Yes"]))
    with pytest.raises(Refusal, match="“Q1” and “Safe\\?” take different answers"):
        read(file)
    assert figures(read(file, columns={"case": CASES})) == figures(read(long_file()))


def test_a_long_file_with_unknown_names_is_no_survey(read):
    with pytest.raises(Refusal, match="No column for case"):
        read("rater,essay,points\nr1,1,4\nr1,2,3\nr2,1,5\nr2,2,3")


def test_a_form_that_is_filled_in_once_for_each_rating_is_no_survey(read):
    rows = [[f"2026-03-02 10:0{n}:00", case, f"r{n}", score(n, case)] for n in RATERS for case in CASES]
    assert read(as_text([["Timestamp", "id", "rater", "label"], *rows])).results == read(long_file()).results
    with pytest.raises(Refusal, match="No column for case"):
        read(as_text([["Timestamp", "essay", "rater", "points"], *rows]))


def test_a_surveys_closing_total_is_refused(read):
    with pytest.raises(Refusal, match="Line 8: The last row, “Total”, seems to sum up"):
        read(as_text([*google_form(CASES, items), ["Total", "", 4, 5, 3, ""]]))


def test_the_shared_qualtrics_file():
    file = shared("data/misread/qualtrics.csv")
    for columns in ({"rater": "ResponseId", "system": ["Q1", "Q2"]}, {"system": ["Q1", "Q2"]}):
        counts, _, means = figures(analyze(file, columns=columns))
        assert (counts["raters"], means) == (12, {"Q1": 11 / 12, "Q2": 3 / 12})
    assert figures(analyze(file, columns={"system": SYSTEMS}))[2] == {"Orion": 11 / 12, "Lyra": 3 / 12}
    assert figures(analyze(file))[0]["judgments"] == 24


def sheets(**more):
    rated = {
        f"r{rater}": [["Annotator", "", "Date", "3 May"], ["case", "system", "score"]]
        + [[case, system, score(rater, case, system)] for case in CASES for system in SYSTEMS]
        for rater in RATERS
    }
    return as_xlsx(Instructions=[["Read me first"]], **rated, **more)


def test_a_sheet_for_each_rater(read):
    analysis = read(sheets(Summary=[["case", "system", "score"], ["Q1", "Orion", 3.5]]))
    assert analysis.results == read(long_file(SYSTEMS)).results
    assert "These sheets were not read: “Instructions” and “Summary”." in analysis.reading


def test_a_problem_names_its_sheet(read):
    with pytest.raises(Refusal, match=r"Line 2: The system is empty. \(On the sheet “Lead”.\)"):
        read(sheets(Lead=[["case", "system", "score"], ["Q1", None, 3]]))
    with pytest.raises(Refusal, match=r"Line 1: No column for label .* sheet “Lead”"):
        read(sheets(Lead=[["case", "system", "points"], ["Q1", "Orion", 3]]))


def test_sheets_may_be_systems_but_versions_are_not_raters(read):
    def rows(system):
        return [
            ["case", "rater", "score"],
            *([case, f"r{n}", score(n, case, system)] for n in RATERS for case in CASES),
        ]

    book = as_xlsx(Orion=rows("Orion"), Lyra=rows("Lyra"))
    assert read(book, columns={"system": "Orion"}).results == read(long_file(SYSTEMS)).results
    versions = as_xlsx(Draft=[["case", "score"], ["Q1", 1]], Final=[["case", "score"], ["Q1", 2]])
    for file in (book, versions):
        with pytest.raises(Refusal, match="each hold such a table"):
            read(file)


def test_a_study_takes_both_through_the_api(team):
    for file, fields in ((as_text(GRID), {"map": "system=Orion"}), (sheets(), {})):
        study = team.draft(criteria=[SCALE])
        assert study.upload("ratings", file, **fields)["added"] == 36
        expected = [(system, str(score(n, case, system))) for n in RATERS for case in CASES for system in SYSTEMS]
        assert ratings_of(study, "system", "label") == Counter(expected)


def test_the_console_offers_a_grids_rows_for_mapping(team):
    study = team.draft(criteria=[SCALE])
    questions = [f"Summary {case} [{system}]" for case in range(40) for system in SYSTEMS]
    file = as_text(google_form(questions, lambda rater: [rater % 5 + 1] * 80))
    check = team.console().visit(study.home).send("#upload-ratings", files={"file": ("form.csv", file)})
    assert check.html.select("option[value='system=Orion']")
    shown_again = check.send("#check-upload", again="", **{"map-0": ["system=Orion"]})
    assert "480 ratings added" in shown_again.send("#check-upload", store="").text


@pytest.mark.parametrize(
    ("answers", "fields"), [(("Orion", "Lyra"), {}), (("A", "B"), {"map": ["left=Orion", "right=Lyra"]})]
)
def test_a_survey_of_preferences_gives_votes(team, answers, fields):
    file = as_text(google_form(["Which is better?"] * 3, lambda rater: [answers[0], answers[rater % 2], "Tie"]))
    (study := team.draft()).upload("ratings", file, **fields)
    votes = ratings_of(study, "left", "right", "winner").elements()
    winners = [{"left": left, "right": right}.get(winner, winner) for left, right, winner in votes]
    assert [winners.count(name) for name in ("Orion", "Lyra", "tie")] == [9, 3, 6]


@pytest.mark.parametrize(
    "question", ["Please select 3 to show you are paying attention", "How difficult was this survey?"]
)
def test_a_check_or_a_question_about_the_survey_is_no_item(read, question):
    rows = [f"1/{day}/2026 10:00:00,{day},{6 - day},3" for day in range(1, 6)]
    analysis = read("\n".join([f"Timestamp,Rate text 1,Rate text 2,{question}", *rows]))
    assert analysis.results["criteria"]["overall"]["counts"]["cases"] == 2
