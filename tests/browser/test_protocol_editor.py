"""The protocol's editor in a browser, with and without its script."""

import pytest
from playwright.sync_api import expect

from tests.support.studies import SCALE


def open_editor(team, study, page, javascript=True):
    page.goto(team.sign_in_url)
    if not javascript:
        page.locator("main form button").click()
    page.wait_for_url("**/o/*/")
    page.goto(f"{team.url}{study.home}protocol/edit/")
    return lambda name: page.locator(f"[name='{name}']")


@pytest.mark.parametrize("javascript", [True, False])
def test_only_the_chosen_forms_fields_show_and_rows_can_be_edited(served_team, new_page, javascript):
    study, page = served_team.draft(), new_page(java_script_enabled=javascript)
    field = open_editor(served_team, study, page, javascript)
    for form, shown in (("scale", [True, False]), ("text", [False, True]), ("pairwise", [False, False])):
        field("criteria.0.form").select_option(form)
        assert [field(f"criteria.0.{key}").is_visible() for key in ("scale.best", "text.max_length")] == shown
    page.get_by_role("button", name="Add a question").click()
    expect(field("criteria.1.question")).to_be_focused()
    page.keyboard.type("Which is kinder?")
    page.get_by_role("button", name="Move Question 2 up").click()
    expect(page.get_by_role("button", name="Move Question 1 down")).to_be_focused()
    with page.expect_navigation():
        field("title").press("Enter")
    assert [criterion["key"] for criterion in study.call("GET")["protocol"]["criteria"]] == ["kinder", "overall"]


def test_menus_follow_the_questions_and_new_rows_outlast_going_back(served_team, new_page):
    study, page = served_team.draft(criteria=[SCALE]), new_page()
    field = open_editor(served_team, study, page)
    page.get_by_role("heading", name="Analysis").click()
    page.get_by_role("button", name="Add a question").dblclick()
    field("criteria.1.question").fill("Is it safe?")
    field("criteria.1.form").select_option("category")
    margin = field("analysis.smallest_difference").locator("..")
    expect(margin).to_have_text("points")
    field("analysis.primary").select_option(label="Is it safe?")
    expect(margin).to_have_text("%")
    with page.expect_navigation():
        page.get_by_role("link", name="Cancel").click()
    page.go_back()
    expect(field("criteria.1.question")).to_have_value("Is it safe?")
    expect(field("criteria.2.question")).to_have_count(0)


def test_unsaved_text_outlasts_a_visit_to_yaml(served_team, new_page):
    study, page = served_team.draft(), new_page()
    field = open_editor(served_team, study, page)
    page.get_by_role("heading", name="Purpose").click()
    field("claim").fill("Not saved yet")
    page.get_by_role("button", name="Edit as YAML").click()
    page.get_by_role("button", name="Edit as a form").click()
    expect(field("claim")).to_have_value("Not saved yet")
