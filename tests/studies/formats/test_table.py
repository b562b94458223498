"""Files as people really save them give the clean file's result, or a message that names the cause."""

import io
import json

import pytest

from studies.formats.gold import read_gold
from studies.formats.outputs import read_outputs
from studies.formats.table import Table
from studies.formats.votes import read_votes
from tenancy.refusals import Refusal
from tests.support.samples import as_csv

ROWS = [
    {"case": "q1", "prompt": "你好; ça va?", "system": "Orion", "output": 'Oui, "bien".\n\n    indented'},
    {"case": "q1", "prompt": "你好; ça va?", "system": "Lyra", "output": "nan"},
]
CLEAN = as_csv(ROWS, lineterminator="\n")
BODY = CLEAN.partition("\n")[2]


def table(content, encoding=""):
    return Table(io.BytesIO(content if isinstance(content, bytes) else content.encode()), encoding)


def outputs(content, encoding=""):
    return [
        {"case": row.case, "prompt": row.setting.prompt, "system": row.system, "output": row.output}
        for row in read_outputs(table(content, encoding))
    ]


SAME = {
    "clean": CLEAN,
    "semicolons": as_csv(ROWS, delimiter=";"),
    "tabs": as_csv(ROWS, delimiter="\t"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": as_csv(ROWS, delimiter="\t").encode("utf-16"),
    "a title and empty rows": f"Model outputs, week 3\n\n,,,\n{CLEAN}\n,,,\n",
    "excel's separator hint": "sep=;\n" + as_csv(ROWS, delimiter=";"),
    "other names and case": "Case ID,Question,MODEL, Response \n" + BODY,
    "a pandas index": as_csv([{"": number} | row for number, row in enumerate(ROWS)]),
    "two files joined": as_csv(ROWS[:1]) + as_csv(ROWS[1:]),
    "json lines": "\n" + "\n\n".join(map(json.dumps, ROWS)),
    "wide": as_csv(
        [{"id": "q1", "prompt": ROWS[0]["prompt"], "Orion": ROWS[0]["output"], "Lyra": "nan", "topic": "x"}]
    ),
}


@pytest.mark.parametrize("name", SAME)
def test_it_reads_as_the_clean_file(name):
    assert outputs(SAME[name]) == ROWS


def test_an_older_encoding_is_read_once_it_is_named():
    with pytest.raises(Refusal, match=r"Line 2: .* name its encoding"):
        outputs(CLEAN.encode("gb18030"))
    assert outputs(CLEAN.encode("gb18030"), "gb18030") == ROWS


REFUSED = {
    "": "The file has no rows",
    "case,prompt,system,output\n": "The file has no rows",
    "case,prompt,system\nq,p,s": "Line 1: No column for output",
    "case,prompt,system,output,Output\nq,p,s,a,b": "Line 1: Two columns are named",
    CLEAN + "q2,p,Orion,one, two": "Line 6: Cell 5 (“two”) has no column name",
    CLEAN + 'q2,p,Orion,"never closed\nq3,p,Orion,x': "Line 6: A quoted cell in this row does not end",
    CLEAN + "q2,p,Orion": "Line 6: The row has no output",
    CLEAN + "q2,p,ORION,x": "Line 6: The system “ORION” differs from “Orion” only in letter case",
    CLEAN + "q2,p,Orion,a\0b": "Line 6: This line holds a NUL byte",
    CLEAN + "q2,p,Orion," + "x" * (2**20 + 1): "Line 6: The output is larger than 1 MB",
    json.dumps(ROWS[0]) + '\n{"case": ': "Line 2: This is not valid JSON",
    json.dumps(ROWS[0] | {"output": "\ud83d"}): "Line 1: A text holds \\ud83d",
    '{"prompt": ' + "[" * 70 + "]" * 70 + "}": "Line 1: The JSON is nested more than 64 deep",
    "prompt," + ",".join(f"s{n}" for n in range(1001)) + "\np" + ",x" * 1001: "at most 1,000 systems",
}


@pytest.mark.parametrize(("content", "message"), REFUSED.items(), ids=REFUSED.values())
def test_a_bad_file_is_refused_with_its_line_and_cause(content, message):
    with pytest.raises(Refusal) as refusal:
        outputs(content)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("written", "winner"),
    [
        ("Left", "left"),
        ("model_b", "right"),
        ("LYRA", "right"),
        ("tie (bothbad)", "both_bad"),
        ("N/A", "not_applicable"),
    ],
)
def test_a_winner_goes_by_many_spellings(written, winner):
    [vote] = read_votes(table(f"question_id,worker,model_a,model_b,winner\n7,007,Orion,Lyra,{written}"), ["overall"])
    assert (vote.case, vote.rater, vote.left, vote.winner) == ("7", "007", "Orion", winner)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("B;A;A;", "could be the system of that name, or the answer"),
        ("A;A;left;", "is on both sides"),
        ("A;B;-1;", "is not one of left, right, tie"),
        ("A;B;;", "The winner is empty"),
        ("A;B;left;1,500", "could mean 1500 or 1.500"),
    ],
)
def test_a_vote_that_would_be_a_guess_is_refused(row, message):
    with pytest.raises(Refusal, match=f"Line 2: .*{message}"):
        list(read_votes(table(f"case;left;right;winner;seconds\n1;{row}"), ["overall"]))


def test_gold_names_its_criterion_when_there_are_several():
    file = "prompt,first,second,answer.tone,Use\nQ,a,b,B,Practice"
    [item] = read_gold(table(file), ["accuracy", "tone"])
    assert (item.answers, item.use) == ({"tone": "second"}, "training")
    with pytest.raises(Refusal, match=r"No column for answer\.accuracy or answer\.tone"):
        list(read_gold(table(file.replace("answer.tone", "answer")), ["accuracy", "tone"]))
