"""A study from sign-up to payout with no pointer. Starting one is in test_first_study.py."""

from playwright.sync_api import expect

from tests.browser.keyboard import FOCUSED, press, reach, write
from tests.support import samples


def test_sign_up_rate_adjudicate_close_pay_and_share(served_team, new_page):
    study = served_team.open_study(1, per_unit=2, pay={"per_task": "1"}, rules={"adjudicate": "any_disagreement"})
    study.rater().work(samples.worse_side)

    rater = new_page()
    rater.goto(study.call("POST", "sign-up/open/")["url"])
    write(rater, "Your e-mail address", "simulated@example.org")
    for name in ("Sign up", "Continue", "I agree"):
        press(rater, name)
    rater.keyboard.press("3")
    press(rater, "Send")
    expect(rater.locator("main")).to_have_attribute("data-step", "done")

    lead = new_page()
    lead.goto(served_team.sign_in_url)
    lead.wait_for_url("**/o/*/")
    for name in ("Orion against the rest", "Cases", "Disputes", "Resolve disputes"):
        press(lead, name)
    lead.keyboard.press("1")
    reach(lead, "Why did the raters differ?")
    lead.keyboard.press("ArrowDown")
    write(lead, "Evidence", "Line 1.")
    write(lead, "Why is your answer right?", "It is 2 times as full.")
    press(lead, "Resolve, and go to the next")
    expect(lead.locator("main")).to_contain_text("Resolved 1")

    press(lead, "Overview")
    for name in ("More actions", "Close the study"):
        reach(lead, name)
        lead.keyboard.press("Enter")
    for name in ("Close it now", "Pay the raters"):
        press(lead, name)
    reach(lead, "Prepare a payout")
    lead.keyboard.press("Enter")
    for name in ("Prepare it", "Mark it paid"):
        press(lead, name)
    assert [(one["state"], one["amount"]) for one in served_team.every("payouts/")] == [("paid", "2.00")]

    study.results()
    lead.goto(f"{served_team.url}{study.home}results/")
    reach(lead, "Share")
    lead.keyboard.press("Enter")
    write(lead, "Whom it is for", "The board")
    press(lead, "Make a link")
    reach(lead, "Copy")
    assert [one["name"] for one in study.every("shared-links/")] == ["The board"]
    lead.goto(f"{served_team.url}{study.home}results/")
    reach(lead, "Share")
    lead.keyboard.press("Enter")
    press(lead, "Revoke")
    assert study.every("shared-links/") == []


def test_a_part_that_refreshes_itself_keeps_the_keyboards_place(served_team, new_page):
    study, lead = served_team.open_study(), new_page()
    lead.clock.install()
    lead.goto(served_team.sign_in_url)
    lead.wait_for_url("**/o/*/")
    lead.goto(served_team.url + study.home)
    reach(lead, "Invite raters")
    study.links(3)
    lead.clock.run_for(6000)
    expect(lead.locator(".glance")).to_contain_text("Invited3")
    assert lead.evaluate(FOCUSED) == "Invite raters"
