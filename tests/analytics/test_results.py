from tests.support import samples

VOTES = "case,rater,left,right,winner,kind\n1,r,A,B,left,human\n2,r,A,B,right,human\n1,gpt,A,B,left,judge\n"


def test_results_say_whether_they_are_current(team):
    study = team.open_study()
    rater = study.rater()
    assert study.results()["current"]
    rater.answer()
    stale = study.call("GET", "results/")
    assert (stale["current"], stale["criteria"]["overall"]["counts"]["judgments"]) == (False, 0)
    assert "not in these results yet" in team.console().visit(f"{study.home}results/").text
    assert study.results()["criteria"]["overall"]["counts"]["judgments"] == 1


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
    assert page.html.select_one(".verdict").text == verdict
    assert [row.strong.text for row in page.html.select(".chart-row:has(circle)")] == ["Orion", "Lyra", "Vega"]
