"""Searching and sorting the Cases list, and walking through it from a case's page."""

import pytest

from tests.analytics.browsing.test_browsing import cases_on, listing
from tests.support import samples

PROMPTS = {"ru": "Привет, МИР", "el": "Η οδός Ερμού", "fr": 'Un "Été" à Besançon', "n": "Room 043"}


def follow(page, key):
    link = page.html.select_one(f"a[aria-keyshortcuts={key}]")
    return link and page.visit(link["href"])


def heading(page):
    return page.html.select_one(".case-heading h2").text


def test_search_ignores_letter_case_in_every_script(team):
    study, console = team.draft(), team.console()
    rows = [{"case": key, "prompt": prompt, "A": "One", "B": "Two"} for key, prompt in PROMPTS.items()]
    rows.append({"case": "Ёлка", "prompt": "Plain", "A": '[{"role": "assistant", "content": "Größe"}]', "B": "Two"})
    study.upload("outputs", rows)
    for text, case in [
        ("пРИВЕТ, мир", "ru"),
        ("ΟΔΌΣ ερμού", "el"),
        ('"éTÉ" À BESANÇON', "fr"),
        ("ёЛКА", "Ёлка"),
        ("GRÖß", "Ёлка"),
        ("043", "n"),  # Escaped, Cyrillic letters hold these digits too.
    ]:
        assert cases_on(listing(console, study, search=text)) == [case], text
    assert cases_on(listing(console, study, search="u04")) == cases_on(listing(console, study, search="é.*")) == []


@pytest.mark.parametrize("source", ["", "live"])
def test_cases_sort_naturally(team, source):
    study, console = team.open_study(cases=11, breaks={"minutes": 0}), team.console()
    study.rater().work()
    in_order = [f"q{number}" for number in range(1, 12)]
    for sort, expected in (("", in_order), ("-case", in_order[::-1]), ("unheard-of", in_order)):
        assert cases_on(listing(console, study, source=source, sort=sort)) == expected
    study.call("POST", "comments/", json={"case": "q7", "text": "Odd."})
    assert cases_on(listing(console, study, sort="-comments"))[:3] == ["q7", "q1", "q2"]


def test_next_and_previous_keep_the_lists_filters_and_order(team):
    study, console = team.draft(), team.console()
    study.upload("outputs", samples.outputs(12))
    study.call("POST", "tags/add/", json={"tag": "todo", "cases": ["q2", "q9", "q10"]})
    page = listing(console, study, tag="todo", sort="-case")
    first = page.visit(page.html.select_one("[data-case] a")["href"])
    second = follow(first, "j")
    assert (heading(first), follow(first, "k"), heading(second), "2 of 3" in second.text) == ("q10", None, "q9", True)
    assert follow(follow(second, "j"), "j") is None

    # A case that has just left the list still leads on.
    untagged = second.send("form.tag")
    assert [heading(follow(untagged, key)) for key in "kj"] == ["q10", "q2"]
    assert heading(follow(console.visit(f"{study.home}cases/read/?case=q9&at=x&list=%00"), "j")) == "q10"


def test_a_case_leads_back_to_the_page_that_lists_it(team):
    study = team.draft()
    study.upload("outputs", samples.outputs(52))
    page = follow(team.console().visit(f"{study.home}cases/read/?case=q50"), "j")
    assert cases_on(page.visit(page.html.select_one("[rel=up]")["href"])) == ["q51", "q52"]


def test_each_pair_of_a_case_is_a_step_in_a_list_of_answers(team):
    study = team.open_study(cases=1, systems=("Orion", "Lyra", "Vega"))
    study.rater().work()
    page = listing(team.console(), study, source="live")
    page, seen = page.visit(page.html.select_one("[data-case] a")["href"]), []
    while page:
        seen.append([name.text for name in page.html.select(".maker")])
        page = follow(page, "j")
    assert seen == [["Lyra", "Orion"], ["Lyra", "Vega"], ["Orion", "Vega"]]
