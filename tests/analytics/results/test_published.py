"""Published worked examples, and the figures for public human ratings. Each data set's README credits its raters."""

import csv
import json
from collections import Counter

import numpy as np
import pytest

from analytics.stats import bradley_terry
from analytics.stats.estimate import rate
from juryroom import analyze
from tests.support.needs import shared
from tests.support.ratings import by_item, by_rater, overall, strengths, votes


def example(name):
    return next(case for case in json.loads(shared("reference-values.json").read_text())["cases"] if case["id"] == name)


def ratings_of(given):
    if "table" in given:
        return by_item(*(pair for pair, count in np.ndenumerate(given["table"]) for _ in range(count)))
    if "item_by_category_counts" in given:
        return by_item(*(np.repeat(np.arange(len(counts)), counts) for counts in given["item_by_category_counts"]))
    return by_item(*given["item_by_rater"]) if "item_by_rater" in given else by_rater(*given["rater_by_item"])


def coefficients(agreement):
    named = {name: agreement[name] for name in ("fleiss_kappa", "gwet_ac1", "kendall_w")} | agreement["icc"]
    named |= {
        name: agreement[f"mean_{name}"] for name in ("cohen_kappa", "weighted_kappa_linear", "weighted_kappa_quadratic")
    }
    named |= {f"alpha_{level}": alpha for level, alpha in agreement["alpha_by_level"].items()}
    return {name: estimate["value"] for name, estimate in (named | {"percent_agreement": agreement["raw"]}).items()}


@pytest.mark.parametrize(
    "name",
    [
        "cohen-1960",
        "sim-wright-2005",
        "fleiss-1971",
        "gwet-2008",
        "krippendorff-2011",
        "gwet-2014-missing",
        "shrout-fleiss-1979",
        "kendall-w-ties",
    ],
)
def test_agreement(name):
    case = example(name)
    found = coefficients(overall(ratings_of(case["input"]), scale="interval")["agreement"])
    # Gwet's own standard error is not a method of ours: intervals come from the jackknife.
    expected = {key: value for key, value in case["expected"].items() if key != "gwet_ac1_se"}
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=case["tolerance"])


def test_bradley_terry_on_citations():
    case = example("bradley-terry-journals")
    fit = bradley_terry.fit(np.array(case["input"]["row_beats_column"], dtype=float))
    errors = np.sqrt(np.diag(fit.covariance) + fit.covariance[0, 0] - 2 * fit.covariance[0])
    found = {
        "log_strength_minus_first": fit.strengths - fit.strengths[0],
        "log_strength_centred": fit.strengths,
        "model_based_se_minus_first": errors,
    }
    for name, expected in case["expected"].items():
        assert found[name] == pytest.approx(expected, abs=case["tolerance"])


def test_ties_as_half_wins_on_puddings():
    case = example("davidson-1970-pudding")
    rows = [
        (taste, "r", a, b, winner)
        for a, b, *counts in case["input"]["rows"]
        for winner, count in zip(("left", "right", "tie"), counts, strict=True)
        for taste in range(count)
    ]
    found = strengths(overall(votes(*rows)))
    expected = case["expected"]["half_tie_log_strength_minus_first"]
    assert [found[str(brand)] - found["1"] for brand in range(1, 7)] == pytest.approx(expected, abs=case["tolerance"])


def test_wilson():
    case = example("wilson-newcombe-1998")
    found = [rate(*counts, when_empty="") for counts in case["input"]["successes_and_trials"]]
    assert np.array([[one.low, one.high] for one in found]) == pytest.approx(
        np.array(case["expected"]["wilson"]), abs=1e-9
    )


def close(expected):
    return pytest.approx(expected, abs=1e-9)


def rows_of(name):
    with shared(f"data/{name}").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_llmfao():
    file = shared("data/llmfao/crowd-comparisons.csv")
    worth = np.exp(list(strengths(overall(file)).values()))
    assert worth[:3] / worth.sum() == close([0.04121787368330616, 0.02923317841210954, 0.028852056443071986])
    as_labels = overall(file, columns={"case": "id", "label": "winner"})
    assert as_labels["agreement"]["alpha"]["value"] == close(0.29059510391249044)
    assert sum(unit["majority"] is not None for unit in as_labels["derived_labels"]["units"]) == 1831


def test_pandalm():
    found = overall(shared("data/pandalm/testset-v1.json"), scale="nominal")
    agreement = found["agreement"]
    kappas = [kappa["value"] for kappa in agreement["cohen_kappa"]]
    assert kappas == close([0.8520226785167024, 0.8789438112500384, 0.8616614540762907])
    assert [agreement[name]["value"] for name in ("fleiss_kappa", "alpha")] == close(
        [0.864175364997549, 0.8642206851960816]
    )
    assert Counter(unit["majority"] for unit in found["derived_labels"]["units"]) == {"0": 105, "1": 422, "2": 472}


def test_reprohum():
    alphas = overall(shared("data/reprohum-definitions/ratings.csv"))["agreement"]["alpha_by_level"]
    expected = {"ordinal": 0.5489007554060445, "interval": 0.5698814569894941, "nominal": 0.24850619043201516}
    assert {level: alphas[level]["value"] for level in expected} == close(expected)
    rows = [
        row | {"system": row["model_type"].rpartition("-")[0]}
        for row in rows_of("reprohum-definitions/ratings.csv")
        if row["participant"] in ("001", "002")
    ]
    two = overall(rows, scale="ordinal")
    assert two["agreement"]["alpha"]["value"] == close(0.5186741953335594)
    means = {entry["system"]: entry["mean"]["value"] for entry in two["systems"]}
    assert means == close({"SVM-RERANK": 3.125, "GEDI": 2.57, "DEXPERT": 2.275})


def test_bluebirds():
    found = overall(shared("data/bluebirds/labels.csv"))
    assert [found["agreement"][name]["value"] for name in ("fleiss_kappa", "alpha")] == close(
        [0.1252929019510456, 0.12550057220224442]
    )
    truth = {row["item"]: row["gold"] for row in rows_of("bluebirds/labels.csv")}
    right = {
        method: sum(unit[method] == truth[unit["case"]] for unit in found["derived_labels"]["units"])
        for method in ("majority", "dawid_skene")
    }
    assert right["majority"] == 82
    assert right["dawid_skene"] >= 96  # crowd-kit 1.4.2 gets 96.


def test_mqm():
    expected = {
        "accuracy": 0.3103305293385913,
        "fluency": 0.5218695544961367,
        "style": 0.15529047229454862,
        "terminology": 0.03410698448299876,
        "locale": -0.011348897535667923,
        "other": 0.19311364336310444,
    }
    criteria = analyze(shared("data/mqm-timings/judgments.csv"), columns={"label": list(expected)}).results["criteria"]
    assert {key: found["agreement"]["alpha"]["value"] for key, found in criteria.items()} == close(expected)
