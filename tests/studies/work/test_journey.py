"""Link, consent, training, exam, review, tasks, done."""

import pytest

from tests.support import samples
from tests.support.pages import Page, Rater


def steps(pages):
    return [page.step for page in pages]


def test_the_whole_way(team):
    study = team.open_study(cases=2, gold=samples.gold(training=2, exam=3), exam={"items": 3})
    pages = Rater(team.new_session(), study.links(1)[0]).work()
    assert steps(pages) == ["consent", *["training", "review"] * 2, *["exam"] * 3, "review", "task", "task", "done"]
    assert "You passed the exam" in pages[8].text


def test_opening_a_link_changes_nothing(team):
    study = team.open_study()
    rater = Rater(team.new_session(), study.links(1)[0])
    assert steps([rater.look(), rater.look()]) == ["consent", "consent"]
    assert (study.progress()["raters_joined"], study.progress()["leased"]) == (0, 0)


def test_a_link_says_when_the_study_is_not_open(team):
    study = team.draft()
    study.upload("outputs", samples.outputs(1))
    rater = Rater(team.new_session(), study.links(1)[0])
    assert rater.look().send(_consent="given").step == "wait"
    study.call("POST", "open/")
    consent = rater.look()
    study.call("POST", "close/")
    assert (consent.step, consent.send().step, study.progress()["raters_joined"]) == ("consent", "stopped", 0)


def test_a_mistyped_link_gets_a_plain_page(team):
    page = Page.open(team.new_session(), team.open_study().links(1)[0][:-2] + "/")
    assert (page.status, page.step) == (404, "stopped")


def test_two_gates(team):
    study = team.open_study(gold=samples.gold(training=1, exam=2), exam={"items": 2})
    rater = study.rater()
    assert steps(rater.work(until=["exam"])) == ["training", "review", "exam"]

    for query in ("", "?step=task"):
        assert Page.open(rater.session, rater.url + query).step == "exam"
    assert Page(rater.session, rater.session.post(rater.url, data={"_consent": "given"})).step == "exam"
    secret = rater.url.split("/")[-2]
    by_api = rater.session.get(
        f"{team.url}/api/v1/studies/{study.id}/preview/", headers={"Authorization": f"Bearer {secret}"}
    )
    assert by_api.status_code == 401
    assert study.progress()["leased"] == 0

    assert steps(rater.work(until=["task"])) == ["exam", "exam", "review", "task"]
    assert study.progress()["leased"] == 1


def test_failing_every_attempt_stops_a_rater_and_still_pays(team):
    study = team.open_study(gold=samples.gold(exam=4), exam={"items": 2, "attempts": 2}, pay={"per_task": "0.10"})
    pages = study.rater().work(samples.worse_side)
    assert steps(pages) == ["exam", "exam", "review"] * 2 + ["stopped"]
    assert len({page.prompt for page in pages if page.step == "exam"}) == 4
    assert "$0.40" in pages[-1].text


@pytest.mark.parametrize(("misses", "next_step"), [(1, "task"), (2, "exam")])
def test_the_pass_mark_is_exact_and_the_review_shows_the_misses(team, misses, next_step):
    rater = team.open_study(gold=samples.gold(exam=5), exam={"items": 5, "pass_mark": 0.8}).rater()
    missed = [rater.answer("unknown").prompt for _ in range(misses)]
    review = rater.work(until=["review"])[-1]
    assert [prompt.get_text().strip() for prompt in review.html.select("[data-prompt]")] == missed
    assert review.send().step == next_step


def test_the_better_output_leads_in_half_of_an_exam(team):
    pages = team.open_study(gold=samples.gold(exam=10), exam={"items": 10}).rater().work(until=["review"])[:-1]
    assert sorted(map(samples.better_side, pages)) == ["first"] * 5 + ["second"] * 5


def test_feedback_stands_in_the_order_that_its_explanation_means(team):
    pages = team.open_study(gold=samples.gold(training=2), exam={"items": 0}).rater().work(until=["task"])
    assert {samples.better_side(page) for page in pages[0:4:2]} == {"first", "second"}
    for task, review in zip(pages[0:4:2], pages[1:4:2], strict=True):
        assert samples.qualities(review) == [3, 1]
        assert "You said: The first is better" in review.text
        assert "The first has more merit" in review.text
        assert ("in another order" in review.text) == (samples.better_side(task) == "second")


def test_sending_an_old_review_again_does_not_skip_the_next(team):
    rater = team.open_study(gold=samples.gold(training=2), exam={"items": 0}).rater()
    first_review = rater.work(until=["review"])[-1]
    first_review.send()
    rater.answer()
    assert first_review.send().step == "review"


def test_a_latecomer_is_spared_an_exam_that_leads_nowhere(team):
    early, late = team.open_study(cases=1, gold=samples.gold(exam=1), exam={"items": 1}).raters(2)
    early.work()
    assert late.look().step == "done"
