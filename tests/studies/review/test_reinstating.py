"""An answer that was on screen when a decision landed, after that decision is lifted. All raters are simulated."""

import csv
import io
from datetime import timedelta

import pytest
from django.db import IntegrityError, transaction

from juryroom import analyze
from studies.exchange import integrity
from studies.models import Reinstatement, Study
from studies.work.undo import TIME_TO_NOTICE
from tests.raters.work.test_appeals import exclude, flags, lift
from tests.support import samples

pytestmark = pytest.mark.usefixtures("rows")


def pause(study, rater):
    return study.call("POST", f"raters/{rater.name}/pause/", json={"reason": "A doubt."})["decision"]


def answer_under(decide, study, rater, label="first"):
    on_screen = rater.look()
    decision = decide(study, rater)
    on_screen.send(overall=label, follow=False)
    return decision


def counted(study):
    assert list(integrity.find_faults(Study.objects.get(pk=study.id))) == []
    return study.results()["criteria"]["overall"]["counts"]["judgments"]


@pytest.mark.parametrize("decide", [pause, exclude])
@pytest.mark.parametrize("appeals", [True, False])
def test_it_counts_everywhere_once_the_decision_is_lifted(team, tmp_path, decide, appeals):
    study = team.open_study(cases=2, pay={"per_task": "1"})
    rater = study.rater()
    rater.answer()
    decision = answer_under(decide, study, rater)
    assert (flags(study)[1], "surplus" in study.caveats()) == (["surplus"], True)
    if appeals:
        rater.account().send(appeal="I was careful.")
    lift(team, decision)
    assert (flags(study), counted(study), study.progress()["complete"]) == ([[], []], 2, True)
    assert ("surplus" in study.caveats(), len(study.ledger()), study.rater().look().step) == (False, 2, "done")
    download = study.call("GET", "downloads/judgments.csv").text
    assert (len(list(csv.DictReader(io.StringIO(download)))), "surplus" in download) == (2, False)
    (bundle := tmp_path / "bundle.zip").write_bytes(study.call("GET", "bundle/").content)
    assert analyze(bundle).results["criteria"]["overall"]["counts"]["judgments"] == 2
    with pytest.raises(IntegrityError), transaction.atomic():
        Reinstatement.objects.update(slot=None)


@pytest.mark.parametrize(("other_is_first", "expected"), [(True, [["surplus"], []]), (False, [[], ["surplus"]])])
def test_its_slot_is_filled_once_and_both_raters_are_paid(team, other_is_first, expected):
    study = team.open_study(cases=1, pay={"per_task": "1"})
    rater, other = study.raters(2)
    decision = answer_under(pause, study, rater)
    page = other.look()
    steps = [lambda: page.send(overall="first"), lambda: lift(team, decision)]
    for step in steps if other_is_first else reversed(steps):
        step()
    assert (flags(study), counted(study), len(study.ledger())) == (expected, 1, 2)


def test_it_waits_for_every_decision_that_landed_on_it(team):
    study = team.open_study(cases=1)
    rater = study.rater()
    first, second = answer_under(lambda *who: (pause(*who), exclude(*who)), study, rater)
    lift(team, first)
    assert flags(study) == [["surplus"]]
    lift(team, second)
    assert (flags(study), counted(study)) == ([[]], 1)


def test_it_can_be_excluded_replaced_and_restored_like_any_other(team):
    study = team.open_study(cases=1)
    rater, other = study.raters(2)
    lift(team, answer_under(pause, study, rater))
    decision = exclude(study, rater)
    other.answer()
    assert (flags(study), counted(study)) == ([["excluded"], []], 1)
    lift(team, decision)
    assert (flags(study), counted(study)) == ([[], ["surplus"]], 1)


def test_as_a_replacement_it_gives_way_to_the_judgment_that_comes_back(team):
    study = team.open_study(cases=1)
    original, stand_in = study.raters(2)
    original.answer()
    decision = exclude(study, original)
    lift(team, answer_under(pause, study, stand_in))
    assert (flags(study), counted(study)) == ([["excluded"], []], 1)
    lift(team, decision)
    assert (flags(study), counted(study)) == ([[], ["surplus"]], 1)


def test_an_answer_that_came_after_the_closing_stays_surplus(team, clock):
    study = team.open_study(cases=1)
    rater = study.rater()
    on_screen, decision = rater.look(), pause(study, rater)
    study.call("POST", "close/")
    clock.shift(timedelta(seconds=1))
    on_screen.send(overall="first")
    lift(team, decision)
    assert flags(study) == [["surplus"]]


@pytest.mark.parametrize("sent_first", [True, False])
def test_lifting_an_excluded_batch_brings_in_the_answer_on_screen(team, clock, sent_first):
    study = team.open_study(cases=9, rules={"too_fast": {"seconds": 2, "action": "exclude_batch"}})
    rater = study.rater()
    for _ in range(8):
        rater.answer(samples.taking(clock, 1))
    on_screen = rater.look()
    team.watch_raters()
    clock.shift(TIME_TO_NOTICE)
    steps = [lambda: on_screen.send(overall="first"), lambda: lift(team, team.every("decisions/")[0]["id"])]
    for step in steps if sent_first else reversed(steps):
        step()
    assert (counted(study), study.progress()["complete"]) == (9, True)
