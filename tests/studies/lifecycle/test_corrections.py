"""Correcting a wording, having items judged again under a new one, and raising the judgments for each item."""

from collections import Counter

import pytest

from tests.support import samples
from tests.support.crowd import NO_BREAKS
from tests.support.growth import codes, counted, sound

TYPO, MENDED = ({"criteria": [{"key": "overall", "question": f"Which is {word}?"}]} for word in ("corect", "correct"))
EXAM = {"gold": samples.gold(exam=2), "exam": {"items": 2}}


def amend(study, protocol, expect=201, **options):
    return study.call(
        "POST", "amendments/", json={"protocol": protocol, "reason": "A reason.", **options}, expect=expect
    )


def test_a_correction_keeps_every_judgment_and_shows_its_diff(team):
    study = team.open_study(cases=4, **TYPO)
    (rater := study.rater()).answer(), rater.answer()
    assert '"correction": true' in amend(study, MENDED, expect=409)["detail"]
    assert amend(study, MENDED, correction=True)["correction"]
    assert "Which is correct?" in rater.work()[0].text
    results = sound(study)
    assert (counted(results), results["as_preregistered"], codes(results) & {"reworded", "amended"}) == (4, None, set())
    assert len(study.call("GET", "downloads/votes.csv").text.splitlines()) == 1 + 4
    report = team.console().visit(f"{study.home}report/").html
    assert "corect" in report.text and report.select_one("dt .badge").text == "correction"


def test_a_finished_study_can_be_corrected_and_keeps_its_gate(team):
    analysis = {"candidate": "Orion", "baseline": "Lyra", "generalize_to": ["cases"]}
    study = team.open_study(cases=12, analysis=analysis, **TYPO, **NO_BREAKS)
    study.rater().work()
    amend(study, MENDED, correction=True)
    assert sound(study)["gate"]["status"] == "pass"


def test_a_qualification_holds_across_a_correction_and_so_does_a_pause(team):
    study = team.open_study(cases=2, per_unit=2, **TYPO, **EXAM)
    passed, paused = study.raters(2)
    passed.work(), paused.work()
    amend(study, MENDED, correction=True)
    later = team.open_study(cases=1, **MENDED, **EXAM)
    study.call("POST", f"raters/{paused.name}/pause/", json={"reason": "Careless."})
    assert not samples.is_gold(later.invite(passed).consent().look())
    assert samples.is_gold(later.invite(paused).consent().look())


def test_the_report_says_when_answers_change_after_a_correction(team):
    study = team.open_study(cases=30, **TYPO, **NO_BREAKS)
    rater = study.rater()
    for _ in range(15):
        rater.answer()
    amend(study, MENDED, correction=True)
    rater.work(samples.worse_side)
    assert "correction_differs" in codes(sound(study))


def test_a_rewording_can_have_its_items_judged_again_by_the_same_raters(team):
    study = team.open_study(cases=3, per_unit=2, pay={"per_task": "0.10", "currency": "USD"}, **TYPO)
    first, second = study.raters(2)
    first.work(), second.answer()
    preview = amend(study, MENDED, expect=200, judge_again=True, dry_run=True)
    assert (preview["judgments_set_aside"], preview["judgments_asked"], preview["cost"]["amount"]) == (4, 4, "0.40")
    assert amend(study, MENDED, judge_again=True)["judgments_asked"] == 4
    assert (study.progress()["filled"], study.progress()["slots"]) == (4, 10)
    first.work(), second.work()
    results = sound(study)
    assert (counted(results), results["criteria"]["overall"]["earlier_revisions"][0]["counts"]["judgments"]) == (6, 4)
    assert "units_withdrawn" not in codes(results)


