import datetime

import pytest

from studies.exchange.uploads import intake
from tests.support import samples

VOTES = "case,rater,left,right,winner\nq1,r1,Orion,Lyra,left\nq2,r1,Lyra,Orion,tie\n"


def test_added_twice(team):
    study, file = team.draft(), samples.as_csv(samples.outputs(2))
    page = team.console().visit(study.home).upload("outputs", "outputs.csv", file)
    assert "2 cases added, 0 already present." in page.text
    again = study.upload("outputs", file)
    assert (again["added"], again["already_present"], study.call("GET", "checklist/")["cases"]) == (0, 2, 2)


@pytest.mark.parametrize(("kind", "file"), [("gold", samples.gold(exam=2)), ("ratings", VOTES)])
def test_gold_and_votes_are_not_added_twice_either(team, kind, file):
    study = team.draft()
    counts = [(stored["added"], stored["already_present"]) for stored in (study.upload(kind, file) for _ in "12")]
    assert counts == [(2, 0), (0, 2)]


def test_a_file_is_stored_whole_or_not_at_all(team):
    study, rows = team.draft(), samples.outputs(300)
    rows += [rows[0] | {"output": "Another."}, rows[2] | {"system": "Vega", "prompt": "Another?"}]
    errors = study.upload("outputs", rows, expect=400)["errors"]
    assert {error["line"]: error["message"].split(".")[0] for error in errors} == {
        602: "The prompt “Question 1?” is repeated, with another output from the same system",
        603: "Case “q2” already has another prompt",
    }
    checklist = study.call("GET", "checklist/")
    assert (checklist["cases"], checklist["systems"]) == (0, [])


def test_files_for_each_system_join_on_the_case(team):
    study = team.draft()
    for system in samples.QUALITY:
        study.upload("outputs", samples.outputs(2, [system]))
    assert study.call("GET", "checklist/")["plan"]["units"] == 6


def test_gold_that_contradicts_its_mirror_image_is_refused(team):
    [item] = samples.gold(exam=1)
    mirrored = item | {"first": item["second"], "second": item["first"]}
    assert team.draft().upload("gold", [item, mirrored], expect=400)["errors"][0]["line"] == 3


def test_a_grown_votes_file_adds_only_what_is_new(team):
    study = team.draft()
    study.upload("ratings", VOTES)
    assert study.upload("ratings", VOTES + "q3,r1,Orion,Lyra,right\n")["added"] == 1


def test_a_vote_that_contradicts_an_earlier_upload_is_refused(team):
    study = team.draft()
    study.upload("ratings", VOTES)
    assert (
        "An earlier upload has “r1” answering tie"
        in study.upload("ratings", VOTES.replace("tie", "left"), expect=400)["detail"]
    )


def test_a_file_past_the_limit_is_refused_by_name(team, monkeypatch):
    monkeypatch.setattr(intake, "MAX_FILE_BYTES", 2**20)
    assert "at most 1 MB" in team.draft().upload("outputs", b"x" * (2**20 + 1), expect=413)["detail"]


def test_removing_a_file_empties_the_draft(team):
    study = team.draft()
    study.upload("outputs", samples.outputs(2))
    study.call("DELETE", "outputs/", expect=204)
    assert study.upload("outputs", samples.outputs(1, ["Vega"]))["systems"] == ["Vega"]


def test_wrong_votes_can_be_replaced_after_opening(team):
    study = team.open_study()
    study.upload("ratings", VOTES)
    study.call("DELETE", "ratings/", expect=204)
    assert study.upload("ratings", VOTES.replace("tie", "left"))["added"] == 2


@pytest.mark.parametrize(
    "saved",
    [samples.as_parquet, lambda rows: samples.as_xlsx(Sheet=[list(rows[0]), *(list(row.values()) for row in rows)])],
)
def test_uploads_take_the_formats_that_analyze_takes(team, saved):
    rows = [row | {"written": datetime.date(2026, 1, 2)} for row in samples.outputs(2)]
    assert team.draft().upload("outputs", saved(rows))["outputs_added"] == 4


def test_a_guessed_encoding_is_stated(team):
    file = "prompt,Orion,Lyra\nКакая завтра будет погода?,Будет солнечно.,Будет дождь.".encode("cp1251")
    page = team.console().visit(team.draft().home).upload("outputs", "outputs.csv", file)
    assert "was read as windows-1251" in page.text


def test_a_pairwise_criterion_takes_no_labels(team):
    assert "“overall” takes votes" in team.draft().upload("ratings", "case,rater,label\n1,r,4", expect=400)["detail"]


def test_columns_of_votes_that_were_not_read_are_named(team):
    assert team.draft().upload("ratings", VOTES.replace("rater", "Bewerter"))["unread"] == ["Bewerter"]
