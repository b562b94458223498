"""Walking through cases by keyboard."""

from playwright.sync_api import expect

from tests.support import samples


def test_j_and_k_lead_on_except_while_writing(served_team, new_page):
    (study := served_team.draft()).upload("outputs", samples.outputs(3))
    page = new_page()
    page.goto(served_team.sign_in_url)
    page.wait_for_url("**/o/*/")
    page.goto(f"{served_team.url}{study.home}cases/read/?case=q2")
    page.get_by_label("Your comment").press_sequentially("kj")
    expect(page.get_by_label("Your comment")).to_have_value("kj")
    page.get_by_label("Your comment").blur()
    for key, case in (("j", "q3"), ("k", "q2")):
        page.keyboard.press(key)
        page.wait_for_url(f"**/?case={case}&at=*")
