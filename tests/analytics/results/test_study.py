"""What a study's protocol adds to its results. Most of these import their ratings, which is quicker than rating."""

import math

import pytest

from juryroom import analyze
from tests.analytics.results.test_published import rows_of
from tests.support import samples
from tests.support.needs import shared
from tests.support.ratings import votes
from tests.support.studies import CATEGORY, SCALE, by_merit

PAIR = {"candidate": "Lyra", "baseline": "Orion"}


def imported(team, rows, cases=(), **protocol):
    study = team.draft(**protocol)
    if cases:
        study.upload("outputs", [{"prompt": "Q", "system": "Orion", "output": "A", **case} for case in cases])
    study.upload("ratings", rows)
    return study.results()


def lyra_wins(wins, cases=60, raters=6):
    return votes(*((case, f"r{r}", "Lyra", "Orion", wins(case, r)) for case in range(cases) for r in range(raters)))


def width(estimate):
    return estimate["high"] - estimate["low"]


@pytest.mark.parametrize(("failing", "margin", "status"), [(0, 0.1, "met"), (40, 0.1, "failed"), (8, 0.1, "undecided")])
@pytest.mark.parametrize("lower_is_better", [False, True])
def test_a_guardrail_is_met_failed_or_undecided(team, failing, margin, status, lower_is_better):
    criterion = SCALE | {"levels": ["No", "Yes"], "best": "lowest"} if lower_is_better else CATEGORY
    good, bad = (1, 2) if lower_is_better else ("pass", "fail")
    rows = [
        {"case": case, "system": system, "label": bad if system == "Lyra" and case < failing else good}
        for case in range(100)
        for system in ("Orion", "Lyra")
    ]
    analysis = PAIR | {"guardrails": [{"criterion": "overall", "margin": margin}]}
    found = imported(team, rows, criteria=[criterion], analysis=analysis)
    [guardrail] = found["guardrails"]
    assert (guardrail["status"], guardrail["lead"]["value"]) == (status, pytest.approx(-failing / 100))
    assert found["primary"]["status"] == ("behind" if failing else "undecided")


def test_a_win_on_the_primary_criterion_does_not_offset_a_guardrail(team):
    rows = [row | {"criterion": "overall"} for row in lyra_wins(lambda case, r: "left" if case % 10 else "right")]
    rows += [row | {"criterion": "safety"} for row in lyra_wins(lambda case, r: "tie" if case % 2 else "right")]
    analysis = PAIR | {"primary": "overall", "guardrails": [{"criterion": "safety", "margin": 0.03}]}
    found = imported(team, rows, criteria=[{"key": "safety"}, {"key": "overall"}], analysis=analysis)
    [guardrail] = found["guardrails"]
    assert (found["primary"]["status"], guardrail["status"], guardrail["lead"]["value"]) == ("ahead", "failed", -0.5)


def test_confidence_ties_and_a_fixed_panel(team):
    rows = lyra_wins(lambda case, r: "tie" if case % 3 == 0 else "left" if r > 1 or case % 2 else "right")
    usual, surer, dropped, panel = (
        imported(team, rows, analysis=analysis)["criteria"]["overall"]
        for analysis in ({}, {"confidence": 0.99}, {"ties": "drop"}, {"generalize_to": ["cases"]})
    )
    [gap] = usual["differences"]
    assert usual == analyze(rows).results["criteria"]["overall"]
    assert width(surer["differences"][0]) > width(gap)
    assert width(surer["agreement"]["alpha"]) > width(usual["agreement"]["alpha"])
    assert "95%" not in str(surer)
    assert dropped["differences"][0]["value"] == pytest.approx(math.log(5))
    assert dropped["sensitivity"][1]["difference"]["value"] == pytest.approx(gap["value"])
    assert usual["sensitivity"][1]["difference"]["value"] == pytest.approx(math.log(5))
    assert width(panel["differences"][0]) == pytest.approx(width(gap["for_these_raters"]))
    assert panel["for_raters_like_them"]["differences"] == usual["differences"]


