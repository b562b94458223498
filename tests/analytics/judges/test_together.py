"""A judge labels everything, and people a random sample and whatever it cannot settle."""

import re

import pytest

from juryroom import analyze
from studies.exchange.integrity import find_faults
from studies.models import Study
from tests.support import samples
from tests.support.judges import better, entry_of, judged_by, run


def orion_wins(case):
    return case % 4 != 0 and case % 5 != 0


def person(page):
    return samples.better_side(page) if orion_wins(int(re.search(r"\d+", page.prompt)[0])) else samples.worse_side(page)


def model(asked):
    """Unsure on a part of Lyra's wins, so that sending those to people would tilt any careless count."""
    if asked.case % 5 == 0:
        return "abstain" if asked.case % 10 else "first"
    return better(asked) if orion_wins(asked.case) else {"first": "second", "second": "first"}[better(asked)]


def test_doubts_go_to_people_without_tilting_any_estimate(team, endpoint, rows, tmp_path):
    study, endpoint.model = (
        team.open_study(cases=200, design={"sample": {"cases": 40}}, pay={"per_task": "1"}, breaks={"minutes": 0}),
        model,
    )
    rater = study.rater()
    rater.work(person)
    sample = study.results()["criteria"]["overall"]
    sampled = {one["case"] for one in study.judgments()}
    doubts = {f"q{case}" for case in range(5, 201, 5)} - sampled

    assert judged_by(study, endpoint)["combined"] is None
    assert study.call("GET", "judges/bot/cost/?scope=all")["pay_per_referral"] == "$1.05"
    assert run(study, scope="all", refer=10)["result"]["referred"] == 10
    assert run(study, scope="all")["result"]["referred"] == len(doubts)
    assert (len(endpoint.calls), study.progress()["slots"]) == (400, 40 + len(doubts))
    [before] = entry_of(study)["combined"]["estimates"]

    rater.work(person)
    assert {one["case"] for one in study.judgments() if "referred" in one["flags"]} == doubts
    results, entry = study.results()["criteria"]["overall"], entry_of(study)
    assert results | {"judges": []} == sample
    assert study.call("GET", "downloads/votes.csv").text.count("\n") == 41
    assert (len(study.ledger()), list(find_faults(Study.objects.get()))) == (40 + len(doubts), [])

    [after] = entry["combined"]["estimates"]
    truth = 0.6 if after["systems"][0] == "Orion" else 0.4
    assert after["combined"]["value"] == pytest.approx(truth, abs=0.01)
    assert (after["people"], entry["combined"]["referred_used"]) == (before["people"], len(doubts))
    widths = [one["high"] - one["low"] for one in (before["people"], before["combined"], after["combined"])]
    assert widths == sorted(widths, reverse=True)

    # A new version refers no more, and keeps the use of what the first one referred.
    study.call("PATCH", "judges/bot/", json={"prompt": "Be sure."})
    endpoint.model = lambda asked: "abstain" if asked.case % 7 == 0 else model(asked)
    assert run(study, scope="all")["result"]["referred"] == 0
    assert entry_of(study)["combined"]["referred_used"] == len(doubts)
    results = study.results()["criteria"]["overall"]
    (bundle := tmp_path / "bundle.zip").write_bytes(study.call("GET", "bundle/").content)
    assert analyze(bundle).results["criteria"]["overall"] == results


def test_spot_checks_raise_an_alert_when_the_two_drift_apart(team, endpoint):
    study = team.open_study(cases=70, breaks={"minutes": 0})
    judged_by(study, endpoint)
    rater = study.rater()
    for _ in range(45):
        rater.answer()
    assert study.alerts("judge_drift") == []
    rater.work(samples.worse_side)
    [alert] = study.alerts("judge_drift")
    assert "agreed 100% of the time in people's first 45 checks, and 0% in the 25 since" in alert["message"]
    assert alert["message"].startswith("On “Which response is better?”, ")
    assert "Look at the judges" in team.console().visit("/o/acme/inbox/").text


def test_a_judge_that_was_calibrated_earlier_and_fails_in_a_clone_raises_one_too(team, endpoint):
    first = team.open_study(cases=30)
    first.rater().work()
    assert judged_by(first, endpoint)["verdict"] == "calibrated"
    clone = type(first)(team, first.call("POST", "clone/", json={})["id"])
    clone.call("POST", "open/")
    clone.rater().work(person)
    run(clone)
    [alert] = clone.alerts("judge_drift")
    assert "was calibrated in “Orion against the rest”, and is not here" in alert["message"]
    assert alert["message"].startswith("On “Which response is better?”, ")


@pytest.mark.parametrize(
    ("answers", "use"),
    [("yes no no no", "rules"), ("no yes yes no", "judge"), ("no yes yes yes", "people"), ("no no no no", "people")],
)
def test_the_guide_recommends(team, answers, use):
    names = ("one_right_answer", "comparable", "calibrated", "high_risk")
    query = "&".join(map("=".join, zip(names, answers.split(), strict=True)))
    assert team.console().visit(f"/o/acme/guide/?{query}").html.select_one("[data-advice]")["data-advice"] == use
    assert team.call("GET", f"guide/?{query}")["use"] == use
    team.call("GET", "guide/?comparable=yes", expect=400)


def test_a_judge_is_added_and_run_in_the_console(team, endpoint):
    study = team.open_study()
    form = team.console().visit(f"{study.home}new-judge/")
    refused = form.send("main form", **endpoint.settings(votes="many", prompt="Be strict."))
    assert "valid integer" in refused.text and "Be strict." in refused.text
    page = refused.send("main form", votes="1")
    assert "8 calls to go, likely to cost $0.0" in page.text
    page.send("main form:has([name=cap])"), team.run_jobs()
    assert "8 of 8 were answered, for $0.0120" in page.visit(f"{study.home}judges/bot/").text
    assert "version 1" in page.visit(f"{study.home}judges/bot/edit/").send("main form", parallel="2").text
    assert study.call("GET", "judges/bot/")["has_key"]
