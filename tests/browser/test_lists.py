"""Ticking rows, a row's menu and a dialog."""

from playwright.sync_api import expect


def test_ticking_a_menu_and_a_dialog(served_team, new_page):
    study, page = served_team.open_study(), new_page()
    first, second = study.raters(2)
    page.goto(served_team.sign_in_url)
    page.wait_for_url("**/o/*/")
    page.goto(f"{served_team.url}{study.home}raters/")

    # The last row's menu reaches past the table, and a trial click fails if it is cut off there.
    page.get_by_label(f"Actions for {second.name}").click()
    revoke = page.get_by_role("button", name="Revoke the link")
    revoke.click(trial=True)
    assert page.locator(".list > .scroll").evaluate("table => table.scrollTop") == 0
    page.keyboard.press("Escape")
    expect(revoke).to_be_hidden()

    bar, whole_page = page.locator(".selection"), page.get_by_label("Select all on this page")
    expect(bar).to_be_hidden()
    whole_page.check()
    expect(bar.locator("output")).to_have_text("2 selected")
    page.get_by_label(f"Select {second.name}").uncheck()
    expect(bar.locator("output")).to_have_text("1 selected")
    expect(whole_page).to_have_js_property("indeterminate", True)

    bar.get_by_role("button", name="Pause or resume").click()
    expect(page.get_by_role("dialog").get_by_label("Your reason")).to_be_focused()
    page.keyboard.type("The instructions change.")
    page.get_by_role("button", name="Pause them").click()
    expect(page.get_by_text("1 rater is paused.")).to_be_visible()
    assert {row["rater"]: row["stage"] for row in study.every("raters/")} == {first.name: "paused", second.name: "work"}


def test_a_phone_reaches_the_sections_the_sorting_and_the_export_with_no_script(served_team, new_page):
    study, desk = served_team.open_study(), new_page()
    study.raters(2)
    desk.goto(served_team.sign_in_url)
    desk.wait_for_url("**/o/*/")
    phone = {"viewport": {"width": 360, "height": 740}, "storage_state": desk.context.storage_state()}
    page = new_page(java_script_enabled=False, **phone)
    page.goto(served_team.url + study.home)

    page.get_by_label("More actions").click()
    page.get_by_role("button", name="Export", exact=True).click()
    page.get_by_role("dialog", name="Export").get_by_role("button", name="Close").click()

    page.get_by_role("button", name="Menu").click()
    page.get_by_role("link", name="Rater pool").click()
    rows = page.locator("td.main > a")
    expect(rows).to_have_count(2)
    ascending = rows.all_inner_texts()
    page.get_by_text("Sort", exact=True).click()
    page.locator(".list-tools").get_by_role("link", name="Rater", exact=True).click()
    expect(rows).to_have_text(ascending[::-1])
