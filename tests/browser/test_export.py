"""The Export dialog needs no script."""

from playwright.sync_api import expect

from tests.browser.exporting import export


def test_the_choice_decides_the_fields_without_javascript(served_team, new_page):
    study, lead = served_team.open_study(1), new_page(java_script_enabled=False)
    study.rater().work()
    lead.goto(served_team.sign_in_url)
    lead.get_by_role("button", name="Continue as").click()
    lead.goto(f"{served_team.url}{study.home}protocol/")
    assert export(lead, "Comparisons that count", "Excel").suggested_filename.endswith("-votes.xlsx")

    lead.get_by_role("button", name="Export", exact=True).click()
    dialog = lead.get_by_role("dialog", name="Export")
    dialog.get_by_text("Preference pairs").click()
    expect(dialog.get_by_label("Format")).to_be_hidden()
    dialog.get_by_label("The model, prompt or judge").fill("A reward model")
    with lead.expect_download():
        dialog.get_by_role("button", name="download").click()
    assert [use["artifact"] for use in study.every("uses/")] == ["A reward model"]
