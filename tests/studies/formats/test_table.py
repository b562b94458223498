"""Files as people really save them give the clean file's result, or a message that names the cause."""

import io
import json
import zipfile

import pytest

from juryroom.core.errors import Refusal
from studies.formats import text, xlsx
from studies.formats.gold_file import read_gold
from studies.formats.outputs import read_outputs
from studies.formats.table import Table
from studies.protocol.checks import validate_protocol
from tests.support.samples import as_csv, as_parquet, as_xlsx

ROWS = [
    {"case": "q1", "prompt": "你好; ça va?", "system": "Orion", "output": 'Oui, "bien".\n\n    indented'},
    {"case": "q1", "prompt": "你好; ça va?", "system": "Lyra", "output": "nan"},
]
CLEAN = as_csv(ROWS, lineterminator="\n")
GRID = [list(ROWS[0]), *(list(row.values()) for row in ROWS)]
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
    "json array": json.dumps(ROWS),
    "pretty json": json.dumps(ROWS, indent=2, ensure_ascii=False),
    "json under a key": json.dumps({"version": 1, "data": ROWS}, indent=1),
    "json by column": json.dumps({key: {"0": ROWS[0][key], "1": ROWS[1][key]} for key in ROWS[0]}),
    "json of lists": json.dumps({key: [row[key] for row in ROWS] for key in ROWS[0]}),
    "json split": json.dumps({"columns": GRID[0], "index": [0, 1], "data": GRID[1:]}),
    "xlsx": as_xlsx(Notes=[["Read me first"]], Outputs=[["Model outputs"], [], *GRID[:2], [], GRID[2]]),
    "parquet": as_parquet(ROWS),
    "side by side": as_csv(
        [
            {"case": "q1", "prompt": ROWS[0]["prompt"], "model_a": "Orion", "response_a": ROWS[0]["output"]}
            | {"model_b": "Lyra", "response_b": "nan"}
        ]
    ),
    "wide": as_csv(
        [
            {"id": "q1", "prompt": ROWS[0]["prompt"], "Orion": ROWS[0]["output"], "Lyra": "nan", "topic": "x"}
            | {"expected_answer": "y", "latency_ms": 5}
        ]
    ),
}


@pytest.mark.parametrize("name", SAME)
def test_it_reads_as_the_clean_file(name):
    assert outputs(SAME[name]) == ROWS


@pytest.mark.parametrize(
    ("encoding", "prompt"),
    [
        ("gbk", "请问明天的天气怎么样"),
        ("cp932", "明日の天気はどうですか"),
        ("cp1251", "Какая завтра будет погода?"),
    ],
)
def test_an_older_encoding_is_detected_or_can_be_named(encoding, prompt):
    rows = [row | {"prompt": prompt} for row in ROWS]
    assert outputs(as_csv(rows).encode(encoding)) == outputs(as_csv(rows).encode(encoding), encoding) == rows
    with pytest.raises(Refusal, match=r"Line 2: .* name its encoding"):
        outputs(as_csv(rows).encode(encoding), "utf-8")


@pytest.mark.parametrize(
    ("encoding", "prompt"),
    [("cp1252", "Naïve"), ("cp1252", "¿Qué?"), ("cp1250", "Łódź"), ("mac_roman", "Où est la crème"), ("gbk", "你好")],
)
def test_an_encoding_that_the_library_is_unsure_of_must_be_named(encoding, prompt):
    file = f"prompt,Orion,Lyra\n{prompt},Yes,No".encode(encoding)
    with pytest.raises(Refusal, match=r"does not show which encoding .* `encoding` field, or with --encoding"):
        outputs(file)
    assert outputs(file, encoding)[0]["prompt"] == prompt


REFUSED = {
    "": "The file has no rows",
    "// exported\n" + json.dumps(ROWS[0]): "Line 1: This is not valid JSON",
    CLEAN + "q2,p,Ｏｒｉｏｎ.,x": "Line 6: The system “Ｏｒｉｏｎ.” differs from “Orion”",
    "[]": "The file has no rows",
    "prompt,rater,left,right,winner\np,r,A,B,left": "Line 1: No column for system or output",
    json.dumps(ROWS, indent=1)[:-2]: "This is not valid JSON: the file ends too soon",
    json.dumps(ROWS, indent=1).replace('"Lyra"', "Lyra"): "Line 11: This is not valid JSON",
    json.dumps([ROWS[0], ROWS[1] | {"system": None}]): "Line 2: The system is empty",
    '{"prompt": "p", "Orion": "a", "Orion": "b"}': "The key “Orion” stands twice",
    as_xlsx(Sheet=GRID)[:-50]: "not a whole Excel workbook",
    as_xlsx(Sheet=[[], *GRID, ["q2", "p", None, "x"]]): "Line 5: The system is empty",
    as_parquet(ROWS)[:-20]: "This Parquet file is damaged",
    as_parquet([ROWS[0], ROWS[1] | {"output": "\0"}]): "Line 2: A text holds \\u0000",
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


def test_a_long_json_array_on_one_line_is_read_in_pieces(monkeypatch):
    monkeypatch.setattr(text, "MAX_LINE_LENGTH", 1000)
    rows = [ROWS[0] | {"case": f"q{number}"} for number in range(6000)]
    assert outputs(json.dumps(rows)) == rows


def test_lines_stay_right_across_batches_of_rows_that_span_several():
    rows = [ROWS[0] | {"case": f"q{number}"} for number in range(120)]
    with pytest.raises(Refusal, match=r"^Line 362: The system is empty.$"):
        outputs(as_csv([*rows, ROWS[0] | {"system": ""}]))


def test_a_workbook_with_two_such_sheets_needs_one_named():
    book = as_xlsx(Draft=[list(ROWS[0]), ["q0", "p", "Vega", "x"]], Final=GRID)
    with pytest.raises(Refusal, match="The sheets “Draft” and “Final” each hold such a table"):
        outputs(book)
    assert [row.system for row in read_outputs(Table(io.BytesIO(book), sheet="final"))] == ["Orion", "Lyra"]


def test_a_workbook_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_FILE_BYTES", 2**20)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", " " * 2**21)
    with pytest.raises(Refusal, match="at most 1 MB, unpacked"):
        outputs(packed.getvalue())


def test_gold_names_its_criterion_when_there_are_several():
    file = "prompt,first,second,answer.tone,Use\nQ,a,b,B,Practice"
    protocol = validate_protocol({"title": "T", "criteria": [{"key": "accuracy"}, {"key": "tone"}]})
    [item] = read_gold(table(file), protocol, {})
    assert (item.answers, item.use) == ({"tone": "second"}, "training")
    with pytest.raises(Refusal, match=r"No column for answer\.accuracy or answer\.tone"):
        list(read_gold(table(file.replace("answer.tone", "answer")), protocol, {}))
