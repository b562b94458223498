"""Going Back to an edit form, into which the browser puts the values that it had before."""

import pytest
from playwright.sync_api import expect

NOT_SAVED = "your edit was not saved"


@pytest.fixture
def study(served_team):
    return served_team.open_study(title="Old")


@pytest.fixture
def page(served_team, study, new_page):
    page = new_page()
    page.goto(served_team.sign_in_url)
    page.get_by_role("link", name="New study").wait_for()
    page.goto(f"{served_team.url}{study.home}protocol/amend/")
    settle(page)
    return page


def settle(page):
    page.wait_for_load_state()
    page.evaluate("new Promise((resolve) => setTimeout(resolve))")


def retitle(page, old, new):
    title = page.locator("[name=title]")
    assert title.input_value() == old
    title.fill(new)


def review(page):
    with page.expect_navigation():
        page.get_by_role("button", name="Review the changes").click()


def save(page):
    review(page)
    page.locator("[name=reason]").fill("A better title.")
    with page.expect_navigation():
        page.get_by_role("button", name="Record the amendment").click()


def leave(page):
    with page.expect_navigation():
        page.get_by_role("link", name="Cancel").click()


def go_back(page):
    """The review is the answer to a POST, which the browser would have to send again, so this skips it."""
    steps = -2 if page.get_by_text("is recorded").count() else -1
    with page.expect_navigation():
        page.evaluate("(steps) => history.go(steps)", steps)
    settle(page)


def amend_as_a_colleague(study, **more):
    study.call("POST", "amendments/", json={"protocol": {"claim": "Theirs", **more}, "reason": "A claim."})


@pytest.mark.parametrize("go_on", [save, leave])
def test_old_text_does_not_revert_a_colleagues_amendment(page, study, go_on):
    retitle(page, "Old", "Mine")
    go_on(page)
    amend_as_a_colleague(study, title="Theirs")  # The browser puts back only the fields that were typed in.
    go_back(page)
    retitle(page, "Mine", "Better")
    review(page)
    expect(page.locator("main")).to_contain_text(NOT_SAVED)
    assert page.locator("[name=title]").input_value() == "Better"
    assert study.call("GET")["protocol"]["claim"] == "Theirs"


def test_ones_own_edit_can_be_corrected(page, study):
    retitle(page, "Old", "Mine")
    for old, new in [("Mine", "Better"), ("Better", "Mine")]:
        save(page)
        go_back(page)
        retitle(page, old, new)
    save(page)
    expect(page.locator("main")).not_to_contain_text(NOT_SAVED)
    assert [amendment["reason"] for amendment in study.every("amendments/")] == ["A better title."] * 3


def test_a_form_that_was_not_touched_starts_from_what_is_saved(page, study):
    leave(page)
    amend_as_a_colleague(study)
    go_back(page)
    retitle(page, "Old", "Mine")
    save(page)
    protocol = study.call("GET")["protocol"]
    assert (protocol["title"], protocol["claim"]) == ("Mine", "Theirs")
