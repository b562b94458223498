"""An amount reaches the ledger as it was typed, key by key."""

from playwright.sync_api import expect


def test_a_bonus_is_read_as_meant_or_refused(served_team, new_page):
    study, page = served_team.open_study(pay={"per_task": "1"}), new_page()
    rater = study.rater()
    rater.answer("first")
    page.goto(served_team.sign_in_url)
    page.wait_for_url("**/o/*/")
    page.goto(served_team.url + study.home + "raters/")
    page.get_by_role("link", name=rater.name).first.click()
    for typed in ("4,5", "1.200,50", "1,200"):
        form = page.locator("form:has([name=amount])")
        page.get_by_label("Actions in").click()
        page.get_by_role("button", name="Add a bonus or a correction").click()
        form.locator("[name=amount]").press_sequentially(typed)
        form.locator("[name=note]").fill("For hard cases.")
        with page.expect_navigation():
            form.get_by_role("button").click()
    expect(page.get_by_text("could mean two numbers")).to_be_visible()
    assert [entry["amount"] for entry in study.ledger() if entry["kind"] == "bonus"] == ["4.50", "1200.50"]
