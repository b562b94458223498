"""What may decide a live study: how many raters, whose answers, and when."""

import pytest

from juryroom import analyze
from tests.support import samples
from tests.support.crowd import GATED, NO_BREAKS, case_of, rate_to_the_end
from tests.support.ratings import votes
from tests.support.studies import settle


def gate_of(study):
    study.results()
    return study.call("GET", "gate/")


@pytest.mark.parametrize(("generalize_to", "status"), [(["cases", "raters"], "undecided"), (["cases"], "pass")])
def test_one_rater_passes_the_gate_only_as_a_declared_panel(team, generalize_to, status):
    study = team.open_study(20, analysis=GATED | {"generalize_to": generalize_to})
    rater = study.rater()
    rater.work()
    gate, results = gate_of(study), study.results()
    assert (gate["status"], gate["final"]) == (status, True)
    assert f"In the view of one rater, {rater.name}: Orion beats Lyra." in results["criteria"]["overall"]["verdict"]
    if status == "undecided":
        assert f"Orion to Lyra, by 20 votes to 0, but one rater, {rater.name}, gave all" in gate["reason"]
        assert (results["primary"]["status"], gate["lead"]["low"]) == ("undecided", None)


def test_the_gate_says_what_two_raters_prefer_and_its_interval_agrees(team):
    study = team.open_study(12, per_unit=2, analysis=GATED)
    rate_to_the_end(study, raters=2)
    gate = gate_of(study)
    assert (gate["status"], gate["lead"]["value"], gate["lead"]["low"] < 0) == ("undecided", 1, True)
    assert "These 2 raters prefer Orion to Lyra, by 24 votes to 0. More raters are needed" in gate["reason"]


def adjudicate_all(study, choose):
    while disputes := study.call("GET", "disputes/")["results"]:
        for dispute in disputes:
            is_first = ("merit 3" in dispute["outputs"][0]) == (choose == "Orion")
            settle(study, dispute, labels={"overall": "first" if is_first else "second"})


def test_one_adjudicator_cannot_turn_an_even_split_into_a_pass(team):
    study = team.open_study(12, per_unit=6, analysis=GATED, rules={"adjudicate": "any_disagreement"})
    for number, rater in enumerate(study.raters(6)):
        rater.work(lambda page, n=number: (samples.better_side, samples.worse_side)[(case_of(page) + n) % 2](page))
    adjudicate_all(study, "Orion")
    gate, overall = gate_of(study), study.results()["criteria"]["overall"]
    assert (gate["status"], gate["final"], gate["lead"]["value"]) == ("undecided", True, 0)
    assert "cannot be told apart" in overall["verdict"]
    report = team.console().visit(f"{study.home}report/")
    assert report.html.select_one("[data-adjudicated]").text.endswith("Orion beats Lyra.")
    assert "We analysed 72 pairwise judgments, given by 6 simulated raters" in report.text


@pytest.mark.parametrize(("ruled_for", "status"), [("Orion", "pass"), ("Lyra", "undecided")])
def test_the_gate_passes_only_if_the_adjudicator_does_not_overturn_the_raters(team, ruled_for, status):
    study = team.open_study(12, per_unit=6, analysis=GATED, rules={"adjudicate": "any_disagreement"})
    for number, rater in enumerate(study.raters(6)):
        rater.work(lambda page, n=number: (samples.worse_side if case_of(page) % 8 == n else samples.better_side)(page))
    adjudicate_all(study, ruled_for)
    gate = gate_of(study)
    assert (gate["status"], study.results()["primary"]["status"]) == (status, "ahead")
    assert ("lead to different answers" in gate["reason"]) == (status == "undecided")


def test_a_running_study_needs_more_evidence_and_a_finished_one_keeps_the_plain_test(team):
    def three_in_four(page):
        return (samples.worse_side if case_of(page) % 4 == 0 else samples.better_side)(page)

    study = team.open_study(40, analysis=GATED, **NO_BREAKS)
    crowd = study.raters(40)
    for rater in crowd[:-1]:
        rater.answer(three_in_four)
    running = study.results()
    [difference] = running["criteria"]["overall"]["differences"]
    assert (running["provisional"], running["primary"]["status"], difference["decided"]) == (True, "undecided", False)
    assert difference["low"] < 0 and "not finished" in study.caveats()["provisional"]

    crowd[-1].answer(three_in_four)
    finished = study.results()
    assert (finished["provisional"], finished["primary"]["status"]) == (False, "ahead")
    plain = analyze(_votes_of(study)).results["criteria"]["overall"]
    assert finished["criteria"]["overall"]["differences"][0]["low"] == pytest.approx(plain["differences"][0]["low"])


def _votes_of(study):
    sides = {"first": "left", "second": "right"}
    return votes(
        *((row["case"], row["rater"], *row["systems"], sides[row["labels"]["overall"]]) for row in study.judgments())
    )


def test_a_landslide_is_decided_while_the_study_runs_and_stays_decided_if_it_is_closed(team):
    study = team.open_study(200, analysis=GATED, **NO_BREAKS)
    crowd = study.raters(30)
    for rater in crowd * 2:
        rater.answer(samples.better_side)
    assert (study.results()["provisional"], study.results()["primary"]["status"]) == (True, "ahead")
    study.call("POST", "close/")
    assert (gate_of(study)["status"], study.results()["provisional"]) == ("pass", False)


def test_criteria_beyond_the_primary_and_the_guardrails_are_corrected_together(team):
    keys = ("overall", "safety", "tone", "style", "length")
    analysis = GATED | {"guardrails": [{"criterion": "safety", "margin": 0.1}]}
    study = team.draft(criteria=[{"key": key} for key in keys], analysis=analysis)
    narrow_lead = votes(*((n, f"r{n}", "Orion", "Lyra", "left" if n < 116 else "right") for n in range(200)))
    study.upload("ratings", [row | {"criterion": key} for key in keys for row in narrow_lead])
    criteria = study.results()["criteria"]
    assert [criteria[key]["differences"][0]["decided"] for key in keys] == [True, True, False, False, False]


def test_a_guardrail_on_which_every_pair_ties_is_met(team):
    study = team.draft(analysis=GATED | {"guardrails": [{"criterion": "overall", "margin": 0.05}]})
    study.upload("ratings", votes(*((n, f"r{n}", "Orion", "Lyra", "tie") for n in range(100))))
    [guardrail] = study.results()["guardrails"]
    assert (guardrail["status"], guardrail["lead"]["low"]) == ("met", pytest.approx(-0.038, abs=0.001))
