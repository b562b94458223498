"""A standing leaderboard's board and gate, and the board of a series. Apart from LLMFAO's, the raters are simulated."""

import csv
from collections import defaultdict

import pytest
from django.utils import timezone

from studies.design.layout import PlannedUnit
from studies.lifecycle.additions.asking import ask_for
from studies.models import Judgment, Participant, Study, Task
from studies.work import material
from studies.work.locking import change_study
from tests.studies.lifecycle.test_placing import judge_all, open_board, outputs
from tests.support import samples
from tests.support import team as support
from tests.support.growth import sound
from tests.support.needs import shared

SIDES = {"left": "first", "right": "second", "tie": "tie"}
FIXED_PANEL = {"generalize_to": ["cases"]}


def gate(study, candidate, baseline, expect=200):
    return study.call("GET", "gate/", params={"candidate": candidate, "baseline": baseline}, expect=expect)


def standing(results):
    return [(row["system"], row["status"]) for row in results["board"]["systems"]]


def test_an_entrant_is_added_waited_for_and_gated(team):
    study = open_board(team, 40, "Lyra", "Vega", analysis=FIXED_PANEL)
    raters = study.raters(2)
    judge_all(study, raters)
    study.add(outputs(40, "Orion"), baseline="Lyra")
    study.results()
    assert [gate(study, "Orion", "Lyra")[key] for key in ("status", "final")] == ["undecided", False]
    judge_all(study, raters)
    results, passed = sound(study), gate(study, "Orion", "Vega")
    assert standing(results) == [("Orion", "placed"), ("Lyra", "placed"), ("Vega", "placed")]
    assert [len(row["history"]) for row in results["board"]["systems"]] == [1, 2, 2]
    assert (passed["status"], gate(study, "Vega", "Orion")["status"]) == ("pass", "fail")
    assert "3 entrants have been tried" in passed["markdown"]
    assert "no system Orien" in gate(study, "Orien", "Lyra", expect=400)["detail"]
    assert "3 entrants have been tried" in team.console().visit(f"{study.home}report/").text


def test_a_retired_system_keeps_its_record_gets_no_work_and_can_come_back(team):
    study = open_board(team, 4, "Orion", "Lyra", "Vega", opponents=2)
    (rater := study.rater()).answer(), rater.answer(), rater.answer(), rater.answer()
    page = team.console().visit(f"{study.home}retirement/?system=Orion")
    assert "Retired Orion." in page.send("main form.card").text
    owed = 12 - study.progress()["slots"]
    study.add(outputs(4, "Deneb"))
    judge_all(study, [rater])
    assert not any("Orion" in row["systems"] for row in study.judgments("work")[4:])
    results = sound(study)
    assert (standing(results)[-1], results["board"]["entrants"]) == (("Orion", "retired"), 4)
    assert study.call("POST", "systems/return/", json={"systems": ["Orion"]})["judgments"] == owed
    judge_all(study, [rater])
    assert ("Orion", "placed") in standing(sound(study))


def test_only_a_leaderboard_takes_any_pair(team):
    study = team.open_study(analysis={"candidate": "Orion", "baseline": "Lyra"})
    assert "Only a leaderboard" in gate(study, "Lyra", "Orion", expect=409)["detail"]


def test_the_studies_of_a_series_make_one_board_without_those_that_are_sealed(team):
    def version(*systems, **analysis):
        document = {"title": "Weekly", "criteria": [{"key": "overall"}], "design": {"judgments_per_unit": 1}}
        created = team.call("POST", "studies/?series=weekly", json=document | {"analysis": analysis})
        study = support.Study(team, created["id"])
        study.upload("outputs", samples.outputs(3, systems)), study.call("POST", "open/")
        study.rater().work()
        return study

    first = version("Lyra", "Vega")
    version("Orion", "Vega", sealed=True)
    first.call("GET", "history/board/", expect=409)
    correction = {"protocol": {"instructions": "Read both."}, "reason": "A typo.", "correction": True}
    version("Orion", "Lyra").call("POST", "amendments/", json=correction)
    board = first.call("GET", "history/board/")
    assert ([row["system"] for row in board["ranking"]], len(board["studies"])) == (["Orion", "Lyra", "Vega"], 2)
    assert "simulated_raters" in {caveat["code"] for caveat in board["caveats"]}
    assert "All versions on one board" in team.console().visit(f"{first.home}history/").text


