from collections import Counter

import pytest
from django.db import IntegrityError, transaction
from scipy import special

from analytics.stats.spending import look_levels
from juryroom import analyze
from studies.exchange.integrity import find_faults
from studies.models import Look, Study
from tests.support import samples
from tests.support.crowd import GATED, NO_BREAKS, case_of, mostly, one_task, rate_to_the_end
from tests.support.judges import run
from tests.support.studies import SCALE, by_merit


def looked_at(team, looks=5, cases=100, pairs="all", systems=("Orion", "Lyra"), **analysis):
    criteria = analysis.pop("criteria", [{"key": "overall"}])
    return team.open_study(
        cases, systems, criteria=criteria, design={"pairs": pairs}, analysis={"looks": looks, **analysis}, **NO_BREAKS
    )


def test_the_boundaries_are_lan_and_demets():
    levels = look_levels([1, 2, 3, 4, 5], 0.05, evenly=False)
    assert [-special.ndtri(level / 2) for level in levels] == pytest.approx(
        [4.877, 3.357, 2.680, 2.290, 2.031], abs=1e-3
    )


def test_it_stops_for_a_clear_winner_and_stands_on_that_look(team, rows, tmp_path):
    study = looked_at(team, **GATED)
    results = rate_to_the_end(study, mostly(0.9))
    sequence, found = results["sequence"], results["criteria"]["overall"]
    last = sequence["looks"][-1]
    assert (sequence["state"], last["outcome"], last["number"] < 5, study.call("GET")["state"]) == (
        "stopped",
        "winner",
        True,
        "closed",
    )
    assert found["counts"]["judgments"] == last["judgments"] == 20 * last["number"] <= len(study.judgments()) < 100
    assert sorted({case_of_id(one) for one in study.judgments()}) != list(range(1, len(study.judgments()) + 1))
    assert (results["gate"]["status"], study.progress()["complete"], list(find_faults(Study.objects.get()))) == (
        "pass",
        True,
        [],
    )

    (votes := tmp_path / "votes.csv").write_bytes(study.call("GET", "downloads/votes.csv").content)
    [naive], [honest] = analyze(votes).results["criteria"]["overall"]["differences"], found["differences"]
    assert honest["high"] - honest["low"] > 1.1 * (naive["high"] - naive["low"])
    (bundle := tmp_path / "bundle.zip").write_bytes(study.call("GET", "bundle/").content)
    assert {name: analyze(bundle).results[name] for name in ("criteria", "gate")} == {
        name: results[name] for name in ("criteria", "gate")
    }
    assert f"stopped at interim check {last['number']} of 5" in study.call("GET", "report/").text
    with pytest.raises(IntegrityError), transaction.atomic():
        Look.objects.update(outcome="go_on")


def case_of_id(judgment):
    return int(judgment["case"][1:])


def test_between_looks_the_numbers_are_provisional_and_a_round_is_finished_first(team):
    study = team.open_study(50, per_unit=2, analysis={"looks": 5, **GATED}, **NO_BREAKS)
    quick, slow = study.raters(2)
    seen = [case_of(page) for page in quick.work()[:-1]]
    assert (len(seen), quick.look().step, study.results()["sequence"]["looks"]) == (20, "wait", [])
    assert "These numbers are provisional" in team.console().visit(f"{study.home}results/").text
    assert {case_of(slow.answer()) for _ in range(10)} == set(seen[:10])
    assert [one["judgments"] for one in study.results()["sequence"]["looks"]] == [20]
    assert (quick.look().step, study.progress()["slots"], study.call("GET", "gate/")["status"]) == (
        "task",
        100,
        "undecided",
    )
    study.call(
        "POST", "amendments/", json={"protocol": {"analysis": {"confidence": 0.5}}, "reason": "Why not."}, expect=409
    )


def test_it_stops_when_no_difference_that_matters_is_left(team):
    results = rate_to_the_end(looked_at(team, smallest_difference=0.5, **GATED), lambda _: "tie")
    assert (results["sequence"]["looks"][-1]["outcome"], results["gate"]["status"]) == ("no_difference", "fail")
    assert len(results["sequence"]["looks"]) < 5


def test_with_too_little_it_ends_undecided(team):
    study = looked_at(team, cases=25, **GATED)
    results = rate_to_the_end(study, lambda page: (samples.better_side, samples.worse_side)[case_of(page) % 2](page))
    assert (results["sequence"]["state"], results["gate"]["status"], results["gate"]["final"]) == (
        "complete",
        "undecided",
        True,
    )
    assert len(study.judgments()) == 25


def test_closing_between_looks_decides_nothing(team):
    study = looked_at(team, looks=2, **GATED)
    crowd = study.raters(12)
    for turn in range(40):
        crowd[turn % 12].answer()
    study.call("POST", "close/")
    assert "closed before its first interim check" in study.results()["gate"]["reason"]


def test_scores_can_stop_it_too(team):
    study = looked_at(team, cases=60, criteria=[SCALE])
    results = rate_to_the_end(study, by_merit)
    assert (results["sequence"]["state"], results["sequence"]["looks"][-1]["summary"]) == (
        "stopped",
        "Orion scores above Lyra.",
    )


def test_adaptive_pairs_drop_a_beaten_system_and_stay_blind_and_balanced(team):
    def choose(page, close=mostly(0.6)):  # noqa: B008
        return samples.better_side(page) if 1 in samples.qualities(page) else close(page)

    study = looked_at(team, looks=8, cases=120, pairs="adaptive", systems=samples.QUALITY)
    results = rate_to_the_end(study, choose, raters=30)
    rounds, judgments = results["sequence"]["rounds"], study.judgments()
    assert [one["comparisons"] for one in rounds[:2]] == [None, None]
    assert [sorted(pair) for pair in rounds[-1]["comparisons"]] == [["Lyra", "Orion"]]
    assert len(judgments) <= sum(one["slots"] for one in rounds) < 300
    sides = Counter(tuple(one["systems"]) for one in judgments)
    assert abs(sides["Orion", "Lyra"] - sides["Lyra", "Orion"]) <= len(rounds)
    study.call("POST", "judges/", json={"name": "long", "metric": "length"})
    assert run(study, "long")["result"]["answered"] < 360


def test_a_sealed_study_shows_nothing_of_its_looks(team):
    study = looked_at(team, pairs="adaptive", systems=samples.QUALITY, sealed=True, **GATED)
    crowd = study.raters(6)
    for turn in range(30):
        one_task(crowd[turn % 6], samples.better_side)
    assert study.results() and study.progress()["looks_taken"]
    shown = [study.results(), study.call("GET", "plan/"), study.every("history/")[0]["verdict"], team.every("audit/")]
    assert "Vega" not in str(shown) and "sealed" in study.call("GET", "gate/")["reason"]


@pytest.mark.parametrize(
    "protocol",
    [
        {"design": {"pairs": "adaptive", "exposure": "between"}},
        {"design": {"pairs": "adaptive"}, "criteria": [SCALE]},
        {"analysis": {"goal": "fastest"}},
        {"analysis": {"smallest_difference": 3}},
    ],
)
def test_looks_that_could_not_work_are_refused(team, protocol):
    team.call("POST", "studies/", json={"title": "-", "criteria": [{"key": "overall"}], **protocol}, expect=400)
