from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup

from juryroom import analyze
from tests.support.answers import duel, league, scores

NAMES = ['<b>"A" & 100%41 #1</b>', "模型\x1b甲", "C's", "D"]
AS_DRAWN = [NAMES[0], "模型 甲"]


def saved_charts(html):
    links = BeautifulSoup(html, "html.parser").select("a[download$='.svg']")
    return [ElementTree.fromstring(unquote(urlsplit(link["href"]).path.partition(",")[2])) for link in links]


@pytest.mark.parametrize(
    "rows",
    [
        duel(60, 10, 30, systems=NAMES[:2], each=2),
        league(dict(zip(NAMES, (3, 2, 1, 0), strict=True)), 300),
        scores(40, **{NAMES[0]: [4, 5, 3], NAMES[1]: [1, 2, 3]}),
    ],
    ids=["two systems", "many", "scores"],
)
def test_every_chart_saves_as_valid_svg_with_its_labels_as_text(rows):
    report = analyze(rows).report()
    charts = saved_charts(report)
    assert (
        len(charts) == len(BeautifulSoup(report, "html.parser").select(".chart, .answer-chart:not(:has(.chart))")) > 2
    )
    assert all(name in " ".join(charts[0].itertext()) for name in AS_DRAWN)
    tags = {element.tag.removeprefix("{http://www.w3.org/2000/svg}") for chart in charts for element in chart.iter()}
    assert tags <= {"svg", "title", "g", "rect", "path", "circle", "text"}


def test_a_shared_report_masks_addresses_in_its_saved_charts_too(team):
    study = team.draft()
    study.upload("ratings", duel(30, 0, 10, systems=("ada@example.com", "Lyra")))
    study.results()
    url = team.url + urlsplit(study.call("POST", "shared-links/add/")["url"]).path
    texts = " ".join(text for chart in saved_charts(team.new_session().get(url).text) for text in chart.itertext())
    assert "Lyra" in texts and "example.com" not in texts