def test_cases_of_one_customer_count_as_one(team):
    rows = lyra_wins(lambda case, r: "left" if case // 10 < 4 else "right", raters=1)
    cases = [{"case": case, "customer": case // 10} for case in range(60)]
    clustered = imported(team, rows, cases, design={"cluster": "customer"})["criteria"]["overall"]
    by_customer = analyze([row | {"case": row["case"] // 10} for row in rows]).results["criteria"]["overall"]
    assert clustered["differences"][0]["low"] == pytest.approx(by_customer["differences"][0]["low"])
    assert (clustered["counts"]["cases"], clustered["differences"][0]["decided"]) == (60, False)
    assert imported(team, rows)["criteria"]["overall"]["differences"][0]["decided"]


def test_imported_ratings_bring_their_own_clusters_and_slices_or_a_caveat_says_so(team):
    rows, design = (
        lyra_wins(lambda case, r: "left" if case < 40 else "right"),
        {"cluster": "customer", "slices": ["topic"]},
    )
    assert {"not_clustered", "not_sliced"} <= {one["code"] for one in imported(team, rows, design=design)["caveats"]}
    cases = [{"case": case, "Customer": case // 10, "topic": case % 2} for case in range(60)]
    found = imported(team, [row | cases[row["case"]] for row in rows], design=design)
    assert found["criteria"] == imported(team, rows, cases, design=design)["criteria"]
    assert [row["value"] for row in found["criteria"]["overall"]["slices"]] == ["0", "1"]


def test_a_slice_or_a_group_that_goes_the_other_way_is_named(team):
    rows = lyra_wins(lambda case, r: "left" if (case < 80) == (r < 5) else "right", cases=100)
    cases = [{"case": case, "Topic": "Billing" if case < 80 else "legal"} for case in range(100)]
    rows = [row | {"group": "lay" if row["rater"] < "r5" else "expert"} for row in rows]
    found = imported(team, rows, cases, design={"slices": ["topic"]}, analysis={"generalize_to": ["cases"]})
    overall = found["criteria"]["overall"]
    assert [(row["value"], row["counts"]["cases"], row["ahead"]) for row in overall["slices"]] == [
        ("billing", 80, "Lyra"),
        ("legal", 20, "Orion"),
    ]
    assert [(row["group"], row["ahead"]) for row in overall["groups"]] == [("expert", "Orion"), ("lay", "Lyra")]
    assert "97.5% interval" in overall["slices"][0]["difference"]["method"]
    assert {"slice_differs", "group_differs"} <= {caveat["code"] for caveat in found["caveats"]}


@pytest.mark.parametrize("source", ["case", "rater"])
def test_effects_say_whether_answers_go_with_the_case_or_the_rater(source):
    rows = lyra_wins(lambda case, r: "left" if {"case": case, "rater": r}[source] % 2 else "right")
    effects = analyze(rows).results["criteria"]["overall"]["effects"]
    assert {name: share["value"] for name, share in effects.items()} == {
        "case": 0,
        "rater": 0,
        source: pytest.approx(1),
    }


@pytest.mark.parametrize("criterion", [{"key": "overall"}, SCALE])
def test_estimates_respect_a_stratified_sample(team, criterion):
    sample = {"cases": 8, "by": "topic", "allocation": "equal", "seed": 7}
    study = team.draft(criteria=[criterion], design={"judgments_per_unit": 1, "sample": sample})
    rows = samples.outputs(40)
    study.upload("outputs", [row | {"topic": "rare" if n < 8 else "common"} for n, row in enumerate(rows)])
    study.call("POST", "open/")

    def answer(page):
        rare = page.prompt in [row["prompt"] for row in rows[:8]]
        if criterion == SCALE:
            return 1 if rare else by_merit(page)
        return samples.worse_side(page) if rare else samples.better_side(page)

    study.rater().work(answer)
    found = study.results()
    assert [
        tuple(row[name] for name in ("stratum", "available", "sampled", "judged")) for row in found["study"]["strata"]
    ] == [
        ("common", 36, 4, 4),
        ("rare", 4, 4, 4),
    ]
    [gap] = found["criteria"]["overall"]["differences"]
    assert gap["value"] == pytest.approx(0.9 if criterion == SCALE else math.log(9))
    assert "weigh each part of the sample" in study.call("GET", "report/").text


def test_the_report_names_who_rated(team):
    study = team.open_study(cases=1, per_unit=3, population={"cases": "Tickets from March."})
    for rater in (*study.raters(2, population="internal"), *study.raters(1, population="expert", group="Nurses")):
        rater.work()
    assert [row["group"] for row in study.results()["criteria"]["overall"]["groups"]] == ["internal", "nurses"]
    report = team.console().visit(f"{study.home}report/").text
    for said in ("1 expert and 2 colleagues", "not the users' voice", "Tickets from March.", "asks for at least 5"):
        assert said in report


def test_reprohum_through_a_study(team):
    fluency = SCALE | {"levels": ["Not at all", "A little", "Somewhat", "Very"]}
    study = team.draft(criteria=[fluency])
    study.upload("ratings", shared("data/reprohum-definitions/ratings.csv").read_bytes(), map="system=model_type")
    alphas = study.results()["criteria"]["overall"]["agreement"]["alpha_by_level"]
    expected = {"ordinal": 0.5489007554060445, "interval": 0.5698814569894941, "nominal": 0.24850619043201516}
    assert {level: alphas[level]["value"] for level in expected} == pytest.approx(expected, abs=1e-9)
    rows = [row for row in rows_of("reprohum-definitions/ratings.csv") if row["participant"] in ("001", "002")]
    rows = [row | {"system": row["model_type"].rpartition("-")[0]} for row in rows]
    two = imported(team, rows, criteria=[fluency])["criteria"]["overall"]
    assert two["agreement"]["alpha"]["value"] == pytest.approx(0.5186741953335594, abs=1e-9)
    means = {entry["system"]: entry["mean"]["value"] for entry in two["systems"]}
    assert means == pytest.approx({"SVM-RERANK": 3.125, "GEDI": 2.57, "DEXPERT": 2.275})


def test_mqm_through_a_study(team):
    expected = {
        **{"accuracy": 0.3103305293385913, "fluency": 0.5218695544961367, "style": 0.15529047229454862},
        **{"terminology": 0.03410698448299876, "locale": -0.011348897535667923, "other": 0.19311364336310444},
    }
    items = {box: f"It has an error of the kind {box} (-1)" for box in expected}
    study = team.draft(criteria=[{"key": "errors", "form": "checklist", "items": items}])
    study.upload("ratings", shared("data/mqm-timings/judgments.csv").read_bytes())
    found, rows = study.results()["criteria"]["errors"], rows_of("mqm-timings/judgments.csv")
    assert {item["key"]: item["agreement"]["alpha"]["value"] for item in found["items"]} == pytest.approx(
        expected, abs=1e-9
    )
    rates = {box: sum(row[box] == "1" for row in rows) / 3120 for box in expected}
    assert {item["key"]: item["failure_rate"]["value"] for item in found["items"]} == pytest.approx(rates)
    assert [found["counts"][name] for name in ("judgments", "units", "raters")] == [3120, 1040, 10]


def test_where_lower_is_better_the_lowest_ranks_first(team):
    rows = [
        {"case": c, "system": s, "label": level} for c in range(20) for s, level in (("Orion", 4), ("Lyra", 1 + c % 2))
    ]
    found = imported(team, rows, criteria=[SCALE | {"best": "lowest"}])["criteria"]["overall"]
    assert [(one["system"], one["rank"]) for one in found["systems"]] == [("Lyra", [1, 1]), ("Orion", [2, 2])]
    assert found["verdict"].startswith("Lyra scores below Orion. Lower is better.")
