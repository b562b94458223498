"""Long work, done by a real worker."""

from tests.support import samples
from tests.support.team import eventually

LARGE = [row | {"output": row["output"] + " And so on." * 200} for row in samples.outputs(300)]


def finished(team, started):
    return eventually(lambda: (job := team.call("GET", started["job"]))["state"] in ("done", "failed") and job)


def test_a_large_upload_becomes_a_job(served_team):
    study = served_team.draft()
    job = finished(served_team, study.upload("outputs", LARGE, expect=202))
    assert (job["state"], job["progress"], job["errors"], job["result"]["added"]) == ("done", 1, [], 300)
    assert study.call("GET", "checklist/")["cases"] == 300
    assert "300 cases added" in served_team.console().visit(study.home).text


def test_a_large_upload_with_a_bad_last_row_stores_nothing(served_team):
    study = served_team.draft()
    job = finished(served_team, study.upload("outputs", [*LARGE, LARGE[0] | {"output": "Another."}], expect=202))
    assert (job["state"], [error["line"] for error in job["errors"]]) == ("failed", [602])
    assert study.call("GET", "checklist/")["cases"] == 0
    assert "Line 602" in served_team.console().visit(study.home).text


def test_a_large_study_is_opened_by_a_job(served_team):
    study = served_team.draft(design={"judgments_per_unit": 1000})
    study.upload("outputs", samples.outputs(51))
    job = finished(served_team, study.call("POST", "open/", expect=202))
    assert job["result"] == {"protocol_hash": study.call("GET")["protocol_hash"]}
    assert study.progress()["slots"] == 51_000
    assert study.rater().look().step == "task"


def test_results_follow_each_new_judgment(served_team):
    study = served_team.open_study(cases=2)
    rater = study.rater()
    for count in (1, 2):
        rater.answer()
        assert study.results()["criteria"]["overall"]["counts"]["judgments"] == count
