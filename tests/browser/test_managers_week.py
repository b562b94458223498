"""A manager's week in the console, with simulated raters: from a list of people to their scorecards."""

from playwright.sync_api import expect

from tests.support import samples
from tests.support.workforce import member, offered, simulated


def press(page, name, within=None):
    with page.expect_navigation():
        (within or page).get_by_role("button", name=name, exact=True).click()


def test_a_managers_week(served_team, new_page, tmp_path):
    study = served_team.open_study(
        cases=6, per_unit=2, title="Release 12", public_title="Letters", pay={"per_task": "0.25"}
    )
    people = [simulated(number, languages="German" if number < 3 else "French", hours=4) for number in (1, 2, 3)]
    (file := tmp_path / "people.csv").write_text(samples.as_csv(people), "utf-8")
    page = new_page()
    dialog = page.get_by_role("dialog")
    page.goto(served_team.sign_in_url)

    # Monday: import the list, and make a team of those who speak German.
    page.get_by_role("link", name="Rater pool").click()
    page.get_by_role("link", name="Import people").click()
    page.get_by_label("The list", exact=True).set_input_files(file)
    press(page, "Show the preview")
    expect(page.locator("tbody tr")).to_have_count(3)
    press(page, "Import them")
    with page.expect_navigation():
        page.get_by_label("Language", exact=True).select_option(label="German")
    page.get_by_label("Select all on this page").check()
    page.get_by_role("button", name="Teams and details").click()
    dialog.get_by_label("Add to a team").fill("Berlin")
    dialog.get_by_label("Add languages").fill("Elvish")
    press(page, "Save", dialog)
    expect(dialog.get_by_role("alert")).to_contain_text("Elvish")
    expect(dialog.get_by_label("Add to a team")).to_have_value("Berlin")
    dialog.get_by_label("Add languages").fill("")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.get_by_role("status").first).to_have_text("Saved for 2 raters.")

    # Tuesday: staff the study. It is due too soon, and then in good time.
    for due, outlook in (("in 10 minutes", "late"), ("in 5 days", "on_time")):
        page.goto(f"{served_team.url}{study.home}raters/#staffing")
        dialog.get_by_label("Berlin").check()
        dialog.get_by_label("Due date").fill(due)
        press(page, "Save", dialog)
        page.get_by_role("link", name="See the capacity").click()
        expect(page.locator("[data-outlook]")).to_have_attribute("data-outlook", outlook)
    first, second = member(study, 1), member(study, 2)
    assert offered(first) == ["Letters"]

    # Wednesday: a question, whose answer goes to all, and an announcement.
    first.consent().look().send("#ask", _question="Does tone count?")
    page.get_by_role("link", name="Inbox").click()
    page.get_by_label("Your answer").fill("Ignore tone.")
    page.get_by_label("Also send it to all").check()
    press(page, "Send the answer")
    page.get_by_role("link", name="Rater pool").click()
    page.get_by_role("link", name="Announcements").click()
    page.get_by_role("button", name="Write to a team").click()
    dialog.get_by_label("Your message").fill("Pay comes on Friday.")
    press(page, "Send the announcement", dialog)
    assert all(text in second.consent().home().text for text in ("Ignore tone.", "Pay comes on Friday."))

    # Friday: the work is done. Read one scorecard, and export the team's.
    first.work(), second.work(), study.results()
    page.get_by_role("link", name="Teams", exact=True).click()
    page.get_by_role("link", name="Berlin").click()
    page.get_by_label("Select all on this page").check()
    page.get_by_role("button", name="Export scorecards").click()
    with page.expect_download() as download:
        dialog.get_by_role("button", name="Download").click()
    assert download.value.path().read_text("utf-8-sig").count(",agreement,share,1.0,") == 2
    page.keyboard.press("Escape")
    page.get_by_role("link", name="simulated1@example.org").click()
    expect(page.locator("[data-measure=agreement]")).to_contain_text("100%")
