"""A simulated rater on a phone, with a real worker: from the public page to the statement."""

import re
from datetime import datetime

from playwright.sync_api import expect

from tests.support import samples
from tests.support.team import eventually

PHONE = {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True}


def step(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "The page scrolls sideways."
    return page.locator("main").get_attribute("data-step")


def go(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def answer(page, *, right):
    first, second = (int(re.search(r"merit (\d)", text)[1]) for text in page.locator("[data-output]").all_inner_texts())
    page.get_by_label("A is better" if (first > second) == right else "B is better").check()
    go(page, "Send")


def sit_the_exam(page, *, right):
    answer(page, right=True)
    go(page, "Start the exam")
    answer(page, right=right), answer(page, right=right)


def test_from_the_public_page_to_the_statement(served_team, new_page):
    role = {"key": "role", "question": "What is your work?", "options": ["Nurse", "Other"], "accept": ["Nurse"]}
    study = served_team.open_study(
        cases=40,
        gold=samples.gold(training=1, exam=4, hidden=40),
        exam={"items": 2},
        checks={"hidden_gold": 0.5},
        breaks={"batch_size": 10, "minutes": 0.05},
        recruit={"screening": [role]},
        pay={"per_task": "0.125", "hourly_floor": "12"},
    )
    page = new_page(**PHONE)
    page.goto(study.call("POST", "sign-up/open/")["url"])
    page.get_by_label("Your e-mail address").fill("simulated@example.org")
    page.get_by_label("Nurse").check()
    step(page)
    go(page, "Sign up")
    page.get_by_role("link", name="Continue").click()
    go(page, "I agree, let’s start")

    sit_the_exam(page, right=False)
    expect(page.locator("h1")).to_have_text("You did not pass this time")
    go(page, "Practise, then try again")
    sit_the_exam(page, right=True)
    go(page, "Start the tasks")

    for _ in range(10):
        assert step(page) == "task"
        answer(page, right=True)
    assert step(page) == "break"
    expect(page.locator("main")).to_contain_text("earned $2.00")
    go(page, "Continue")  # It is disabled until the countdown ends.

    for _ in range(10):
        if step(page) == "task":
            answer(page, right=False)
    [decision] = eventually(lambda: served_team.every("decisions/"))
    page.reload()
    assert step(page) == "stopped"
    expect(page.locator("main")).to_contain_text("You missed 5 of the last 5")
    page.get_by_role("link", name="appeal").click()
    page.get_by_label("If you think that this is wrong").fill("My screen was mirrored.")
    go(page, "Send appeal")

    lead = new_page()
    lead.goto(served_team.sign_in_url)
    lead.get_by_role("navigation").get_by_role("link", name="Inbox").click()
    appeal = lead.locator("[data-appeal]")
    expect(appeal).to_contain_text("My screen was mirrored.")
    appeal.get_by_role("button", name="Accept the appeal").click()
    dialog = lead.get_by_role("dialog")
    dialog.get_by_label("Your reason").fill("That explains it.")
    with lead.expect_navigation():
        dialog.get_by_role("button", name="Accept the appeal").click()
    payout = served_team.call("POST", "payouts/prepare/")
    served_team.call("POST", f"payouts/{payout['id']}/paid/")

    page.reload()
    step(page)
    expect(page.locator("#decisions")).to_contain_text("That explains it.")
    assert (decision["kind"], payout["amount"]) == ("pause", "3.25")
    expect(page.locator("[data-total]")).to_have_text("$3.25")
    expect(page.locator("[data-owed]")).to_have_text("$0.00")
    page.get_by_role("link", name="Back to the study").click()
    assert step(page) in ("task", "break")


def test_a_page_reports_only_the_time_that_it_was_open(served_team, new_page):
    study = served_team.open_study()
    url, page = study.rater().url, new_page()
    page.goto(url)
    page.get_by_label("Tie").check()
    page.wait_for_timeout(1000)
    page.goto("about:blank")
    eventually(lambda: study.every("raters/")[0]["active_seconds"])
    page.wait_for_timeout(2000)
    page.goto(url)
    page.wait_for_timeout(500)
    go(page, "Send")
    [judgment] = study.judgments()
    on_the_clock = (
        datetime.fromisoformat(judgment["submitted_at"]) - datetime.fromisoformat(judgment["started_at"])
    ).total_seconds()
    assert 1.5 <= judgment["seconds"] <= on_the_clock - 2
