"""Choosing what each column of an upload holds, and what is said of repeated prompts and rows of totals."""

import pytest

from studies.exchange.uploads import intake

WIDE = "Frage,Bereich,Orion,Lyra\n" + "".join(
    f"Question {n}?,{area},A reply to {n} of merit 3,A reply to {n} of merit 1\n"
    for n, area in enumerate(("law", "law", "art", "art"))
)


def check(team, study, kind, content):
    return team.console().visit(study.home).send(f"#upload-{kind}", files={"file": ("file.csv", content)})


def store(page, *mapping):
    return page.send("#check-upload", store="", **{"map-0": mapping})


def slices_of(study):
    return study.call("GET")["protocol"]["design"]["slices"]


def test_one_click_stores_a_changed_mapping_and_its_slice_is_in_the_results(team):
    study = team.draft(design={"judgments_per_unit": 1})
    page = check(team, study, "outputs", WIDE)
    offered = {option["value"].partition("=")[0] for option in page.html.select("#map-0-1 option")}
    assert offered > {
        "case",
        "prompt",
        "system",
        "output",
        "context",
        "reference",
        "checklist",
        "slice",
        "note",
        "skip",
    }
    assert "4 cases added" in store(page, "prompt=Frage", "slice=Bereich").text
    assert slices_of(study) == ["Bereich"]
    study.call("POST", "open/"), study.rater().work()
    assert '"law"' in str(study.results()["criteria"]["overall"]["slices"]).replace("'", '"')


@pytest.mark.parametrize(
    ("mapping", "why"),
    [
        (["prompt=Frage", "prompt=Bereich"], "Map one column to prompt"),
        (["slice=Bereich"], "No column for prompt"),
        (["prompt=Frage", "slice=Gebiet"], "no column “Gebiet”"),
    ],
)
def test_a_bad_mapping_stores_nothing_and_says_why(team, mapping, why):
    study = team.draft()
    page = store(check(team, study, "outputs", WIDE), *mapping)
    assert why in page.html.select_one("[role=alert]").text
    assert (slices_of(study), study.call("GET", "checklist/")["cases"]) == ([], 0)
    assert "4 cases added" in store(page, "prompt=Frage", "note=Bereich").text
    assert (slices_of(study), study.call("GET", "checklist/")["systems"]) == ([], ["Lyra", "Orion"])


def test_to_choose_one_more_output_keeps_those_that_were_detected(team):
    study = team.draft()
    page = check(team, study, "outputs", "prompt,Orion,Lyra,target\nWhy?,So.,Thus.,Hence.")
    store(page, *page.fields("#check-upload")["map-0"][:3], "output=target")
    assert study.call("GET", "checklist/")["systems"] == ["Lyra", "Orion", "target"]


def test_a_large_file_waits_until_its_mapping_works(team, monkeypatch):
    monkeypatch.setattr(intake, "QUICK_BYTES", 0)
    study = team.draft()
    page = store(check(team, study, "outputs", WIDE), "slice=Bereich")
    assert "No column for prompt" in page.text
    store(page, "prompt=Frage", "slice=Bereich"), team.run_jobs()
    assert (slices_of(study), study.call("GET", "checklist/")["cases"]) == (["Bereich"], 4)


def test_a_slice_must_be_alike_in_a_case_and_can_come_in_a_later_file(team):
    study = team.draft()
    study.upload("outputs", "prompt,system,output\nWhy?,A,So.\nWhy?,B,Thus.")
    again = "prompt,system,output,reference,build\nWhy?,A,So.,law,1\nWhy?,B,Thus.,law,2"
    assert "“build” differs between the rows" in str(
        study.upload("outputs", again, 400, map=["slice=build", "skip=reference"])
    )
    study.upload("outputs", again, map=["slice=reference"])
    assert (slices_of(study), study.call("GET", "checklist/")["blockers"]) == (["reference"], [])


def test_a_column_of_ratings_becomes_a_slice_of_a_draft_only(team):
    votes = "case,rater,left,right,winner,Area\nc1,r,A,B,left,law\nc2,r,A,B,right,art"
    study = team.draft()
    home = store(check(team, study, "ratings", votes), "slice=Area")
    assert [row["slices"] for row in study.every("ratings/")] == [{"Area": "law"}, {"Area": "art"}]
    more = votes.replace("Area", "Field").replace("c1", "c3").replace("c2", "c4")
    store(home.send("#upload-ratings", files={"file": ("more.csv", more)}), "slice area=Field")
    assert study.every("ratings/")[-1]["slices"] == {"Area": "art"}
    assert "amendment" in str(team.open_study().upload("ratings", votes, 409, map=["slice=Area"]))


def test_a_repeated_prompt_is_named_as_that(team):
    study = team.draft()
    [problem] = study.upload("outputs", "prompt,A,B\nWhy?,So.,Thus.\nWhy?,Hm.,Well.", 400)["errors"]
    assert (problem["line"], "The prompt “Why?” is repeated" in problem["message"]) == (3, True)
    notes = study.upload("outputs", "prompt,A,B\nWhy?,So.,Thus.\nWhy?,So.,Thus.")["notes"]
    assert notes == ["The file repeats 1 prompt with the same outputs, such as “Why?”. Each is stored once."]
    assert study.upload("outputs", "prompt,A,B\nWhy?,So.,Thus.")["notes"] == []
    assert "“Why?” was uploaded before" in str(study.upload("outputs", "prompt,A,B\nWhy?,Hm.,Thus.", 400))
    [note] = study.upload("outputs", "case,prompt,A,B\nq2,Why?,Hm.,Well.")["notes"]
    assert "repeats 1 prompt under different case ids" in note


@pytest.mark.parametrize(
    ("last_rows", "said"),
    [
        ("Total,,,,2", ["The row “Total” seems to sum up the others. Remove it."]),
        (",合计,,,2\nAverage,,,,1.5", ["The row “合计” seems", "The row “Average” seems"]),
        (",,,,2", ["This row has only numbers"]),
        ("```", ["closes a Markdown code block"]),
        ("c3,,A,B,left", ["The rater is empty."]),
    ],
)
def test_a_row_of_totals_under_ratings_is_named_as_that(team, last_rows, said):
    votes = f"case,rater,left,right,winner\nc1,r,A,B,left\nc2,r,A,B,right\n{last_rows}"
    problems = team.draft().upload("ratings", votes, 400)["errors"]
    assert problems[0]["line"] == 4
    assert all(words in problem["message"] for words, problem in zip(said, problems, strict=True))


def test_to_choose_another_prompt_makes_no_system_of_the_first(team):
    study = team.draft()
    page = check(team, study, "outputs", "prompt,Orion,Lyra,topic\nWhy?,So.,Thus.,Law\nHow?,Hm.,Well.,Art")
    store(page, *page.fields("#check-upload")["map-0"][:3], "prompt=topic")
    assert study.call("GET", "checklist/")["systems"] == ["Lyra", "Orion"]
