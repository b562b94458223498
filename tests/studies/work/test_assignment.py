from collections import Counter
from datetime import timedelta

from tests.support import samples


def test_dropouts(team, clock):
    study = team.open_study(cases=4, design={"lease_minutes": 30})
    leaver, stayer = study.raters(2)
    submitted, abandoned = leaver.answer(**{"overall.rationale": "It is fuller."}), leaver.look()

    *tasks, waiting = stayer.work()
    assert (len(tasks), waiting.step) == (2, "wait")
    assert (study.progress()["filled"], study.progress()["complete"]) == (3, False)

    clock.shift(timedelta(minutes=31))
    last, done = stayer.work()
    assert (last.prompt, done.step) == (abandoned.prompt, "done")
    assert len({page.prompt for page in (submitted, *tasks, last)}) == 4
    assert study.judgments()[0]["rationales"] == {"overall": "It is fuller."}
    assert (len(study.judgments()), study.progress()["complete"]) == (4, True)


def test_previews_count_toward_nothing(team):
    """The two conditions are the two display orders of one pair."""
    study = team.draft(design={"judgments_per_unit": 4}, pay={"per_task": "0.10"})
    study.upload("outputs", samples.outputs(1))
    console = team.console()
    for _ in range(3):
        assert len(console.visit(f"{study.home}preview/").outputs) == 2
        assert len(study.call("GET", "preview/")["outputs"]) == 2
    study.call("POST", "open/")
    console.visit(f"{study.home}preview/?overall=first")
    assert (study.judgments(), study.ledger(), study.progress()["leased"]) == ([], [], 0)

    for rater in study.raters(4):
        rater.answer()
    assert Counter(judgment["systems"][0] for judgment in study.judgments()) == {"Orion": 2, "Lyra": 2}
    assert len(study.ledger()) == study.results()["criteria"]["overall"]["counts"]["judgments"] == 4


def test_a_rater_never_gets_a_unit_twice(team):
    study = team.open_study(cases=3, per_unit=2)
    assert [page.step for page in study.rater().work()] == ["task"] * 3 + ["done"]
    assert study.progress()["new_raters_needed"] == 1


def test_cases_do_not_come_in_the_order_of_the_file(team):
    prompts = [page.prompt for page in team.open_study(cases=15).rater().work()[:-1]]
    in_file = [f"Question {case}?" for case in range(1, 16)]
    assert set(prompts) == set(in_file)
    assert prompts not in (in_file, sorted(in_file))


def test_part_judged_units_come_first(team):
    first, second = team.open_study(cases=10, per_unit=2).raters(2)
    assert first.answer().prompt == second.look().prompt


def test_the_link_leads_back_to_the_same_task_on_any_device(team):
    rater = team.open_study().rater()
    before = rater.look()
    rater.session = team.new_session()
    assert (rater.look().fields(), rater.look().outputs) == (before.fields(), before.outputs)


def test_a_late_answer_takes_its_slot_if_that_is_still_free(team, clock):
    study = team.open_study(cases=1)
    page = study.rater().look()
    clock.shift(timedelta(hours=5))
    page.send(overall="first")
    [judgment] = study.judgments()
    assert (judgment["flags"], judgment["seconds"], study.progress()["complete"]) == (["late"], 30 * 60, True)


def test_a_late_answer_whose_slot_is_gone_is_paid_and_left_out(team, clock):
    study = team.open_study(cases=1, pay={"per_task": "0.10"})
    slow, quick = study.raters(2)
    page = slow.look()
    clock.shift(timedelta(hours=1))
    quick.answer()
    assert page.send(overall="first").step == "done"
    assert [judgment["flags"] for judgment in study.judgments()] == [[], ["late", "surplus"]]
    assert [entry["amount"] for entry in study.ledger()] == ["0.10", "0.10"]
    results = study.results()
    assert results["criteria"]["overall"]["counts"]["judgments"] == 1
    assert "surplus" in {caveat["code"] for caveat in results["caveats"]}


def test_an_answer_that_comes_after_closing_is_paid_and_left_out(team):
    study = team.open_study(pay={"per_task": "0.10"})
    page = study.rater().look()
    study.call("POST", "close/")
    assert page.send(overall="first").step == "done"
    assert (study.judgments()[0]["flags"], study.ledger()[0]["amount"]) == (["surplus"], "0.10")


def test_abstaining_passes_a_unit_on_twice_at_most(team):
    study = team.open_study(cases=1, pay={"per_task": "0.10"})
    for rater, filled in zip(study.raters(3), (0, 0, 1), strict=True):
        rater.answer("abstain")
        assert (rater.look().step, study.progress()["filled"]) == ("done", filled)
    assert {(entry["kind"], entry["amount"]) for entry in study.ledger()} == {("skip", "0.00")}


def test_the_other_undecided_answers_fill_their_slots(team):
    study = team.open_study(cases=4)
    rater, labels = study.rater(), ["tie", "both_bad", "unknown", "not_applicable"]
    for label in labels:
        rater.answer(label)
    assert [judgment["labels"]["overall"] for judgment in study.judgments()] == labels
    assert study.progress()["complete"]
