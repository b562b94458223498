"""Adjudication, exclusion, and what settled labels go on to do."""

import json
import math

import pytest

from tests.support import samples
from tests.support.studies import (
    CHECKLIST,
    OUTCOME,
    RANKING,
    SCALE,
    by_merit,
    disputed_study,
    in_order,
    reported,
    settle,
    ticked,
)


def queue(study):
    return study.call("GET", "disputes/")["results"]


def adjudicated_systems(study, criterion):
    cuts = study.results()["criteria"][criterion]["sensitivity"]
    return next(cut["systems"] for cut in cuts if cut["variant"] == "with_adjudication")


def variants(study):
    return {row["variant"]: row["difference"]["value"] for row in study.results()["criteria"]["overall"]["sensitivity"]}


@pytest.mark.parametrize(("rule", "waiting"), [("none", 0), ("no_majority", 1), ("any_disagreement", 2)])
def test_the_rule_fills_the_queue_once_all_raters_are_in(team, rule, waiting):
    study = team.open_study(cases=3, per_unit=3, rules={"adjudicate": rule})
    steady, *others = study.raters(3)
    steady.work()
    for rater, ties, bad in zip(others, ("2", ""), ("", "23"), strict=True):
        assert queue(study) == []
        rater.work(
            lambda p, t=ties, b=bad: (
                "tie" if p.prompt[-2] in t else "both_bad" if p.prompt[-2] in b else samples.better_side(p)
            )
        )
    assert len(queue(study)) == waiting


def test_the_queue_is_blind(team):
    study = disputed_study(team, title="T")
    page = team.console().visit(f"{study.home}review/adjudicate/")
    secrets = ["Orion", "Lyra", "q1", "q2", "q3", *(judgment["rater"] for judgment in study.judgments())]
    assert [secret for secret in secrets if secret in f"{queue(study)} {page.text}"] == []
    said = [said["answer"] for said in queue(study)[0]["criteria"][0]["answers"]]
    assert sorted(said) == [["A is better"], ["B is better"], ["Tie"]]
    assert said[0] == ["A is better" if "merit 3" in queue(study)[0]["outputs"][0] else "B is better"]


def test_an_adjudication_stands_beside_the_raters_own_result(team):
    study = disputed_study(team)
    before, judgments = study.results()["criteria"]["overall"], study.judgments()
    first, second, _ = queue(study)
    settle(study, first, cause="luck", expect=400)
    settle(study, first, labels={"overall": "abstain"}, expect=400)
    for dispute in (first, first, second):
        settle(study, dispute)
    after = study.results()["criteria"]["overall"]
    assert (after["agreement"], after["counts"], study.judgments()) == (
        before["agreement"],
        before["counts"],
        judgments,
    )
    assert (after["pairs"], after["ranking"], after["verdict"]) == (
        before["pairs"],
        before["ranking"],
        before["verdict"],
    )
    assert variants(study)["as_reported"] == pytest.approx(0)
    assert abs(variants(study)["with_adjudication"]) == pytest.approx(math.log(7.5 / 1.5))
    row, _ = study.every("adjudications/")
    assert (row["author"], row["rule"], row["cause"]) == ("owner@acme.example", "no_majority", "rater_error")
    assert (len(queue(study)), study.results()["study"]["adjudications"]) == (1, [{"cause": "rater_error", "units": 2}])
    assert "resolve the disputes on 1 item" in study.caveats()["unadjudicated"]


@pytest.mark.parametrize(
    ("criteria", "right", "wrong"),
    [
        ([RANKING], in_order, lambda page: {name: 4 - rank for name, rank in in_order(page).items()}),
        ([SCALE], lambda page: {"overall": by_merit(page)}, lambda page: 5),
    ],
)
def test_any_form_is_settled_in_the_console_and_becomes_gold(team, criteria, right, wrong):
    protocol = {"criteria": criteria, "rules": {"adjudicate": "no_majority"}}
    study = team.open_study(cases=1, systems=samples.QUALITY, per_unit=2, **protocol)
    for rater, answer in zip(study.raters(2), (right, wrong), strict=True):
        rater.work(answer)
    page = team.console().visit(f"{study.home}review/adjudicate/")
    while page.outputs:
        page = page.send(**right(page), _cause="rater_error", _evidence="The merit.", _reason="Merit decides.")
    assert [entry["system"] for entry in adjudicated_systems(study, "overall")] == ["Orion", "Lyra", "Vega"]

    later = team.draft(exam={"items": 1}, **protocol)
    later.upload("outputs", samples.outputs(2, samples.QUALITY))
    later.call("POST", "gold/adopt/", json={"study": study.id})
    later.call("POST", "open/")
    later.rater().work(right)
    assert [judgment["hit"] for judgment in later.judgments("exam")] == [True]
    assert "served as gold" in later.caveats()["gold_overlap"]