def test_the_report_lists_changes_in_order_and_says_which_wording_was_preregistered(team):
    study = team.open_study(cases=2, claim="Orion wins.", **TYPO)
    (rater := study.rater()).work()
    study.add(samples.outputs(3)), amend(study, MENDED, judge_again=True), study.add(samples.outputs(4))
    rater.work(), study.results()
    report = team.console().visit(f"{study.home}report/")
    kinds = [term.text for term in report.html.select("dt") if term.text in ("Addition", "Amendment")]
    assert kinds == ["Addition", "Amendment", "Addition"] and "On the first wording of" in report.text


def test_raising_the_count_asks_for_the_other_order_and_reopens(team):
    study = team.open_study(cases=4)
    first, second = study.raters(2)
    first.work(), study.call("POST", "close/")
    assert amend(study, {"design": {"judgments_per_unit": 2}})["judgments_asked"] == 4
    assert study.add(samples.outputs(5))["judgments"] == 2
    first.work(), second.work()
    shown = Counter((row["case"], row["systems"][0]) for row in study.judgments("work"))
    assert (set(shown.values()), counted(sound(study))) == ({1}, 10)
    assert "not lowered" in amend(study, {"design": {"judgments_per_unit": 1}}, expect=409)["detail"]


def test_a_study_with_interim_checks_takes_only_a_correction(team):
    study = team.open_study(cases=40, analysis={"looks": 2}, **TYPO)
    assert "only be corrected" in amend(study, MENDED, expect=409, set_aside=True)["detail"]
    assert "one or the other" in amend(study, MENDED, expect=400, set_aside=True, correction=True)["detail"]
    amend(study, MENDED, correction=True)


def test_an_item_that_is_open_on_a_screen_is_judged_again_too(team):
    study = team.open_study(cases=6, **TYPO)
    raters = study.raters(3)
    raters[0].answer()
    pages = [rater.look() for rater in raters]
    amend(study, MENDED, judge_again=True)
    for page, rater in zip(pages, raters, strict=True):
        page.send(overall=samples.better_side(page)), rater.work()
    assert counted(sound(study)) == 6


@pytest.mark.parametrize("answered_meanwhile", [0, 2])
@pytest.mark.parametrize("how", ["set_aside", "judge_again"])
def test_going_back_to_a_wording_takes_its_judgments_back_and_buys_none_twice(team, answered_meanwhile, how):
    study = team.open_study(cases=4, per_unit=2, pay={"per_task": "0.10"}, **TYPO)
    first, second = study.raters(2)
    first.work(), second.answer()
    amend(study, MENDED, judge_again=True)
    for _ in range(answered_meanwhile):
        first.answer()
    assert amend(study, TYPO, **{how: True})["judgments_asked"] == 0
    first.work(), second.work()
    assert (counted(sound(study)), len(study.ledger())) == (8, 8 + answered_meanwhile)


def test_a_preview_warns_of_the_stricter_bound_and_of_the_budget(team):
    study = team.open_study(cases=2, pay={"per_task": "0.10", "budget": "2.00"})
    assert study.add(samples.outputs(3), dry_run=True)["notes"] == []
    study.rater().work()
    over_budget, stricter = study.add(samples.outputs(100), dry_run=True)["notes"]
    assert "more than the budget has left" in over_budget and "stricter bound" in stricter
    assert amend(study, {"design": {"judgments_per_unit": 2}}, expect=200, dry_run=True)["notes"] == [stricter]


def test_going_back_on_one_question_leaves_items_to_be_judged_again_on_another(team):
    def wording(overall, tone):
        return {"criteria": [{"key": "overall", "question": overall}, {"key": "tone", "question": tone}]}

    study = team.open_study(cases=2, **wording("Better?", "Kinder?"))
    study.rater().work(lambda page: {"overall": "first", "tone": "first"})
    amend(study, wording("More correct?", "Kinder?"), judge_again=True)
    amend(study, wording("More correct?", "Warmer?"), set_aside=True)
    amend(study, wording("More correct?", "Kinder?"), set_aside=True)
    study.rater().work(lambda page: {"overall": "first", "tone": "first"})
    assert counted(sound(study)) == 2
