"""Archiving takes a study off the console's list, and changes nothing else."""


def ids(team, query=""):
    return [study["id"] for study in team.every(f"studies/{query}")]


def test_the_api_lists_archived_studies_unless_asked_not_to(team):
    archived, other = team.draft(), team.draft()
    assert archived.call("POST", "archive/")["archived_at"]
    assert ids(team) == [archived.id, other.id]
    assert ids(team, "?archived=true") == [archived.id]
    assert ids(team, "?archived=false") == [other.id]
    assert archived.call("POST", "unarchive/")["archived_at"] is None


def test_an_open_study_keeps_all_from_being_archived(team):
    draft, running = team.draft(), team.open_study(2)
    assert "Pause or close it" in running.call("POST", "archive/", expect=409)["detail"]
    team.call("POST", "studies/archive/", json={"studies": [draft.id, running.id]}, expect=409)
    assert ids(team, "?archived=true") == []


def test_resuming_brings_a_study_back(team):
    study = team.open_study(2)
    study.call("POST", "pause/")
    study.call("POST", "archive/")
    assert study.call("POST", "resume/")["archived_at"] is None


def test_it_is_logged_once_and_leaves_the_results_current(team):
    study = team.open_study(2)
    study.call("POST", "close/")
    study.results()
    page = team.console().visit(study.home).send("#archive-study")
    assert "Archived" in page.html.h1.text
    study.call("POST", "archive/")
    assert study.call("GET", "results/")["current"]
    assert "Archived" not in page.send("#archive-study").html.h1.text
    actions = [entry["action"] for entry in team.every("audit/")]
    assert (actions.count("study.archive"), actions.count("study.unarchive")) == (1, 1)
