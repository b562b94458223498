from datetime import timedelta

from tests.support import samples
from tests.support.pages import Rater


def beat(page, seconds, expect=204):
    sent = page.session.post(page.response.url, data={"_beat": page.fields()["_task"], "_active": seconds})
    assert sent.status_code == expect


def active(study):
    return study.every("raters/")[0]["active_seconds"]


def test_time_counted_twice(team, clock):
    """Forty seconds, an hour with the page closed, and twenty more."""
    study = team.open_study()
    rater = study.rater()
    page = rater.look()
    for seconds in (15, 15, 10):
        clock.shift(timedelta(seconds=seconds))
        beat(page, seconds)
    clock.shift(timedelta(hours=1))
    page = rater.look()
    clock.shift(timedelta(seconds=20))
    page.send(overall="first", _active=20)
    assert (study.judgments()[0]["seconds"], active(study)) == (60, 60)


def test_two_tabs_count_once_and_no_page_can_claim_more_than_has_passed(team, clock):
    study = team.open_study(design={"lease_minutes": 2})
    page = study.rater().look()
    clock.shift(timedelta(seconds=10))
    [beat(page, seconds) for seconds in (10, 10, 9999, -5, "nan", "x")]
    assert active(study) == 10
    clock.shift(timedelta(hours=1))
    page.send(overall="first", _active=3600)
    assert active(study) == 120


def test_instructions_training_exam_feedback_and_breaks_are_all_paid_time(team, clock):
    study = team.open_study(
        cases=2,
        gold=samples.gold(training=1, exam=1),
        exam={"items": 1},
        breaks={"batch_size": 1},
        pay={"per_hour": "12"},
    )
    rater = Rater(team.new_session(), study.links(1)[0])
    while (page := rater.look()).step != "done":
        clock.shift(timedelta(minutes=5 if page.step == "break" else 1))
        page.send(**({"overall": samples.better_side(page)} if page.html.select("[type=radio]") else {}))
    # The consent, four answers, two pages of feedback and one break.
    assert (active(study), study.progress()["spending"]["earned"]) == (12 * 60, "2.40")


def test_a_page_of_instructions_that_lay_open_is_capped(team, clock):
    study = team.open_study()
    page = Rater(team.new_session(), study.links(1)[0]).look()
    clock.shift(timedelta(days=3))
    page.send(), page.send()
    assert active(study) == 600


def test_a_forgotten_tab_of_another_study_takes_no_time(team, clock):
    unpaid, paid = team.open_study(), team.open_study(pay={"per_hour": "36"})
    forgotten = (rater := unpaid.rater()).look()
    page = paid.invite(rater).consent().look()
    for _ in range(3):
        clock.shift(timedelta(seconds=15))
        beat(forgotten, 15, expect=202), beat(page, 15)
    page.send(overall="first", _active=0)
    assert (active(unpaid), active(paid), paid.ledger()[0]["amount"]) == (0, 45, "0.45")


def test_the_study_that_requires_a_break_pays_for_it(team, clock):
    strict = team.open_study(pay={"per_hour": "12"}, breaks={"batch_size": 2, "minutes": 5})
    lax = team.open_study(breaks={"minutes": 0})
    (rater := strict.rater()).answer()
    (elsewhere := lax.invite(rater).consent()).answer()
    assert (elsewhere.look().step, rater.look().step) == ("break", "break")
    assert (active(strict), active(lax)) == (300, 0)


def test_a_break_that_the_budget_cannot_pay_ends_the_work(team, clock):
    rules = {"breaks": {"batch_size": 2, "minutes": 30}, "design": {"lease_minutes": 1}}
    study = team.open_study(pay={"per_hour": "12", "budget": "1"}, **rules)
    assert ("reached its budget" in study.rater().work()[-1].text, active(study)) == (True, 0)