@pytest.mark.usefixtures("rows")
def test_llmfao_replayed_in_five_additions_ends_at_the_reference_ranking(team):
    """LLMFAO is by Dmitry Ustalov and his crowd annotators, CC BY 4.0."""
    with shared("data/llmfao/crowd-comparisons.csv").open() as file:
        votes = list(csv.DictReader(file))
    with shared("data/llmfao/expected-bradley-terry.csv").open() as file:
        expected = {row["system"]: float(row["log_strength"]) for row in csv.DictReader(file)}
    systems, prompts = sorted(expected), sorted({vote["prompt"] for vote in votes})
    study = open_board(team, 0)
    workers = sorted({vote["worker"] for vote in votes})
    joined = dict(zip(workers, (rater.name for rater in study.raters(len(workers))), strict=True))
    for step in range(5):
        new, present = systems[12 * step : 12 * step + 12], set(systems[: 12 * step + 12])
        rows = [
            {"case": case, "prompt": f"Prompt {case}", "system": name, "output": "Text."}
            for case in prompts
            for name in new
        ]
        assert study.add(rows)["systems_added"] == new
        pairs = [(vote, {vote["left"], vote["right"]}) for vote in votes]
        replay(study, [vote for vote, pair in pairs if pair <= present and not pair.isdisjoint(new)], joined)
    results = study.results()
    ranking = results["criteria"]["overall"]["ranking"]
    assert {row["system"]: row["strength"]["value"] for row in ranking} == pytest.approx(expected, abs=1e-6)
    assert (results["criteria"]["overall"]["counts"]["judgments"], len(results["board"]["steps"])) == (8931, 5)


def replay(study, votes, joined):
    """Asks for the pairs that the crowd was shown, and stores their votes in bulk."""
    by_unit = defaultdict(list)
    for vote in votes:
        by_unit[vote["prompt"], *sorted([vote["left"], vote["right"]])].append(vote)
    with change_study(Study.objects.get(), "study.place", actor="test") as board:
        keys, last = dict(board.cases.values_list("pk", "key")), board.units.order_by("pk").last()
        cases = {keys[case.id]: case for case in material.candidates_of(board.protocol, keys)}
        shown = {(key, *pair): [one for one in cases[key].outputs if one.system in pair] for key, *pair in by_unit}
        ask_for(board, [PlannedUnit(cases[name[0]], outputs, [1]) for name, outputs in shown.items()])
    units = {tuple(unit.outputs): unit for unit in board.units.filter(pk__gt=last.pk if last else 0)}
    raters, now = {row.rater.pseudonym: row for row in Participant.objects.select_related("rater")}, timezone.now()
    tasks, judgments = [], []
    for name, own in by_unit.items():
        unit = units[tuple(str(output.id) for output in shown[name])]
        for vote in own:
            who = raters[joined[vote["worker"]]]
            both = {"organization_id": board.organization_id, "purpose": "work", "unit": unit, "order": [0, 1]}
            both |= {"rater": who.rater, "rubric_hash": board.rubric_hash}
            tasks.append(Task(**both, participant=who, state="answered", served_at=now, leased_until=now))
            answer = {"systems": [vote["left"], vote["right"]], "labels": {"overall": SIDES[vote["winner"]]}}
            answer |= dict.fromkeys(("late", "surplus", "too_fast", "reported"), False)
            answer |= {"outputs": unit.outputs, "lengths": [5, 5], "state": "answered", "population": "crowd"}
            times = {"started_at": now, "submitted_at": now, "seconds": 9, "interface_revision": 1}
            where = {"study": board, "case_id": unit.case_id, "protocol_hash": board.protocol_hash}
            judgments.append(Judgment(**both, **answer, **times, **where, task=tasks[-1]))
    Task.objects.bulk_create(tasks), Judgment.objects.bulk_create(judgments)
