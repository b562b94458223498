"""A study on LLMFAO's real outputs (Dmitry Ustalov, CC BY 4.0) runs from upload to report, with simulated raters."""

import json

from tests.support.needs import shared

# Alpaca and Dolly leave chat control tokens in their outputs.
MODELS = ("GPT 4", "Alpaca (7B)", "Dolly v2 (12B)")
TOKENS = ("</s>", "<bot>:")


def records(name):
    return [json.loads(line) for line in shared(f"data/llmfao/{name}.jsonl").read_text("utf-8").splitlines()]


def longer_side(page):
    first, second = page.outputs
    return "first" if len(first) > len(second) else "second"


def test_real_outputs_go_blind_to_simulated_raters_and_into_the_report(team):
    prompts = {prompt["id"]: prompt["text"] for prompt in records("prompts")[:4]}
    rows = [
        {"prompt": prompts[answer["prompt"]], "system": answer["name"], "output": answer["result"]}
        for answer in records("results")
        if answer["name"] in MODELS and answer["prompt"] in prompts
    ]
    assert all(any(token in row["output"] for row in rows) for token in TOKENS)
    study = team.draft(design={"judgments_per_unit": 2}, checks={"repeats": 0})
    assert study.upload("outputs", "\n".join(map(json.dumps, rows)))["outputs_added"] == 12
    study.call("POST", "open/")

    pages = [page for rater in study.raters(2) for page in rater.work(longer_side) if page.step == "task"]
    assert len(pages) == 24
    assert [word for word in (*MODELS, *TOKENS) if any(word in page.text for page in pages)] == []
    study.call("POST", "close/")

    overall = study.results()["criteria"]["overall"]
    assert [overall["counts"][name] for name in ("judgments", "cases", "raters")] == [24, 4, 2]
    assert sorted(row["system"] for row in overall["ranking"]) == sorted(MODELS)
    report = study.call("GET", "report/").text
    assert all(model in report for model in MODELS)
