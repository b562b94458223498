"""LLMFAO (Dmitry Ustalov and his crowd annotators, CC BY 4.0), through the API and a real worker."""

import csv

import pytest

from tests.support.needs import shared


def test_8931_crowd_votes_give_the_reference_ranking_and_interval(served_team):
    with shared("data/llmfao/expected-bradley-terry.csv").open() as file:
        expected = {row["system"]: float(row["log_strength"]) for row in csv.DictReader(file)}
    study = served_team.draft()
    stored = study.upload("ratings", shared("data/llmfao/crowd-comparisons.csv").read_bytes())
    assert stored["added"] == 8931

    results = study.results()
    overall = results["criteria"]["overall"]
    assert results["source"] == "imported"
    assert {name: overall["counts"][name] for name in ("judgments", "cases", "raters", "first", "second", "tie")} == {
        "judgments": 8931,
        "cases": 13,
        "raters": 124,
        "first": 2911,
        "second": 2549,
        "tie": 3471,
    }
    assert {row["system"]: row["strength"]["value"] for row in overall["ranking"]} == pytest.approx(expected, abs=1e-6)
    top = next(row for row in overall["differences"] if row["systems"] == ["GPT 4", "Platypus-2 Instruct (70B)"])
    assert [top["value"], top["low"], top["high"]] == pytest.approx([0.343568, -0.175870, 0.863006], abs=1e-6)
    assert len(overall["differences"]) == 1711
    assert sum(row["low"] > 0 for row in overall["differences"]) == 638
