"""Pilots, the freeze, amendments, pausing and cloning."""

import pytest

from studies.lifecycle import cloning
from studies.tasks import copy_large_study
from tests.support import samples
from tests.support.pages import Rater
from tests.support.team import Study


def amend(study, expect=201, reason="We learnt better.", set_aside=False, **protocol):
    body = {"protocol": protocol, "reason": reason, "set_aside": set_aside}
    return study.call("POST", "amendments/", json=body, expect=expect)


def test_a_pilot_shows_confusion_and_stays_out_of_the_results(team):
    study = team.draft(design={"judgments_per_unit": 2}, instructions="Be fair.")
    study.upload("outputs", samples.outputs(9))
    pilot = Study(team, study.call("POST", "pilots/", json={"cases": 2}, expect=201)["id"])
    sure, unsure = (Rater(team.new_session(), url) for url in pilot.links(2))
    assert sure.look().send().status == 400
    for rater, reading in ((sure, "More merit."), (unsure, "The shorter one?")):
        rater.look().send(**{"overall.reading": reading}, follow=False)
    sure.work()
    unsure.answer()
    unsure.answer("tie", **{"overall.unclear": "on", "overall.rationale": "What is fair?"})

    findings = pilot.call("GET", "findings/")
    [found], [unit] = findings["criteria"], findings["units"]
    assert found["readings"] == ["More merit.", "The shorter one?"]
    assert [found[name] for name in ("judgments", "unclear", "units", "split")] == [4, 1, 2, 1]
    assert [said["rationale"] for said in unit["criteria"][0]["answers"]] == ["", "What is fair?"]
    assert "Orion" not in str(findings)
    console = team.console()
    assert "What is fair?" in console.visit(f"{pilot.home}review/").text
    assert "pilot" in pilot.caveats()

    study.call("PATCH", json={"instructions": "Prefer more merit."})
    first, second = study.every("rubrics/")
    assert (first["diff"], second["diff"][:2]) == ([], ["-instructions: Be fair.", "+instructions: Prefer more merit."])
    assert "+instructions: Prefer more merit." in console.visit(f"{study.home}protocol/").text
    study.call("POST", "open/")
    assert pilot.call("GET")["state"] == "closed"
    assert (study.judgments(), study.results()["criteria"]["overall"]["counts"]["judgments"]) == ([], 0)
    study.call("POST", "pilots/", expect=409)


def test_a_pilot_outlives_its_draft(team):
    study = team.draft()
    study.upload("outputs", samples.outputs(2))
    pilot = study.call("POST", "pilots/")
    study.call("DELETE", expect=204)
    assert [(one["id"], one["pilot_of"], one["state"]) for one in team.every("studies/")] == [
        (pilot["id"], None, "closed")
    ]


def test_the_preregistration_never_changes_and_an_amendment_stands_in_the_report(team):
    study = team.open_study(claim="Orion wins.")
    frozen, registered = study.call("GET")["protocol_hash"], study.call("GET", "downloads/preregistration.txt").text
    assert all(text in registered for text in (frozen, study.call("GET")["opened_at"][:10], "claim: Orion wins."))
    rater = study.rater()
    rater.answer()
    amend(study, expect=400, reason=" ", claim="Lyra wins.")
    amendment = amend(study, claim="Lyra wins.")
    rater.answer()
    assert amendment["changes"] == [{"key": "claim", "before": "Orion wins.", "after": "Lyra wins."}]
    assert [judgment["protocol_hash"] for judgment in study.judgments()] == [frozen, amendment["protocol_hash"]]
    assert study.call("GET", "downloads/preregistration.txt").text == registered
    assert "amended" in study.caveats()
    report = study.call("GET", "report/").text
    assert all(text in report for text in ("We learnt better.", "after 1 judgment", frozen))


@pytest.mark.parametrize(
    "change",
    [
        {"design": {"pairs": {"random": 1}}},
        {"design": {"slices": ["absent"]}},
        {"exam": {"pass_mark": 0.5}},
        {"criteria": [{"key": "other"}]},
        {"analysis": {"sealed": True}},
        {"pay": {"per_task": "0.50"}},
        {"pay": None},
    ],
)
def test_what_the_work_rests_on_cannot_be_amended(team, change):
    study = team.open_study(pay={"per_task": "1"})
    before = study.call("GET")
    amend(study, expect=409, **change)
    assert (study.call("GET"), study.every("amendments/")) == (before, [])


