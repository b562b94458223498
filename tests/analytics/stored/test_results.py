from datetime import timedelta
from unittest.mock import patch

import pytest

from analytics.computing import results as computing
from analytics.stored.results import served_results
from juryroom import analyze
from studies.models import Study
from tests.support import samples

VOTES = "case,rater,left,right,winner,kind\n1,r,A,B,left,human\n2,r,A,B,right,human\n1,gpt,A,B,left,judge\n"


def test_results_say_whether_they_are_current(team):
    study = team.open_study()
    rater = study.rater()
    rater.answer()
    assert study.results()["current"]
    rater.answer()
    stale = study.call("GET", "results/")
    assert (stale["current"], stale["criteria"]["overall"]["counts"]["judgments"]) == (False, 1)
    assert "not in these results yet" in team.console().visit(f"{study.home}results/").text
    assert study.results()["criteria"]["overall"]["counts"]["judgments"] == 2


def test_imported_votes_are_never_pooled_with_judgments_nor_a_judges_with_peoples(team):
    study = team.open_study(cases=3)
    study.upload("ratings", VOTES)
    assert study.results()["source"] == "imported"
    study.rater().work()
    live, imported = study.results(), study.results("?source=imported")
    assert [found["criteria"]["overall"]["counts"]["judgments"] for found in (live, imported)] == [3, 2]
    assert {"two_sources", "imported", "not_human"} <= {caveat["code"] for caveat in imported["caveats"]}


def test_each_criterion_is_reported_apart(team):
    study = team.open_study(criteria=[{"key": "overall"}, {"key": "brevity"}])
    rater = study.rater()
    for _ in range(4):
        rater.answer(brevity=samples.worse_side(rater.look()))
    leaders = {key: found["ranking"][0]["system"] for key, found in study.results()["criteria"].items()}
    assert list(leaders.items()) == [("overall", "Orion"), ("brevity", "Lyra")]


def test_the_page_leads_with_the_verdict_of_the_api(team):
    study = team.open_study(cases=3, systems=samples.QUALITY)
    study.rater().work()
    verdict = study.results()["criteria"]["overall"]["verdict"]
    page = team.console().visit(f"{study.home}results/")
    assert page.html.select_one(".full-verdict").text == verdict
    assert [row.strong.text for row in page.html.select(".chart-row:has(circle)")] == ["Orion", "Lyra", "Vega"]


def test_the_server_and_analyze_give_the_same_criteria(team, tmp_path):
    study = team.open_study(cases=4, systems=samples.QUALITY, per_unit=2)
    for rater, choose in zip(study.raters(2), (samples.better_side, lambda page: "tie"), strict=True):
        rater.work(choose)
    (tmp_path / "votes.csv").write_bytes(study.call("GET", "downloads/votes.csv").content)
    assert analyze(tmp_path / "votes.csv").results["criteria"] == study.results()["criteria"]


def test_the_report_is_the_results_page_as_one_file(team):
    study = team.open_study(cases=3, title="<b>Title</b>")
    study.call("GET", "report/", expect=409)
    rater = study.rater()
    rater.answer()
    study.results()
    console = team.console()
    report, page = console.visit(f"{study.home}report/"), console.visit(f"{study.home}results/")
    assert report.response.text == study.call("GET", "report/").text
    assert report.response.headers["Content-Disposition"] == 'attachment; filename="btitleb-report.html"'
    assert report.html.h1.text == "<b>Title</b>"
    assert report.html.select("script, link, img, [src], [href]:not([href^='#'], [href^='data:image/svg+xml'])") == []
    with_examples = console.visit(f"{study.home}report/?examples=true")
    assert [h2.text for h2 in with_examples.html.select("h2")] == [h2.text for h2 in page.html.select("#results h2")]
    assert study.call("GET")["protocol_hash"] in report.text
    rater.answer()
    assert "is not in this report" in study.call("GET", "report/").text


def test_the_bootstrap_is_seeded_from_the_protocol(team):
    file = "case,left,right,winner\n" + "".join(f"{case},A,B,{'left' if case % 3 else 'right'}\n" for case in range(30))
    found = []
    for title in ("One", "One", "Other"):
        study = team.draft(title=title, analysis={"bootstrap": 200})
        study.upload("ratings", file)
        found.append(study.results()["criteria"]["overall"]["differences"][0]["by_bootstrap"])
    assert found[0] == found[1] != found[2]


def test_another_worker_computes_the_results_once_the_lease_of_a_dead_one_ends(team, rows, clock):
    study = team.open_study()
    with patch.object(computing, "study_documents", side_effect=SystemExit), pytest.raises(SystemExit):
        computing.bring_up_to_date(study.id)
    computing.bring_up_to_date(study.id)
    assert (study.call("GET", "results/")["current"], computing.unattended().count()) == (False, 0)
    clock.shift(computing.LEASE + timedelta(seconds=1))
    assert computing.unattended().count() == 1
    computing.bring_up_to_date(study.id)
    assert study.call("GET", "results/")["current"]


def test_the_api_writes_the_same_results_as_their_released_json(team, rows):
    study = team.open_study()
    study.rater().answer()
    answer = study.results()
    assert answer == served_results(Study.objects.get(), "a reader").as_json()


def test_brief_results_lack_only_the_long_lists(team, rows):
    study = team.open_study()
    study.rater().answer()
    full = study.results()
    overall = full["criteria"]["overall"]
    assert all([overall["differences"], overall["pairs"], overall["derived_labels"]["units"]])
    overall |= {"differences": [], "pairs": [], "derived_labels": {"units": []}}
    assert served_results(Study.objects.get(), "a reader", brief=True).as_json() == full
