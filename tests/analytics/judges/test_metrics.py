import pytest

from analytics.judges.metrics import NoScore, score_of
from studies.protocol.judge_settings import settings_in
from tests.support import samples
from tests.support.judges import entry_of, run
from tests.support.studies import CATEGORY, by_merit


def score(metric, output, reference=None, **more):
    return score_of(settings_in({"name": "m", "metric": metric, **more}), output, reference)


@pytest.mark.parametrize(
    ("metric", "output", "reference", "expected"),
    [
        ("exact_match", " Paris. ", "paris", 1),
        ("exact_match", "-5", "5", 0),
        ("exact_match", [{"role": "user", "content": "?"}, {"role": "assistant", "content": "5"}], "5", 1),
        ("length", "four", None, 4),
        ("bleu", "the cat sat on the mat", "the cat sat on a mat", (5 / 6 * 3 / 5 * 2 / 4 * 1 / 3) ** 0.25),
        ("chrf", "same", "same", 1),
        ("rouge1", "the cat sat", "the cat ran off", 4 / 7),
        ("rouge2", "the cat sat", "the cat ran off", 2 / 5),
        ("rouge_l", "我喜欢猫", "我喜欢狗", 3 / 4),
        ("rouge1", "кошка спит", "кошка ест", 1 / 2),
        ("bleu", "我很喜欢小猫", "我很喜欢小狗", (5 / 6 * 4 / 5 * 3 / 4 * 2 / 3) ** 0.25),
    ],
)
def test_scores(metric, output, reference, expected):
    assert score(metric, output, reference) == pytest.approx(expected)


def test_what_cannot_be_scored_is_a_failure_and_not_a_zero():
    with pytest.raises(NoScore, match="no_reference"):
        score("chrf", "A reply")
    with pytest.raises(NoScore, match="too_slow"):
        score("pattern", "a" * 60 + "!", pattern="^(a|aa)+$")


def test_a_metric_on_each_output_gives_votes_on_pairs(team):
    study = team.open_study(cases=6, systems=samples.QUALITY)
    study.rater().work()
    study.call("POST", "judges/", json={"name": "Bad one", "metric": "pattern", "pattern": "merit 1", "best": "lowest"})
    assert run(study, "bad-one")["result"]["answered"] == 18
    entry = entry_of(study, "bad-one")
    assert (entry["kind"], entry["ranking"][-1], entry["raw"]["value"]) == ("metric", "Vega", pytest.approx(2 / 3))
    study.call("POST", "judges/", json={"name": "chrf", "metric": "chrf"})
    assert "reference" in study.call("POST", "judges/chrf/run/", expect=409)["detail"]
    for pattern in ("(", "(a{1000}){1000}"):
        study.call("POST", "judges/", json={"name": "p", "metric": "pattern", "pattern": pattern}, expect=400)


def test_the_declared_mix_stands_beside_its_parts(team):
    study = team.draft(
        criteria=[CATEGORY],
        design={"judgments_per_unit": 1},
        calibration={"mix": {"overall": {"people": 3, "match": 1}}},
    )
    study.upload(
        "outputs",
        [
            row | {"reference": f"A reply to {row['case'][1:]} of merit 3"}
            for row in samples.outputs(4, samples.QUALITY)
        ],
    )
    study.call("POST", "open/")
    study.rater().work(lambda page: "pass" if by_merit(page) > 1 else "fail")
    study.call("POST", "judges/", json={"name": "match", "metric": "exact_match"})
    assert "It has no label" in study.results()["criteria"]["overall"]["mix"]["rows"][0]["mix"]["undefined"]
    run(study, "match")
    rows = {tuple(row["systems"]): row for row in study.results()["criteria"]["overall"]["mix"]["rows"]}
    assert [rows[name,]["mix"]["value"] for name in samples.QUALITY] == [1, 0.75, 0]
    assert {part["part"]: part["value"] for part in rows["Lyra",]["parts"]} == {"people": 1, "match": 0}
    assert abs(
        next(row for pair, row in rows.items() if {*pair} == {"Orion", "Lyra"})["mix"]["value"]
    ) == pytest.approx(0.25)
    assert "The declared mix" in study.call("GET", "report/").text
