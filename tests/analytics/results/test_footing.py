"""Which test a study is held to once it has grown, or has no planned end."""

from tests.support import samples

GATED = {"candidate": "Orion", "baseline": "Lyra", "generalize_to": ["cases"]}
ALWAYS_VALID = "valid however often"


def method_of(study):
    return study.results()["criteria"]["overall"]["differences"][0]["method"]


def test_a_study_that_was_extended_in_sight_of_its_results_keeps_the_always_valid_bound(team):
    study = team.open_study(cases=3, analysis=GATED)
    (rater := study.rater()).work()
    assert ALWAYS_VALID not in method_of(study)
    study.add(samples.outputs(4))
    rater.work()
    study.call("POST", "close/")
    assert ALWAYS_VALID in method_of(study)
    assert not study.results()["provisional"]
    assert "was extended" in study.caveats()["always_valid"]
    assert "was extended" in study.call("GET", "gate/")["reason"]


def test_an_extension_before_any_judgment_or_under_a_seal_costs_nothing(team):
    study = team.open_study(cases=2, analysis=GATED | {"sealed": True})
    study.add(samples.outputs(3))
    (rater := study.rater()).work()
    study.add(samples.outputs(4))
    rater.work()
    study.call("POST", "close/")
    assert ALWAYS_VALID not in method_of(study)


def test_an_ongoing_studys_gate_answers_whenever_nothing_is_owed_and_is_never_cut_short(team):
    study = team.open_study(cases=3, design={"ongoing": True}, analysis=GATED)
    assert not study.results()["gate"]["final"]
    study.rater().work()
    assert study.results()["gate"]["final"]
    assert ALWAYS_VALID in method_of(study)
    study.add(samples.outputs(4))
    assert not study.results()["gate"]["final"]
    study.call("POST", "close/")
    reason = study.results()["gate"]["reason"]
    assert "no planned end" in reason
    assert "closed early" not in reason