def test_an_output_has_one_standing_answer_in_the_queue_the_results_the_gold_and_the_pairs(team):
    criteria = [{"key": "overall"}, SCALE | {"key": "tone"}]
    study = team.open_study(1, samples.QUALITY, 2, criteria=criteria, rules={"adjudicate": "any_disagreement"})
    for rater, levels in zip(study.raters(2), ({3: 5, 2: 4, 1: 3}, {3: 5, 2: 5, 1: 3}), strict=True):
        rater.work(
            lambda page, levels=levels: (
                {"overall": "tie"}
                | dict(zip(("tone.a", "tone.b"), map(levels.get, samples.qualities(page)), strict=True))
            )
        )
    assert len(queue(study)) == 2  # Both show Lyra.
    page = team.console().visit(f"{study.home}review/adjudicate/")
    [name] = {radio["name"] for radio in page.html.select("[type=radio]")}
    page.send(**{name: 2}, _cause="rater_error", _evidence="Its tone.", _reason="It is curt.")
    assert queue(study) == []
    means = {entry["system"]: entry["mean"]["value"] for entry in adjudicated_systems(study, "tone")}
    assert means == {"Orion": 5, "Vega": 3, "Lyra": 2}
    gold = list(map(json.loads, study.call("GET", "downloads/gold.jsonl").text.splitlines()))
    assert {(row[side][-2], row[f"answer.tone.{side}"]) for row in gold for side in ("first", "second")} == {
        ("3", 5),
        ("2", 2),
        ("1", 3),
    }
    sent = study.call("POST", "uses/", json={"purpose": "training", "artifact": "m", "criterion": "tone"})
    assert {pair["chosen"][-2] + pair["rejected"][-2] for pair in map(json.loads, sent.text.splitlines())} == {
        "31",
        "32",
        "12",
    }


def test_gold_is_not_taken_for_another_question(team):
    study = team.open_study(per_unit=2)
    for rater in study.raters(2):
        rater.work()
    later = team.draft(criteria=[{"key": "overall", "question": "Which is ruder?"}])
    assert "same key, wording" in later.call("POST", "gold/adopt/", json={"study": study.id}, expect=409)["detail"]


def test_half_a_surrogate_pair_is_refused_like_any_bad_value(team):
    team.open_study().call("POST", "uses/", json={"purpose": "\ud800", "artifact": "m"}, expect=400)


def test_only_units_with_one_right_answer_become_gold(team):
    study = team.open_study(cases=4, per_unit=2, rules={"adjudicate": "no_majority"})
    steady, other = study.raters(2)
    steady.work()
    other.work(lambda page: samples.better_side(page) if "1" in page.prompt else "tie")
    first, second, _ = queue(study)
    settle(study, first)
    settle(study, second, cause="several_right_answers")
    gold = list(map(json.loads, study.call("GET", "downloads/gold.jsonl").text.splitlines()))
    assert {row["prompt"] for row in gold} == {"Question 1?", first["prompt"]}
    assert all("merit 3" in row[row["answer.overall"]] for row in gold)


def test_an_exclusion_keeps_the_row_and_the_pay_and_asks_another_rater(team):
    rules = {"exclude": [{"key": "conflict", "when": "The rater built a system."}]}
    study = team.open_study(cases=3, per_unit=2, pay={"per_task": "1"}, rules=rules)
    fair, partial, spare = study.raters(3)
    fair.work()
    partial.answer(samples.worse_side(partial.look()))
    on_its_way, name = partial.look(), study.judgments()[-1]["rater"]
    body = {"rater": name, "rule": "conflict", "reason": "Works on Lyra."}
    assert study.call("POST", "exclusions/", json=body) == {"excluded": 1, "replaced": 1}
    assert study.call("POST", "exclusions/", json=body) == {"excluded": 0, "replaced": 0}
    assert on_its_way.send(overall="tie").step == "stopped"
    assert [one["flags"] for one in study.judgments() if one["rater"] == name] == [["excluded"], ["surplus"]]
    assert len(spare.work()) == 4
    assert (study.progress()["complete"], len(study.ledger())) == (True, 8)
    found = study.results()
    assert (found["criteria"]["overall"]["counts"]["judgments"], found["study"]["exclusions"][0]["declared"]) == (
        6,
        True,
    )
    assert variants(study)["as_reported"] > variants(study)["with_excluded"]