def test_a_budget_can_be_raised(team):
    study = team.open_study(pay={"per_task": "1", "budget": "1"})
    rater = study.rater()
    assert len(rater.work()) == 2
    amend(study, pay={"budget": "9", "per_task": "2"})
    rater.work()
    assert [entry["amount"] for entry in study.ledger()] == ["1.00", "2.00", "2.00", "2.00"]


def test_labels_under_two_wordings_are_never_pooled(team):
    study = team.open_study(criteria=[{"key": "overall"}, {"key": "tone"}])
    rater = study.rater()
    old_page = rater.look()
    amend(study, criteria=[{"key": "overall", "question": "Which is right?"}, {"key": "tone"}])
    told = old_page.send(overall="tie", tone="tie")
    assert "The instructions have changed" in told.text
    pages = rater.work(lambda page: dict.fromkeys(("overall", "tone"), samples.better_side(page)))
    assert "have changed" not in pages[1].text
    overall, tone = study.results()["criteria"].values()
    assert (overall["counts"]["judgments"], overall["counts"]["tie"], tone["counts"]["judgments"]) == (3, 0, 4)
    assert [earlier["counts"]["tie"] for earlier in overall["earlier_revisions"]] == [1]
    assert study.results()["as_preregistered"]["criteria"]["overall"]["counts"]["judgments"] == 1
    assert "No task is left" in amend(study, expect=409, instructions="Too late.")["detail"]


def test_a_rewording_that_sets_judgments_aside_is_confirmed_and_can_be_undone(team):
    study = team.open_study(instructions="Be fiar.")
    rater = study.rater()
    for _ in range(3):
        rater.answer()
    assert "takes 3 judgments out" in amend(study, expect=409, instructions="Be fair.")["detail"]
    amend(study, set_aside=True, instructions="Be fair.")
    rater.work()
    study.call("POST", "close/")
    amend(study, set_aside=True, instructions="Be fiar.")
    assert study.results()["criteria"]["overall"]["counts"]["judgments"] == 3


def test_an_amended_analysis_leaves_the_preregistered_result_on_top(team):
    analysis = {"candidate": "Lyra", "baseline": "Orion", "guardrails": [{"criterion": "overall", "margin": 0.02}]}
    study = team.open_study(cases=6, claim="Lyra wins.", analysis=analysis | {"generalize_to": ["cases"]})
    study.rater().work(lambda page: "tie")
    study.call("POST", "close/")
    assert study.results()["as_preregistered"] is None
    amend(
        study, claim="No worse.", analysis={"confidence": 0.8, "guardrails": [{"criterion": "overall", "margin": 0.5}]}
    )
    found = study.results()
    assert [one["guardrails"][0]["status"] for one in (found["as_preregistered"], found)] == ["undecided", "met"]
    text = team.console().visit(f"{study.home}report/").text
    order = [
        text.index(said) for said in ("As first declared, at 95%", "Lyra wins.", "As amended, at 80%", "No worse.")
    ]
    assert order == sorted(order)


def test_a_pause_stops_new_tasks_and_counts_those_on_their_way(team):
    study = team.open_study()
    rater, [link] = study.rater(), study.links(1)
    page = rater.look()
    assert study.call("POST", "pause/")["state"] == "paused"
    assert page.send(overall="tie").step == Rater(team.new_session(), link).look().step == "wait"
    assert (study.progress()["filled"], study.judgments()[0]["flags"]) == (1, [])
    study.call("POST", "resume/")
    assert rater.look().step == "task"
    study.call("POST", "close/")
    study.call("POST", "resume/", expect=409)


@pytest.mark.parametrize("quick", [10_000, 0], ids=["at once", "by a job"])
def test_a_clone_keeps_protocol_cases_and_gold_and_takes_the_next_model(team, monkeypatch, quick):
    monkeypatch.setattr(cloning, "QUICK_OUTPUTS", quick)
    study = team.open_study(gold=samples.gold(exam=2), exam={"items": 2})
    study.rater().work()

    def cloned(**body):
        answer = study.call("POST", "clone/", json=body, expect=201 if quick else 202)
        if not quick:
            copy_large_study(team.id, answer["job"].split("/")[-2])
        return Study(team, answer["id"])

    same, next_one = cloned(title=study.call("GET")["title"]), cloned(systems=["Orion"])
    assert same.call("POST", "open/")["protocol_hash"] == study.call("GET")["protocol_hash"]
    assert next_one.upload("outputs", samples.outputs(4, ["Vega"]))["systems"] == ["Orion", "Vega"]
    assert (next_one.call("GET", "checklist/")["plan"]["units"], next_one.judgments()) == (4, [])
