"""Blinded tasks go out, a simulated annotator answers by what they show, and the export comes back."""

import io
import json
import zipfile
from collections import Counter
from xml.etree import ElementTree

import pytest

from juryroom.analysis import analyze
from juryroom.core.errors import Refusal
from tests.studies.formats.test_other_tools import ratings_of
from tests.support import samples

SYSTEMS = ("Orion", "Lyra", "Vega")
WORDS = dict(zip(SYSTEMS, ("excellent", "middling", "dreadful"), strict=True))


def exported(team, systems, *criteria):
    study = team.draft(criteria=list(criteria), instructions="Mind the $price <b>.")
    rows = [{"prompt": f"Q{n}", "system": name, "output": f"{WORDS[name]} {n}"} for n in range(6) for name in systems]
    study.upload("outputs", samples.as_csv(rows))
    archive = zipfile.ZipFile(
        io.BytesIO(team.console().visit(f"{study.home}downloads/label-studio.zip").response.content)
    )
    assert not any(name.encode() in archive.read(part) for name in SYSTEMS for part in archive.namelist())
    return study, json.loads(archive.read("tasks.json")), ElementTree.fromstring(archive.read("config.xml"))


def answered(tasks, answer):
    def annotation(task):
        results = [{"from_name": name, "value": value} for name, value in answer(task["data"]).items()]
        return {"completed_by": 1, "result": results, "lead_time": 9}

    return json.dumps([task | {"id": number, "annotations": [annotation(task)]} for number, task in enumerate(tasks)])


def test_votes_and_scores_come_back_under_their_true_systems(team, tmp_path):
    scale = {"key": "good", "form": "scale", "question": "How good?", "levels": list("abcde")}
    study, tasks, config = exported(team, SYSTEMS[:2], {"key": "overall"}, scale)
    assert [one.get("name") for one in config.iter("Choices")] == ["overall", "good__first", "good__second"]
    assert config.find("Header").get("value") == "Mind the ＄price <b>."
    assert Counter(task["data"]["first"].split()[0] for task in tasks) == {"excellent": 3, "middling": 3}

    def answer(shown):
        scores = {
            f"good__{side}": {"choices": ["5" if "excellent" in shown[side] else "2"]} for side in ("first", "second")
        }
        return scores | {"overall": {"choices": ["first" if "excellent" in shown["first"] else "second"]}}

    export = answered(tasks, answer)
    assert study.upload("ratings", export)["added"] == 18
    assert ratings_of(study, "system", "label") == {("", ""): 6, ("Orion", "5"): 6, ("Lyra", "2"): 6}
    assert {("Orion", "left"), ("Lyra", "right"), ("", "")} == set(ratings_of(study, "left", "winner"))

    assert "did not export these tasks" in team.draft().upload("ratings", export, expect=400)["detail"]
    (file := tmp_path / "export.json").write_text(export)
    with pytest.raises(Refusal, match="blinded"):
        analyze(file)


def test_anchors_are_shown_and_an_annotators_first_score_for_an_output_counts(team):
    scale = {"key": "warm", "form": "scale", "question": "How warm?", "levels": ["Rude", "Warm"]}
    study, tasks, config = exported(team, SYSTEMS, {"key": "overall"}, scale)
    assert "1: Rude" in [one.get("value") for one in config.iter("Choice")]
    scores = {"warm__first": {"choices": ["1"]}, "warm__second": {"choices": ["2"]}}
    stored = study.upload("ratings", answered(tasks, lambda shown: scores))
    assert (stored["added"], stored["already_present"], "labelled before (18)" in stored["notes"][0]) == (18, 0, True)


def test_a_ranking_comes_back_as_votes(team):
    study, tasks, config = exported(team, SYSTEMS, {"key": "overall", "form": "ranking", "outputs": 3})
    assert config.find("Ranker").get("toName") == config.find("List").get("name")

    def answer(shown):
        merit = [list(WORDS.values()).index(shown[side].split()[0]) for side in ("first", "second", "third")]
        best_first = [shown["order"][merit.index(rank)]["id"] for rank in range(3)]
        return {"overall": {"ranker": {"_": [], config.find("Ranker/Bucket").get("name"): best_first}}}

    assert study.upload("ratings", answered(tasks, answer))["added"] == 18
    assert [entry["system"] for entry in study.results()["criteria"]["overall"]["ranking"]] == list(SYSTEMS)


@pytest.mark.parametrize("has_bucket", [True, False])
def test_a_ranking_that_nobody_touched_is_no_answer(team, has_bucket):
    scale = {"key": "warm", "form": "scale", "question": "How warm?", "levels": ["Rude", "Warm"]}
    study, tasks, config = exported(team, SYSTEMS, {"key": "overall", "form": "ranking", "outputs": 3}, scale)
    bucket = config.find("Ranker/Bucket")
    assert bucket.get("default") is None

    def answer(shown):
        """As Label Studio saves it. A project that was set up with no bucket may still be running."""
        as_shown = [item["id"] for item in shown["order"]]
        saved = {"_": as_shown, bucket.get("name"): []} if has_bucket else {"overall": as_shown}
        return {"overall": {"ranker": saved}, "warm__first": {"choices": ["2"]}}

    stored = study.upload("ratings", answered(tasks, answer))
    assert ratings_of(study, "criterion") == {("warm",): 6}
    assert "rankings that nobody moved or finished (6)" in stored["notes"][0]


def test_a_checklist_comes_back_item_by_item(team):
    study, tasks, config = exported(team, SYSTEMS[:2], {"key": "met", "form": "checklist", "items": ["Apt", "Brief"]})
    names = [one.get("name") for one in config.iter("Choices")]
    study.upload("ratings", answered(tasks, lambda shown: {name: {"choices": ["yes"]} for name in names}))
    assert ratings_of(study, "item", "label") == {("1", "yes"): 12, ("2", "yes"): 12}
