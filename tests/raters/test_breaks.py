from datetime import timedelta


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
