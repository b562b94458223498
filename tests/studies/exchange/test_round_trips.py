"""A download that is uploaded again comes back unchanged, and no spreadsheet runs any of it."""

import csv
import io
import json
import random

import openpyxl
import pytest

from juryroom import analysis
from juryroom.core.errors import Refusal
from juryroom.core.files import spreadsheets
from juryroom.core.files.downloads import TABLE_FORMATS
from studies.formats.invitees import people_in_file
from studies.formats.outputs import read_outputs
from studies.formats.table import Table
from studies.models import Gold
from tenancy.models.scoping import within
from tests.support import samples
from tests.support.studies import SCALE, by_merit

STARTS = ["=", "+", "-", "@", "\t", "\r", "'", "''", "'-", "''=", "'Tis ", " ", "  ", "\n", " \n", '"', "\ufeff", ""]
PIECES = [
    *("-3", "007", "1e3", "-1e-05", "TRUE", "null", "NaN", "#N/A", "2027-01-02", "1,5", '{"a": 1}', "[1, 2]", "[]"),
    *("SUM(A1)", "item", "你好", "😀", "é", "_x0041_", "_x005F_", "x005F_", "_x000D_", "\x1b", "\uffff", "\u2028"),
    *("\n", "\r", "\r\n", "\r\r\n", "\n\ufeff", "\n- b", "\n'- b", "\t", " ", ",", ";", '"', "'", '\nq1,"a",b,c\n'),
]
NAMES = {"Orion": "@cf/orion", "Lyra": "'-lyra", "q1": "-first", "q2": "''=second", "q3": "'third"}
NO_CHECKS = {"checks": {"repeats": 0}, "rules": {"too_fast": {"seconds": 0}}}


def odd_text(rng):
    return "".join([*rng.choices(STARTS, k=rng.randint(1, 2)), *rng.choices(PIECES, k=rng.randint(0, 4))])


def odd_output(rng):
    kind = rng.random()
    if kind < 0.1:
        return [{"id": "m1", "role": role, "content": odd_text(rng)} for role in ("assistant", "user", "assistant")]
    if kind < 0.12:
        return odd_text(rng) + "".join(rng.choices(PIECES, k=12_000))
    return odd_text(rng)


def odd_outputs(seed, cases):
    rng = random.Random(seed)
    rows = []
    for number in range(cases):
        case = {"case": NAMES.get(f"q{number}", f"{number:03}"), "prompt": odd_text(rng) + "?"}
        case |= {name: odd_text(rng) for name in ("context", "=topic") if rng.random() < 0.5}
        for system in ("z", "@cf/orion", "'-lyra", "+1"):
            rows.append(case | {"system": system, "output": odd_output(rng), "latency": str(rng.randint(1, 2))})
    return rows


def download(study, name):
    return study.call("GET", f"downloads/{name}").content


def records(study, table):
    return [json.loads(line) for line in download(study, f"{table}.jsonl").splitlines()]


def assert_inert(content, ending):
    if ending == "csv":
        for row in csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")):
            for cell in row:
                assert not cell.startswith(tuple("=+-@\t\r")) or float(cell) < 0
    if ending == "xlsx":
        for sheet in openpyxl.load_workbook(io.BytesIO(content)):
            assert "f" not in {cell.data_type for row in sheet.rows for cell in row}


def outputs_in(content):
    table = Table(io.BytesIO(content))
    return [record.output for record in read_outputs(table)], list(map(str, table.notes))


def by_case_and_system(rows):
    return {(row["case"], row["system"]): row for row in rows}


@pytest.mark.parametrize("ending", TABLE_FORMATS)
@pytest.mark.parametrize("seed", [1, 2])
def test_outputs_come_back_unchanged(team, monkeypatch, ending, seed):
    monkeypatch.setattr(spreadsheets, "SHEET_ROWS", 100)
    study, copy = team.draft(), team.draft()
    study.upload("outputs", json.dumps(odd_outputs(seed, cases=60)))
    content = download(study, f"outputs.{ending}")
    assert_inert(content, ending)
    copy.upload("outputs", content)
    assert by_case_and_system(records(copy, "outputs")) == by_case_and_system(records(study, "outputs"))
    again = study.upload("outputs", content)
    assert (again["outputs_added"], again["outputs_already_present"], again["notes"]) == (0, 240, [])


@pytest.mark.parametrize("ending", TABLE_FORMATS)
def test_these_outputs_come_back_to_the_letter(team, ending):
    texts = ["- a\n- b", "=1+1", "+1", "@you", "\tx", "\rx", "'-x", "''=", "'Tis", "'", "-3", "'-3", "a\rb", "", "1.50"]
    texts += ["- " + "long 😀 " * 10_000 + "end"]
    study = team.draft()
    rows = [{"case": str(at), "prompt": "Why?", "system": "a", "output": text} for at, text in enumerate(texts)]
    study.upload("outputs", json.dumps(rows))
    assert outputs_in(download(study, f"outputs.{ending}")) == (texts, [])


def test_a_spare_column_named_output_does_not_replace_the_output(team):
    study = team.draft()
    study.upload("outputs", "case,prompt,system,output,final\n1,Why?,a,A draft.,Because.", map="output=final")
    assert outputs_in(download(study, "outputs.csv")) == (["Because."], [])


