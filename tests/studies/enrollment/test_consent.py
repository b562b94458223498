"""Consent, skipping and reporting, and leaving."""

from tests.support import samples
from tests.support.pages import Rater


def skip(page, **more):
    return page.send("form:has([name=_skip])", **more)


def test_it_states_all_that_a_rater_agrees_to_and_is_kept(team):
    study = team.open_study(
        gold=samples.gold(exam=1, hidden=2),
        exam={"items": 1},
        checks={"repeats": 0.02},
        content_warning="Some replies describe injuries.",
        pay={"per_task": "0.12", "hourly_floor": "12"},
    )
    rater = Rater(team.new_session(), study.links(1)[0])
    shown = rater.look()
    for fact in (
        "injuries",
        "$0.12",
        "at least $12.00 an hour",
        "known answer",
        "paused",
        "twice",
        "reviewer",
        "365 days",
    ):
        assert fact in shown.text
    [consent] = rater.consent().data()["studies"][0]["consents"]
    assert consent["version"] == 1
    assert all(text in shown.text for _, text in consent["terms"])


def test_changed_terms_are_agreed_to_anew_and_other_amendments_are_not(team):
    study = team.open_study()
    rater, stale = study.rater(), Rater(team.new_session(), study.links(1)[0]).look()
    study.amend(claim="Orion wins.")
    page = rater.look()
    study.amend(content_warning="Injuries.")
    asked = page.send(overall="first")
    assert (asked.step, "have changed" in asked.text, len(study.judgments())) == ("consent", True, 1)
    assert (asked.send().step, stale.send().step) == ("task", "consent")
    assert [one["version"] for one in rater.data()["studies"][0]["consents"]] == [1, 2]


def test_demographics_are_asked_only_if_declared_and_shown_only_as_counts(team):
    assert Rater(team.new_session(), team.open_study().links(1)[0]).look().html.select("select") == []
    study = team.open_study(recruit={"demographics": [{"key": "age", "question": "Age?", "options": ["Young", "Old"]}]})
    for url, answer in zip(study.links(3), ("Old", "", "Ancient"), strict=True):
        assert Rater(team.new_session(), url).look().send(**{"_about.age": answer}).step == "task"
    assert study.progress()["demographics"] == {"age": {"Young": 0, "Old": 1}}
    assert "Old" not in str([study.every("raters/"), study.call("GET", "downloads/raters.csv").text])


def test_a_skipped_unit_goes_to_another_rater_and_the_lead_sees_how_often(team):
    study = team.open_study(cases=1, pay={"per_task": "0.10"})
    first, second = study.raters(2)
    assert (skip(first.look()).step, second.look().step) == ("done", "task")
    assert [(one["state"], one["labels"]) for one in study.judgments()] == [("skipped", {"overall": "abstain"})]
    assert (study.every("raters/")[0]["skipped"], study.ledger()[0]["amount"], study.alerts()) == (1, "0.00", [])


def test_a_skip_in_the_exam_is_never_scored_and_another_item_replaces_it(team):
    study = team.open_study(gold=samples.gold(exam=4), exam={"items": 3, "pass_mark": 1})
    rater = study.rater()
    skipped = rater.look()
    assert "Exam item 1 of 3" in skip(skipped).text
    *items, review = rater.work(until=["review"])
    assert "You got 3 of 3 right" in review.text
    assert skipped.prompt not in {page.prompt for page in items}


def test_skipping_is_no_way_round_the_exam_and_no_failure_either(team):
    study = team.open_study(gold=samples.gold(exam=4), exam={"items": 4})
    rater = study.rater()
    rater.answer()
    last = [skip(rater.look()) for _ in range(3)][-1]
    assert (last.step, "does not count as a failed exam" in last.text) == ("stopped", True)
    assert team.call("GET", f"raters/{rater.name}/")["exams"] == []


def test_skipped_hidden_gold_is_replaced_and_looks_like_any_skip(team):
    study = team.open_study(cases=9, gold=samples.gold(hidden=4), exam={"items": 0}, checks={"hidden_gold": 0.5})
    rater = study.rater()
    while not samples.is_gold(page := rater.look()):
        rater.answer()
    after = skip(page)
    assert (samples.is_gold(after), after.prompt != page.prompt) == (True, True)
    assert after.html.header.strong.text == page.html.header.strong.text
    assert study.results()["raters"][0]["gold_accuracy"]["n"] == 0


def test_a_report_reaches_the_inbox_and_the_item_can_be_withdrawn(team):
    study = team.open_study(cases=2, per_unit=2)
    first, second = study.raters(2)
    reported = first.look()
    skip(reported, _note="<b>Gore</b>", _report="yes")
    [alert] = study.alerts()
    assert (alert["kind"], alert["report"]) == ("reported", "<b>Gore</b>")
    inbox = team.console().visit("/o/acme/inbox/")
    assert ("<b>Gore</b>" in inbox.text, inbox.prompt) == (True, reported.prompt)
    inbox.send("form[action$='withdraw-item/']")
    assert [page.prompt != reported.prompt for page in second.work()[:-1]] == [True]
    assert "units_withdrawn" in study.caveats()


def test_leaving_frees_the_task_keeps_the_pay_and_can_be_undone(team):
    study = team.open_study(pay={"per_task": "0.10"})
    rater = study.rater()
    rater.answer()
    left = rater.look().send("form:has([name=_leave])")
    assert (left.step, "$0.10" in left.text, study.progress()["leased"]) == ("done", True, 0)
    assert (study.judgments()[0]["flags"], team.every("decisions/")) == ([], [])
    assert left.send().step == "task"
