"""What a verdict rests on, and what voids it."""

import json
import re

import pytest

from juryroom import analyze
from studies.judges.tuning import is_for_tuning
from tests.support import samples
from tests.support.judges import better, entry_of, judged_by, reply, run
from tests.support.studies import SCALE

CASES = 45
TUNING = {f"q{case}" for case in range(1, CASES + 1) if is_for_tuning(f"Question {case}?")}


def rated(team, **protocol):
    study = team.open_study(cases=CASES, **protocol)
    study.rater().work()
    return study


def worse(asked):
    return "second" if better(asked) == "first" else "first"


def test_a_change_of_model_prompt_or_rubric_voids_the_verdict(team, endpoint):
    study = rated(team, design={"judgments_per_unit": 2})
    assert judged_by(study, endpoint)["verdict"] == "calibrated"
    assert study.call("PATCH", "judges/bot/", json={"input_price": 3, "parallel": 8})["version"] == 1
    assert entry_of(study)["verdict"] == "calibrated"

    for version, change in enumerate([{"model": "another"}, {"prompt": "Be strict."}], start=2):
        assert study.call("PATCH", "judges/bot/", json=change)["version"] == version
        entry = entry_of(study)
        assert (entry["verdict"], entry["kappa"]["value"], "was changed" in entry["voided"]) == (
            "undecided",
            None,
            True,
        )
        run(study)
        assert entry_of(study)["verdict"] == "calibrated"

    body = {"protocol": {"instructions": "Prefer brevity."}, "reason": "Clearer.", "set_aside": True}
    study.call("POST", "amendments/", json=body)
    assert "rubric was reworded" in entry_of(study)["voided"]
    assert len(study.every("judges/bot/labels/")) == 3 * 2 * CASES


def test_another_model_behind_the_same_name_voids_it_too(team, endpoint):
    study, endpoint.model = (
        rated(team),
        lambda asked: reply(better(asked), model=f"snapshot-{len(endpoint.calls) > 50:d}"),
    )
    entry = judged_by(study, endpoint)
    assert (entry["verdict"], "snapshot-0 and snapshot-1" in entry["voided"]) == ("undecided", True)
    study.call("POST", "judges/bot/afresh/"), run(study)
    assert entry_of(study)["verdict"] == "calibrated"


def test_labels_that_tuned_a_judge_cannot_certify_it(team, endpoint):
    study, endpoint.model = rated(team), worse
    assert judged_by(study, endpoint)["disagreements"] is None
    study.call("GET", "disagreements/", expect=409)
    study.call("POST", "disagreements/open/", json={"judge": "bot"})
    assert entry_of(study)["kappa"]["n"] == CASES
    assert {one["case"] for one in study.every("disagreements/")} == TUNING
    assert "to tune the judge “bot”" in study.caveats()["labels_used"]
    pairs = study.call("POST", "uses/", json={"purpose": "judge_tuning", "artifact": "bot"}).text
    assert {json.loads(line)["case"] for line in pairs.splitlines()} == TUNING

    # It has learnt the cases that were read, and nothing else.
    endpoint.model = lambda asked: better(asked) if f"q{asked.case}" in TUNING else worse(asked)
    study.call("PATCH", "judges/bot/", json={"prompt": "Some examples."}), run(study)
    entry = entry_of(study)
    assert (entry["tuned_on"], entry["kappa"]["n"], entry["raw"]["value"]) == ("tuning_cases", CASES - len(TUNING), 0)

    endpoint.model = better
    spent = judged_by(study, endpoint, name="spent", tuned_on="all")
    assert (spent["kappa"]["value"], spent["verdict"]) == (1, "undecided")
    study.call("PATCH", "judges/spent/", json={"tuned_on": "none"}, expect=409)
    assert judged_by(study, endpoint, name="its-twin")["verdict"] == "undecided"


