from statistics import mean

import pytest

from studies.design.gold_dealing import hidden_gold_is_due
from tests.support import samples


def test_gold_bunched_together(team):
    study = team.open_study(cases=90, gold=samples.gold(hidden=10), exam={"items": 0}, breaks={"minutes": 0})
    assert (study.judgments(), study.progress()["slots"], study.progress()["filled"]) == ([], 90, 0)

    places = [place for place, page in enumerate(study.rater().work()[:-1]) if samples.is_gold(page)]
    # The last tenth has none if its gold would have come after the last of the work.
    assert [place // 10 for place in places] in (list(range(10)), list(range(9)))
    assert len({judgment["unit"] for judgment in study.judgments("hidden_gold")}) == len(places)
    results = study.results()
    assert results["criteria"]["overall"]["counts"]["judgments"] == study.progress()["filled"] == 90
    assert (results["raters"][0]["gold_accuracy"]["value"], results["raters"][0]["gold_accuracy"]["n"]) == (
        1,
        len(places),
    )


def test_over_200_seeds_each_half_holds_five_and_every_place_is_used():
    runs = [[place for place in range(100) if hidden_gold_is_due(str(seed), place, 0.1)] for seed in range(200)]
    assert mean(sum(place < 50 for place in run) for run in runs) == pytest.approx(5, abs=0.5)
    assert mean(sum(place >= 50 for place in run) for run in runs) == pytest.approx(5, abs=0.5)
    assert {place for run in runs for place in run} == set(range(100))


@pytest.mark.parametrize("rate", [0, 0.02, 0.15, 0.3, 0.5])
def test_it_comes_at_the_declared_rate(rate):
    assert sum(hidden_gold_is_due("seed", place, rate) for place in range(1000)) == round(1000 * rate)


def test_work_goes_on_when_it_runs_out_and_the_results_say_so(team):
    study = team.open_study(cases=6, gold=samples.gold(hidden=1), exam={"items": 0}, checks={"hidden_gold": 0.5})
    assert len(study.rater().work()) == 8
    assert "hidden_gold_ran_out" in {caveat["code"] for caveat in study.results()["caveats"]}


def test_a_rater_who_keeps_missing_it_raises_the_drift_alarm(team):
    study = team.open_study(
        cases=8, per_unit=2, gold=samples.gold(hidden=8), exam={"items": 0}, checks={"hidden_gold": 0.5}
    )
    for rater, choose in zip(study.raters(2), (samples.better_side, samples.worse_side), strict=True):
        rater.work(choose)
    found = {rater["gold_accuracy"]["value"]: rater["drift"]["alarm"] for rater in study.results()["raters"]}
    assert found == {1: False, 0: True}


def test_a_pair_that_is_gold_is_never_also_work(team):
    orion, lyra = samples.outputs(1)
    gold = [{"prompt": orion["prompt"], "first": lyra["output"], "second": orion["output"], "answer": "second"}]
    assert team.open_study(cases=3, gold=gold, exam={"items": 1}).progress()["slots"] == 2
