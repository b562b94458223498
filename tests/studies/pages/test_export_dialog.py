"""The one dialog from which all of a study's files are downloaded."""

from urllib.parse import urlsplit

import pytest

RATINGS = "case,rater,left,right,winner\n1,someone,Orion,Lyra,left"


def offered(page):
    return [choice["value"] for choice in page.html.select("#export [name=what]")]


def download(page, what, ending="csv"):
    return page.visit(f"{page.html.select_one('#export-form')['action']}?what={what}&format={ending}").response


def assert_each_downloads(page):
    for what in set(offered(page)) - {"pairs"}:
        assert "attachment" in download(page, what).headers.get("Content-Disposition", ""), what


def test_all_that_it_offers_downloads(team):
    study = team.open_study(2, pay={"per_task": "1"})
    study.rater().work()
    study.upload("ratings", RATINGS)
    study.results()
    page = team.console().visit(study.home)
    assert offered(page) == [
        *("report", "report-with-examples", "imported-report", "bundle.zip", "judgments", "votes", "outputs", "gold"),
        *("raters", "ledger", "preregistration.txt", "label-studio.zip", "pairs", "imported"),
    ]
    assert_each_downloads(page)
    assert urlsplit(download(page, "votes", "xlsx").url).path == f"{study.home}downloads/votes.xlsx"
    assert download(page, "imported-report").url.endswith("report/?source=imported")


def test_every_tab_offers_the_report_before_there_are_results(team):
    study, console = team.open_study(2), team.console()
    for path in ("", "results/", "cases/", "raters/", "judges/", "protocol/"):
        assert offered(console.visit(study.home + path))[0] == "report"


def test_a_seal_leaves_only_what_shows_no_finding(team):
    study = team.open_study(2, analysis={"sealed": True})
    study.rater().work()
    study.results()
    page = team.console().visit(study.home)
    assert offered(page) == ["report", "judgments", "raters", "preregistration.txt"]
    assert_each_downloads(page)
    assert "The study is sealed" in download(page, "votes").text


def test_a_viewer_cannot_record_a_use(team):
    _viewer, console = team.colleague("viewer")
    page = console.visit(team.open_study(2).home)
    assert "pairs" not in offered(page)
    assert not page.html.select("#export-pairs")


def test_a_draft_has_it_once_ratings_are_imported(team):
    draft, console = team.draft(), team.console()
    assert not console.visit(draft.home).html.select("#export")
    draft.upload("ratings", RATINGS)
    draft.results()
    page = console.visit(draft.home)
    assert offered(page) == ["report", "bundle.zip", "imported"]
    assert_each_downloads(page)


@pytest.mark.parametrize(("what", "ending"), [("votes", "pdf"), ("nothing", "csv"), ("", "")])
def test_a_file_that_does_not_exist_is_not_found(team, what, ending):
    assert download(team.console().visit(team.open_study(2).home), what, ending).status_code == 404