@pytest.mark.parametrize("ending", TABLE_FORMATS)
def test_gold_comes_back_unchanged(team, ending):
    rng, rows = random.Random(3), samples.outputs(8)
    for row in rows:
        row["prompt"] = f"{odd_text(random.Random(row['case']))} {row['prompt']}"
        row["output"] = f"{odd_text(rng)} {row['output']}"
    rows[0]["output"] = "- " + "long " * 8000 + rows[0]["output"]
    study, copy = team.draft(design={"judgments_per_unit": 2}, **NO_CHECKS), team.draft()
    study.upload("outputs", json.dumps(rows))
    study.call("POST", "open/")
    for rater in study.raters(2):
        rater.work()
    content = download(study, f"gold.{ending}")
    assert_inert(content, ending)
    assert copy.upload("gold", content)["added"] == 8
    with within(team.id):
        stored = [(gold.prompt, *gold.outputs) for gold in Gold.objects.filter(study=copy.id)]
    assert sorted(stored) == sorted((row["prompt"], row["first"], row["second"]) for row in records(study, "gold"))


@pytest.mark.parametrize("ending", TABLE_FORMATS)
@pytest.mark.parametrize(
    ("name", "criterion", "answer"), [("votes", {"key": "overall"}, samples.better_side), ("labels", SCALE, by_merit)]
)
def test_answers_come_back_unchanged(team, tmp_path, ending, name, criterion, answer):
    study = team.draft(criteria=[criterion], design={"judgments_per_unit": 2}, **NO_CHECKS)
    rows = [{column: NAMES.get(cell, cell) for column, cell in row.items()} for row in samples.outputs(3)]
    study.upload("outputs", json.dumps(rows))
    study.call("POST", "open/")
    for rater in study.raters(2, group="=night shift"):
        rater.work(answer)
    original = records(study, name)

    def imported_from(content):
        assert_inert(content, ending)
        copy = team.draft(criteria=[criterion])
        copy.upload("ratings", content)
        assert [{column: row[column] for column in original[0]} for row in records(copy, "imported")] == [
            row | {"label": str(row["label"])} if "label" in row else row for row in original
        ]
        return copy

    copy = imported_from(download(study, f"{name}.{ending}"))
    imported_from(download(copy, f"imported.{ending}"))
    (file := tmp_path / f"{name}.{ending}").write_bytes(download(study, file.name))
    described = json.dumps(analysis.analyze(file).results["criteria"])
    assert ('"@cf/orion"' in described, '"\'-lyra"' in described) == (True, True)
    people = people_in_file(io.BytesIO(download(study, f"raters.{ending}")), 10)
    assert [person["group"] for _, person in people] == ["=night shift"] * 2


@pytest.mark.parametrize(
    "content",
    [
        "case,prompt,system,output\r\n1,Why?,a,'-x\r\n2,How?,a,''=\r\n",
        "\ufeffid,question,model,answer\r\n1,Why?,a,'-x\r\n2,How?,a,''=\r\n",
        json.dumps([{"prompt": "Why?", "a": "'-x", "b": "''="}]),
    ],
)
def test_another_file_keeps_its_apostrophes(content):
    assert outputs_in(content.encode()) == (["'-x", "''="], [])


def test_a_file_with_an_unguarded_text_keeps_its_apostrophes_and_says_so():
    texts, [note] = outputs_in("\ufeffcase,prompt,system,output\r\n1,Why?,a,'-x\r\n2,How?,a,- y\r\n".encode())
    assert (texts, "every apostrophe was kept" in note) == (["'-x", "- y"], True)


def test_a_download_that_excel_saved_again_is_still_restored_and_problems_keep_their_lines():
    content = '\ufeffcase;prompt;system;output\r\n1;Why?;a;"\'- x\n- y"\r\n'
    assert outputs_in(content.encode()) == (["- x\n- y"], [])
    with pytest.raises(Refusal) as refusal:
        outputs_in(f"{content};How?;a;z\r\n".encode())
    assert [problem.line for problem in refusal.value.problems] == [4]


def test_a_workbook_that_has_lost_its_long_texts_is_refused(team):
    study = team.draft()
    study.upload("outputs", json.dumps([{"prompt": "Why?", "a": "long " * 8000}]))
    book = openpyxl.load_workbook(io.BytesIO(download(study, "outputs.xlsx")))
    del book["long texts"]
    book.save(file := io.BytesIO())
    with pytest.raises(Refusal, match="cut short"):
        outputs_in(file.getvalue())


@pytest.mark.parametrize("ending", TABLE_FORMATS)
def test_a_record_that_is_no_ratings_file_is_refused_and_not_misread(team, ending):
    study = team.open_study(cases=1, criteria=[SCALE])
    study.rater().work(by_merit)
    study.call("POST", "judges/", json={"name": "rule", "metric": "pattern", "pattern": "merit 3"})
    study.call("POST", "judges/rule/run/"), team.run_jobs()
    for table in ("judgments", "judge-labels"):
        refusal = study.upload("ratings", download(study, f"{table}.{ending}"), expect=400)
        assert f"`{table}` download" in refusal["detail"]