@pytest.mark.parametrize(
    ("criterion", "answer"),
    [
        ({"key": "overall"}, samples.better_side),
        (SCALE, by_merit),
        (RANKING, in_order),
        (CHECKLIST, ticked),
        (OUTCOME, reported),
    ],
)
def test_the_report_stands_when_every_judgment_is_excluded(team, criterion, answer):
    study = team.open_study(cases=2, systems=samples.QUALITY, criteria=[criterion])
    study.rater().work(answer)
    study.call("POST", "exclusions/", json={"rater": study.judgments()[0]["rater"], "reason": "A trial run."})
    assert study.results()["criteria"]["overall"]["counts"]["judgments"] == 0
    assert "A trial run." in team.console().visit(f"{study.home}results/").text


def test_a_reason_goes_on_record_without_raters_names(team):
    study, (viewer, page) = team.open_study(), team.colleague("viewer")
    study.call("POST", "invitations/", json={"names": ["Will Zébra", "quill.okapi@example.org", "A", "张斑马"]})
    study.rater().answer()
    reason = "A rater will say that zebra, Will, Quill Okapi and 张斑马是 were fast."
    study.call("POST", "exclusions/", json={"judgments": [study.judgments()[0]["id"]], "reason": reason})
    scrubbed = "A rater will say that [rater], [rater], [rater] [rater] and [rater]是 were fast."
    assert [one.every(f"studies/{study.id}/exclusions/")[0]["reason"] for one in (team, viewer)] == [scrubbed] * 2
    assert scrubbed in page.visit(f"{study.home}review/").text


def test_a_rule_that_came_by_amendment_was_not_declared_beforehand(team):
    study = team.open_study()
    study.rater().work()
    body = {"judgments": [study.judgments()[0]["id"]], "rule": "late", "reason": "It displeases."}
    study.call("POST", "exclusions/", json=body, expect=400)
    late = {"rules": {"exclude": [{"key": "late", "when": "We say so."}]}}
    study.call("POST", "amendments/", json={"protocol": late, "reason": "To be tidy."})
    study.call("POST", "close/")
    assert study.call("POST", "exclusions/", json=body) == {"excluded": 1, "replaced": 0}
    assert [row["declared"] for row in study.every("exclusions/")] == [False]
    assert "undeclared_exclusions" in study.caveats()
    team.open_study().call("POST", "exclusions/", json=body | {"rule": ""}, expect=400)


@pytest.mark.parametrize(
    ("criterion", "answer"),
    [
        ({"key": "overall"}, samples.better_side),
        (RANKING, in_order),
        (SCALE | {"best": "lowest"}, lambda p: 4 - by_merit(p)),
    ],
)
def test_exported_preferences_are_recorded_and_spend_the_check(team, criterion, answer):
    study = team.open_study(cases=2, systems=samples.QUALITY, criteria=[criterion])
    same_prompts, unrelated = team.open_study(cases=3), team.draft()
    study.rater().work(answer)
    assert "labels_used" not in same_prompts.caveats()
    study.call("POST", "uses/", json={"purpose": "training"}, expect=400)
    sent = study.call("POST", "uses/", json={"purpose": "judge_tuning", "artifact": "judge-v2"})
    pairs = list(map(json.loads, sent.text.splitlines()))
    assert (len(pairs), {pair["prompt"] for pair in pairs}) == (6, {"Question 1?", "Question 2?"})
    assert all(pair["chosen"] > pair["rejected"] for pair in pairs)
    assert [(use["artifact"], use["pairs"]) for use in study.every("uses/")] == [("judge-v2", 6)]
    assert "no longer an untouched check" in study.caveats()["labels_used"]
    assert "on 2 prompts of these" in same_prompts.caveats()["labels_used"]
    assert "labels_used" not in unrelated.caveats()