def test_a_sample_that_is_heavy_on_small_strata_does_not_flatter_it(team, endpoint):
    study = team.draft(design={"judgments_per_unit": 1, "sample": {"cases": 48, "by": "topic", "allocation": "equal"}})
    study.upload("outputs", [row | {"topic": min((int(row["case"][1:]) - 1) // 6, 7)} for row in samples.outputs(200)])
    study.call("POST", "open/")
    study.rater().work()
    endpoint.model = lambda asked: better(asked) if asked.case <= 42 else "first"
    entry = judged_by(study, endpoint)
    assert (entry["kappa"]["value"], entry["verdict"] != "calibrated") == (pytest.approx(42 / 200), True)


def test_disagreements_are_read_and_tagged_in_the_console(team, endpoint):
    study, endpoint.model = rated(team), worse
    judged_by(study, endpoint)
    page = team.console().visit(f"{study.home}disagreements/?judge=bot")
    assert "merit" not in page.text
    page.session.headers["Referer"] = page.response.url
    page.send("main form"), study.results()
    page = page.visit(f"{study.home}disagreements/?judge=bot")
    assert "People gave 1 for Orion. bot chose Lyra." in page.text and "By merit." in page.text
    assert "People got it wrong: 1" in page.send("main form", cause="people_error", note="See the policy.").text
    assert [one["note"] for one in study.every("disagreements/") if one["cause"]] == ["See the policy."]
    study.call("POST", "disagreements/0123/tag/", json={"cause": "swayed"}, expect=404)


def test_variants_leave_one_thing_out_and_are_compared(team, endpoint):
    anchored = {"key": "overall", "anchors": [{"example": "A rude one", "label": "worse"}]}
    study = rated(team, criteria=[anchored], instructions="Prefer merit.")
    endpoint.model = lambda asked: better(asked) if "A rude one" in asked.system or asked.case % 3 else worse(asked)
    judged_by(study, endpoint)
    study.call("POST", "judges/bot/variants/", json={"variant": "no_voting"}, expect=409)
    for variant in ("no_anchors", "short_rubric"):
        run(study, study.call("POST", "judges/bot/variants/", json={"variant": variant})["name"])
    assert "Prefer merit." not in endpoint.asked[-1].system
    changes = {
        one["judges"][1]: one["kappa_change"] for one in study.results()["criteria"]["overall"]["between_judges"][:2]
    }
    assert (changes["bot-no-anchors"]["high"] < 0, changes["bot-short-rubric"]["value"]) == (True, 0)


def test_a_slice_on_which_it_fails_is_named(team, endpoint):
    study = team.draft(
        design={"judgments_per_unit": 1, "slices": ["topic"]}, calibration={"min_kappa": 0.4}, breaks={"minutes": 0}
    )
    study.upload(
        "outputs", [row | {"topic": "law" if int(row["case"][1:]) <= 10 else "chat"} for row in samples.outputs(70)]
    )
    study.call("POST", "open/")
    study.rater().work()
    endpoint.model = lambda asked: worse(asked) if asked.case <= 10 else better(asked)
    entry = judged_by(study, endpoint)
    assert {row["value"]: row["verdict"] for row in entry["slices"]} == {"chat": "calibrated", "law": "not_calibrated"}
    assert "not where topic is law" in study.caveats()["judge_slice"]


def test_imported_labels_and_scores_are_held_against_live_judgments_and_stay_out_of_them(team, tmp_path):
    study = team.open_study(cases=10, criteria=[SCALE])
    study.rater().work(lambda page: samples.qualities(page)[0])
    rows = [
        {"case": row["case"], "system": row["system"], "rater": rater, "kind": kind, "label": label}
        for row in samples.outputs(10)
        for merit in [int(re.search(r"merit (\d)", row["output"])[1])]
        for rater, kind, label in (
            ("My GPT", "judge", merit),
            ("My GPT", "judge", "error"),
            ("bertscore", "metric", merit / 7),
        )
    ]
    study.upload("ratings", rows)
    results = study.results()
    gpt, metric = results["criteria"]["overall"]["judges"]
    assert (results["sources"], results["criteria"]["overall"]["counts"]["judgments"]) == (["live"], 20)
    assert (gpt["judge"], gpt["kappa"]["value"], gpt["counts"]["failures"]) == ("My GPT", 1, 20)
    assert (metric["kind"], metric["spearman"]["value"]) == ("metric", 1)
    (bundle := tmp_path / "bundle.zip").write_bytes(study.call("GET", "bundle/").content)
    assert analyze(bundle).results["criteria"] == results["criteria"]
