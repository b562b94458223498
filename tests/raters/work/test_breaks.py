from datetime import timedelta

from tests.support import samples


def test_a_break_follows_each_batch_on_any_device(team, clock):
    study = team.open_study(cases=5, breaks={"batch_size": 2, "minutes": 5})
    rater = study.rater()
    assert [page.step for page in rater.work()] == ["task", "task", "break"]
    rater.session = team.new_session()
    clock.shift(timedelta(minutes=4, seconds=59))
    assert (rater.look().send().step, study.progress()["leased"]) == ("break", 0)
    clock.shift(timedelta(seconds=1))
    assert [page.step for page in rater.work()] == ["task", "task", "break"]
    assert [(row["batch"], row["position"]) for row in study.judgments()] == [(1, 1), (1, 2), (2, 1), (2, 2)]


def test_a_required_break_counts_as_working_time(team, clock):
    study = team.open_study(breaks={"batch_size": 1, "minutes": 5})
    rater = study.rater()
    rater.work()
    clock.shift(timedelta(hours=1))
    rater.look()
    assert team.every(f"studies/{study.id}/raters/")[0]["active_seconds"] == 300


def test_nobody_sits_out_a_break_with_no_work_after_it(team):
    assert team.open_study(cases=2, breaks={"batch_size": 2}).rater().work()[-1].step == "done"


def test_the_daily_limit_takes_the_last_answer_and_then_holds_for_the_day(team, clock):
    study = team.open_study(breaks={"daily_hours": 0.25})
    rater = study.rater()
    page = rater.look()
    clock.shift(timedelta(minutes=20))
    assert "enough for today" in page.send(overall="first").text
    assert len(study.judgments()) == 1
    clock.shift(timedelta(hours=24))
    assert rater.look().step == "task"


def in_two_studies(team, **breaks):
    strict, lax = (
        team.open_study(cases=9, breaks=breaks),
        team.open_study(cases=9, breaks={"minutes": 0, "daily_hours": 0}),
    )
    rater = strict.rater()
    return strict, rater, lax.invite(rater).consent()


def test_a_batch_and_its_break_hold_in_a_study_that_has_none(team, clock):
    _, here, there = in_two_studies(team, batch_size=3, minutes=5)
    here.answer()
    assert [page.step for page in there.work()] == ["task", "task", "break"]
    assert here.look().step == "break"
    clock.shift(timedelta(minutes=5))
    assert there.work()[-1].step == "done"


def test_the_daily_hours_hold_in_a_study_that_has_none(team, clock):
    _, here, there = in_two_studies(team, daily_hours=0.5)
    here.answer(samples.taking(clock, 1000)), there.answer(samples.taking(clock, 1000))
    assert ["enough for today" in rater.look().text for rater in (here, there)] == [True, True]


def test_switching_studies_releases_the_task_and_brings_the_same_one_back(team):
    strict, here, there = in_two_studies(team)
    first = here.look()
    there.look()
    assert strict.progress()["leased"] == 0
    assert (here.look().fields(), strict.progress()["leased"]) == (first.fields(), 1)


def test_an_old_page_is_stored_and_starts_the_break_anew(team, clock):
    strict, here, there = in_two_studies(team, batch_size=2, minutes=5)
    here.answer()
    kept = here.look()
    assert there.work()[-1].step == "break"
    clock.shift(timedelta(minutes=4))
    assert (kept.send(overall="first").step, len(strict.judgments())) == ("break", 2)
    clock.shift(timedelta(minutes=4))
    assert there.look().step == "break"


def test_the_break_page_says_what_was_earned_with_the_floor(team, clock):
    study = team.open_study(breaks={"batch_size": 1}, pay={"per_task": "0.10", "hourly_floor": "12"})
    page = study.rater().work(samples.taking(clock, 60))[-1]
    assert "earned $0.10, which the hourly minimum brings to $1.20" in page.text
    assert page.html.select_one("[role=timer]")["data-seconds"] == "300.0"
