import csv
import io
import json

from tests.support import samples
from tests.support.pages import Page


def downloaded(study, name):
    return list(csv.DictReader(io.StringIO(study.call("GET", f"downloads/{name}").content.decode("utf-8-sig"))))


def test_who_said_what(team):
    study = team.open_study(cases=2, per_unit=2)
    agreeable, contrary = study.raters(2)
    for _ in range(2):
        agreeable.answer(**{"overall.rationale": "Fuller."})
    contrary.answer()
    contrary.answer("tie")

    rows = downloaded(study, "judgments.csv")
    chosen = {(row["rater"], row["unit"]): row.get(f"system.{row['label.overall']}", "tie") for row in rows}
    (one, other), units = {row["rater"] for row in rows}, {row["unit"] for row in rows}
    assert (len(rows), len(chosen), len(units)) == (4, 4, 2)
    assert [row["rationale.overall"] for row in rows] == ["Fuller.", "Fuller.", "", ""]
    agreement = sum(chosen[one, unit] == chosen[other, unit] for unit in units) / 2
    assert agreement == study.results()["criteria"]["overall"]["agreement"]["raw"]["value"] == 0.5


def test_the_download_holds_what_the_api_lists(team):
    study = team.open_study(cases=3, gold=samples.gold(exam=1), exam={"items": 1})
    study.rater().work()
    lines = study.call("GET", "downloads/judgments.jsonl").text.splitlines()
    assert [json.loads(line) for line in lines] == team.every(f"studies/{study.id}/judgments/?page_size=1")
    assert len(lines) == 4


def test_the_votes_give_the_same_results_when_imported(team):
    study, copy = team.open_study(cases=4, systems=samples.QUALITY, per_unit=2), team.draft()
    for rater, choose in zip(study.raters(2), (samples.better_side, lambda page: "first"), strict=True):
        rater.work(choose)
    copy.upload("ratings", study.call("GET", "downloads/votes.csv").content)
    assert copy.results()["criteria"] == study.results()["criteria"]


def test_text_never_becomes_a_formula_and_names_never_leave(team):
    study = team.open_study(pay={"per_task": "2.50"}, title='Bad"\r\nName')
    [link] = study.call("POST", "invitations/", json={"names": ["Known to managers"]})["urls"]
    page = Page.open(team.new_session(), link).send()
    page.send(overall="first", **{"overall.rationale": "=1+1"})
    assert downloaded(study, "judgments.csv")[0]["rationale.overall"] == "'=1+1"
    assert downloaded(study, "ledger.csv")[0]["amount"] == "2.50"
    for name in ("judgments.csv", "judgments.jsonl", "votes.csv", "ledger.csv", "raters.csv"):
        response = study.call("GET", f"downloads/{name}")
        assert "Known to managers" not in response.text
        assert response.headers["Content-Disposition"] == f'attachment; filename="bad-name-{name}"'
