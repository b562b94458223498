import io

import openpyxl
import pytest

from juryroom import Refusal
from tests.support.samples import as_xlsx

LONG = "case,rater,label\n" + "".join(
    f"q{c},{r},{label}\n" for r, labels in {"rater1": "125", "rater2": "13"}.items() for c, label in enumerate(labels)
)
VOTES = "case,rater,left,right,winner\nq1,r1,Orion,Lyra,left\nq1,r2,Orion,Lyra,both_bad\nq2,r1,Lyra,Orion,left\n"


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        (LONG.replace("case,rater,label", "Item ID;Annotator;Score").replace(",", ";"), {}),
        (LONG.replace("case,rater,label", "题目,评分人,分数"), {"case": "题目", "rater": "评分人", "label": "分数"}),
        ("case,prompt,rater1,rater2,notes\nq0,Hi,1,1,\nq1,Hi,2,3,hard\nq2,Hi,5\n", {}),
        ("id,label,rater1,rater2\nq0,x,1,1\nq1,x,2,3\nq2,x,5,\n", {}),
        (as_xlsx(Sheet=[["Week 3"], ["item", "rater1", "rater2"], ["q0", 1, 1.0], ["q1", 2, 3], ["q2", 5, None]]), {}),
        (
            '{"case":"q0","rater1":1,"rater2":1}\n{"case":"q1","rater1":2,"rater2":3}\n{"case":"q2","rater1":5,"rater2":null}',
            {},
        ),
    ],
)
def test_labels_read_alike_long_or_wide(read, content, columns):
    assert read(content, columns=columns).results == read(LONG).results


@pytest.mark.parametrize(
    "content",
    [
        "question_id,judge,model_a,model_b,winner\nq1,r1,Orion,Lyra,model_a\n"
        "q1,r2,Orion,Lyra,tie (bothbad)\nq2,r1,Lyra,Orion,A",
        "id,Prompt,Worker,Left,Right,Choice\n1,q1,r1,Orion,Lyra,ORION\n"
        "2,q1,r2,Orion,Lyra,Both bad\n3,q2,r1,Lyra,Orion,Lyra",
        "case,left,right,r1,r2\nq1,Orion,Lyra,left,both_bad\nq2,Lyra,Orion,left,",
    ],
)
def test_votes_read_alike_by_other_names_or_wide(read, content):
    found, clean = (read(file).results["criteria"]["overall"] | {"elo": None} for file in (content, VOTES))
    assert found == clean


def test_what_was_inferred_is_stated(read):
    analysis = read("item,topic,senior,junior\n1,x,a,a\n2,y,b,a")
    assert analysis.reading == ["Read “item” as case and “senior” and “junior” as raters.", "Not read: “topic”."]


def test_raters_keep_their_leading_zeros(read):
    assert [rater["rater"] for rater in read("case,rater,label\n1,001,a\n1,1,a").results["raters"]] == ["001", "1"]


HEAD = "case;left;right;winner;seconds\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEAD + "1;B;A;A;", "Line 2: The winner “A” could be the system of that name, or the answer"),
        (HEAD + "1;A;A;left;", "Line 2: “A” is on both sides"),
        (HEAD + "1;X;Y;-1;", "Line 2: The winner “-1” is not one of left, right, tie"),
        (HEAD + "1;X;Y;Z;", "Line 2: The winner “Z” is not one of"),
        (HEAD + "1;X;Y;;", "Line 2: The winner is empty"),
        (HEAD + ";X;Y;tie;", "Line 2: The case is empty"),
        (HEAD + "1;X;Y;left;1,500", "Line 2: The seconds “1,500” could mean 1500 or 1.500"),
        (
            HEAD + "1;X;Y;left;2\n" * 1200 + "1;X;x;left;-2",
            "Line 1202: .* only in letter case.*\nLine 1202: The seconds",
        ),
        ("case,model_a,opponent,winner\n1,X,Y,left", "Line 1: No column for right among .* FIELD=COLUMN.* --map"),
        ("case,rater,points\n1,r,4", "Line 1: No column for label"),
        ("item,person,points\n1,p,4\n2,q,5", "“person” was taken for a rater, but shares no answer"),
        ('{"case":1,"rater":"r","label":1}\n{"case":1,"label":2}', "Line 2: This row and the first differ"),
        ('{"case":1,"rater":"r","label":[1,2]}', "Line 1: The answer must be a short text or a number"),
    ],
)
def test_what_would_be_a_guess_is_refused(read, content, message):
    with pytest.raises(Refusal, match=message):
        read(content)


PANEL = [[f"q{case}", 1 + case % 5, 1 + case * 2 % 5, 1 + case % 4] for case in range(12)]


def sheet(titles, rows):
    return "\n".join(",".join(map(str, row)) for row in (titles, *rows))


def test_a_wide_files_row_numbers_means_and_sums_are_not_raters(read):
    rows = [[number, *row, round(sum(row[1:]) / 3, 1)] for number, row in enumerate(PANEL, start=1)]
    clean = read(sheet(["case", "lead", "senior", "junior"], PANEL))
    with_mean = read(sheet(["Nr", "case", "lead", "senior", "junior", "Schnitt"], rows))
    with_sum = read(sheet(["case", "lead", "senior", "junior", "Punkte"], [[*row, sum(row[1:])] for row in PANEL]))
    assert with_mean.results == with_sum.results == clean.results
    assert "Not read: “Nr” and “Schnitt”." in with_mean.reading


def test_a_wide_files_closing_total_is_refused(read):
    with pytest.raises(Refusal, match="Line 14: The last row, “Total”, seems to sum up"):
        read(sheet(["case", "rater1", "rater2", "rater3"], [*PANEL, ["Total", 33, 34, 30]]))


def test_a_column_for_each_system_must_be_said_to_be_one(read):
    file = sheet(["case", "gpt-4o", "tuned", "base"], PANEL)
    with pytest.raises(Refusal, match="“gpt-4o” was taken for a rater, but is named like a model"):
        read(file)
    systems = read(file, columns={"system": ["gpt-4o", "tuned"]}).results["criteria"]["overall"]["systems"]
    assert {entry["system"] for entry in systems} == {"gpt-4o", "tuned"}


def test_a_cell_merged_downward_stands_in_each_row(read):
    book = openpyxl.Workbook()
    for row in (
        ["case", "rater", "label"],
        ["q0", "rater1", 1],
        [None, "rater2", 1],
        ["q1", "rater1", 2],
        [None, "rater2", 3],
        ["q2", "rater1", 5],
    ):
        book.active.append(row)
    for cells in ("A2:A3", "A4:A5"):
        book.active.merge_cells(cells)
    book.save(file := io.BytesIO())
    assert read(file.getvalue()).results == read(LONG).results
