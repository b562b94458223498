"""A change is shown where it is, however long the text around it."""

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from studies.content.text_changes import changed_passages, describe_change

LONG = " ".join(f"Rule {number} holds." for number in range(200))


def marked(passages):
    return [(passage.kind, passage.text) for passage in passages if passage.kind != "same"]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (f"{LONG} Be brief.", f"{LONG} Be thorough.", [("removed", "brief."), ("added", "thorough.")]),
        (f"Old {LONG} end", f"{LONG} end too", [("removed", "Old "), ("added", " too")]),
        (f"{LONG} End.", f"{LONG}\nEnd.", [("removed", " "), ("added", "↵\n")]),
        ("请仔细阅读" * 200 + "短的", "请仔细阅读" * 200 + "长的", [("removed", "短"), ("added", "长")]),
        ({"levels": [LONG, 1]}, {"levels": [LONG, 2]}, [("removed", "1]}"), ("added", "2]}")]),
    ],
    ids=["at the end", "at both ends", "a line break", "Chinese", "a list"],
)
def test_only_what_changed_is_marked_and_the_rest_is_shortened(before, after, expected):
    passages = describe_change({"key": "instructions", "before": before, "after": after})["passages"]
    assert marked(passages) == expected
    assert sum(len(passage.text) for passage in passages) < 250


@given(st.text("ab 字", max_size=24), st.text("ab 字", max_size=24))
def test_both_texts_can_be_read_from_the_passages(before, after):
    passages = changed_passages(before, after)
    assert "".join(passage.text for passage in passages if passage.kind != "added") == before
    assert "".join(passage.text for passage in passages if passage.kind != "removed") == after


def test_the_report_and_the_console_show_an_amendment_late_in_a_long_text(team):
    study = team.open_study(instructions=f"{LONG} Be brief.")
    study.amend(instructions=f"{LONG} Be <b>thorough</b>.", claim="Orion wins.")
    study.rater().work(), study.results()
    page = team.console()
    report = BeautifulSoup(study.call("GET", "report/").text, "html.parser")
    for html in (report, page.visit(f"{study.home}results/").html, page.visit(f"{study.home}protocol/").html):
        assert {mark.text for mark in html.select("del")} == {"brief."}
        assert {mark.text for mark in html.select("ins")} == {"<b>thorough</b>."}
        assert ("Set to Orion wins." if html.select(".change-list") else 'to "Orion wins."') in html.text
