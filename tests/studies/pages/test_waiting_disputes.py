"""The list of waiting disputes on a study's review page."""

from tests.support.studies import disputed_study


def test_each_waiting_dispute_has_its_prompt_and_split_and_names_no_system(team):
    study = disputed_study(team)
    page = team.console().visit(f"{study.home}review/")
    rows = page.html.select("#waiting li")
    assert sorted(row.a.text for row in rows) == ["Question 1?", "Question 2?", "Question 3?"]
    assert all("Raters split 1–1" in row.text and "Orion" not in row.text for row in rows)
    assert rows[1].a.text in page.visit(rows[1].a["href"]).text
