"""The reviewer's folded sections, and the states of the results page."""

import re
from itertools import permutations

from bs4 import BeautifulSoup

from analytics.report.page import in_language
from analytics.report.questions import with_questions
from juryroom import analyze
from juryroom.core.messages import Message, listed
from tests.support.ratings import votes
from tests.support.samples import better_side
from tests.support.studies import disputed_study

QUESTION = "Which is <b>kinder</b>?"


def findings(html):
    return {fold.section["id"]: fold.summary.span.text for fold in html.select(".review details.fold")}


def report_of(rows):
    return BeautifulSoup(analyze(rows).report(), "html.parser")


def test_each_section_is_folded_behind_its_finding(team):
    study = disputed_study(team)
    results = study.results()
    page = team.console().visit(f"{study.home}results/")
    found = findings(page.html)
    assert {"verdicts", "caveats", "systems", "comparisons", "biases", "raters", "methods"} < found.keys()
    assert all(found.values())
    assert found["disputed"] == "At least one rater disagreed on 3 of 3 items."
    assert found["agreement"].startswith("Two raters gave the same answer 0% of the time.")
    assert found["provenance"] == "The protocol was never amended. No judgment was excluded."
    assert page.html.select(".review .fold[open], #results .notice") == []
    shown = [item.text for item in page.html.select("#caveats li")]
    assert sorted(shown) == sorted(caveat["message"] for caveat in results["caveats"])
    assert not re.search(r"\b(units?|looks|criteri\w+|adjudicat\w+)\b", page.html.select_one(".review").get_text(" "))


def test_the_findings_tell_a_lead_from_a_liking_for_the_first_output():
    sides = [("A", "B"), ("B", "A")]
    lead = votes(*((case, case % 9, *sides[case % 2], ["left", "right"][case % 2]) for case in range(90)))
    liking = votes(*((case, case % 9, *sides[case % 2], "left" if case % 11 else "right") for case in range(90)))
    assert findings(report_of(lead))["comparisons"] == "The gap is unlikely to be chance."
    swayed = findings(report_of(liking))
    assert swayed["comparisons"] == "The gap could be chance."
    assert swayed["biases"] == "The output shown first won 90% of the time: position sways raters."


def test_a_page_words_the_question_where_the_api_has_its_key(team):
    study = team.open_study(
        3, criteria=[{"key": "kind", "question": QUESTION}], analysis={"candidate": "Orion", "baseline": "Lyra"}
    )
    study.rater().work(lambda page: {"kind": better_side(page)})
    assert study.results()["gate"]["reason"].startswith("On kind")
    decision = team.console().visit(f"{study.home}results/").html.select_one("#decision").text
    assert f"On “{QUESTION}”" in decision and "On kind" not in decision


def test_only_keys_are_worded_as_questions():
    sentence = Message("{system} fails {criteria}.", system="safe", criteria=listed(["safe", "other"]))
    assert str(with_questions(sentence, {"safe": "Is it safe?"})) == "safe fails “Is it safe?” and other."
    assert sentence.english == "safe fails safe and other."


def test_no_tooltip_of_an_interval_is_english_on_a_chinese_page():
    rows = votes(
        *((case, rater, "A", "B", "left" if case * rater % 3 else "right") for case in range(9) for rater in (1, 2))
    )
    with in_language("zh-hans"):
        tooltips = {span["title"] for span in report_of(rows).select(".interval[title]")}
    assert len(tooltips) > 1
    assert [tooltip for tooltip in tooltips if re.search("[a-z]+ [a-z]+", tooltip)] == []


def test_a_page_that_waits_for_results_asks_for_all_that_depends_on_them(team):
    study, console = team.open_study(), team.console()
    study.results()
    empty = console.visit(f"{study.home}results/")
    assert "No answers yet" in empty.text and not empty.html.select("#results[hx-get]")
    study.rater().answer()
    waiting = console.visit(f"{study.home}results/")
    assert "Working out the results" in waiting.text
    poll = waiting.html.select_one("#results")
    study.results()
    ready = waiting.visit(poll["hx-get"])
    assert ready.html.select("#results:not([hx-get]) #caveats")

    def outside_the_swapped_parts(page):
        for part in page.html.select(f"{poll['hx-select']}, {poll['hx-select-oob']}"):
            part.clear()
        return [(tag.name, tag.get("id"), tag.string) for tag in page.html.body.find_all()]

    assert outside_the_swapped_parts(waiting) == outside_the_swapped_parts(ready)


def test_among_many_systems_each_says_how_many_it_surely_beats_and_trails():
    pairs = list(permutations(range(14), 2)) * 12
    rows = votes(
        *((case, case % 31, f"s{a}", f"s{b}", "left" if a < b else "right") for case, (a, b) in enumerate(pairs))
    )
    ranking = analyze(rows).results["criteria"]["overall"]["ranking"]
    systems = report_of(rows).select_one("#systems")
    standings = [line.text for line in systems.select(".standing")]
    best, worst = ranking[6]["rank"]
    assert standings[6] == f"surely beats {14 - worst}, trails {best - 1}"
    assert standings[0].startswith("surely beats") and standings[-1].startswith("surely trails")
    assert "rank " not in systems.select_one(".chart").text
