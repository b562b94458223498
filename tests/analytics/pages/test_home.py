"""The organization's home, and the likely finish that it shares with a study's overview."""

from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from analytics.models import StudySummary
from analytics.monitoring.finish import likely_finish
from studies.models import Staffing, Study
from tenancy.models import Job
from tenancy.models.scoping import within
from tests.support import samples

HOME = "/o/acme/"
NOW = datetime(2030, 3, 1, 12, tzinfo=UTC)


def titles(page):
    return [link.text for link in page.html.select("td.main > a")]


def cell(page, column):
    return page.html.select_one(f"td[data-label='{column}']").get_text(" ", strip=True)


def needs(page):
    return {need.span.get_text(" ", strip=True): need.select("a")[-1]["href"] for need in page.html.select(".needs li")}


def test_a_new_organization_is_told_how_to_start(team):
    page = team.console()
    assert "Upload outputs" in page.text
    assert not page.html.select("table, .filter-bar")
    assert "A manager can start one" in team.colleague("viewer")[1].text


def test_a_row_has_the_verdict_progress_spending_and_finish_of_the_overview(team):
    study = team.open_study(20, pay={"per_task": "0.10", "budget": "50"})
    rater = study.rater()
    for _ in range(12):
        rater.answer()
    study.results()
    page = team.console()
    overview = page.visit(study.home)
    assert (cell(page, "Judgments"), cell(page, "Spent")) == ("12 of 20", "$1.20 of $50.00")
    assert cell(page, "End date") == "Within an hour at the recent pace"
    for part in ("12 of 20 judgments", "$1.20 of $50.00", "Within an hour", cell(page, "Verdict")):
        assert part in overview.text
    sentence = overview.html.select_one(".verdict-so-far .figure").text
    assert page.html.select_one("td.main .detail").text == sentence != ""


def test_spending_includes_the_hourly_floor_and_a_bonus_at_once(team):
    study = team.open_study(2, pay={"per_task": "0.01", "hourly_floor": "36"})
    (rater := study.rater()).work()
    study.results()
    with within(team.id):
        Study.objects.get().participants.update(active_ms=100_000)
    study.call("POST", f"raters/{rater.name}/ledger/", json={"kind": "bonus", "amount": "2", "note": "For care."})
    assert cell(team.console(), "Spent") == "$3.00" == f"${study.progress()['spending']['committed']}"


def test_a_sealed_study_shows_no_verdict(team):
    study = team.open_study(12, title="A release", analysis={"sealed": True})
    study.rater().work()
    study.results()
    page = team.console()
    assert (cell(page, "Verdict"), "Orion" in page.response.text) == ("Sealed", False)
    study.call("POST", "close/")
    study.results()
    assert "Orion" in page.visit(HOME).text


def test_a_go_ahead_waits_for_the_newest_evidence(team):
    study, console = team.open_study(2), team.console()
    study.rater().work(), study.results()
    with within(team.id):
        StudySummary.objects.update(
            answer={"sentence": "A wins.", "status": "Ship", "tone": "good", "next_step": "Go."}
        )
    assert cell(console.visit(HOME), "Verdict") == "Ship"
    study.amend(claim="Another claim.")
    assert cell(console.visit(HOME), "Verdict") == "Updating"


def test_a_member_who_is_rating_sees_no_verdict(team):
    study, console = team.open_study(12, per_unit=2, title="A release"), team.console()
    study.rater().work()
    console.visit(study.home).send("form[action$='/raters/me/']").send()
    study.results()
    page = console.visit(HOME)
    assert (cell(page, "Verdict"), "Orion" in page.response.text) == ("Hidden as you rate", False)
    assert "Orion" in team.colleague("viewer")[1].text
    study.call("POST", "raters/me/stop/")
    assert "Orion" in console.visit(HOME).text


def test_each_need_leads_to_its_page(team):
    disputed = team.open_study(1, per_unit=2, title="A", pay={"per_task": "1"}, rules={"adjudicate": "no_majority"})
    disputed.rater().work(), disputed.rater().work(samples.worse_side), disputed.results()
    idle, failed = team.open_study(1, title="B"), team.draft(title="C")
    idle.results()
    with within(team.id):
        Study.objects.filter(pk=idle.id).update(opened_at=timezone.now() - timedelta(days=3, hours=1))
        job = {"title": "A job", "subject": failed.id, "state": "failed", "finished_at": timezone.now()}
        Job.objects.create(organization_id=team.id, **job)
    page = team.console()
    assert needs(page) == {
        "Its last job failed. C": failed.home,
        "No judgment has come for 3 days. B": f"{idle.home}raters/",
        "To finish, the study needs at least 1 more rater. B": f"{idle.home}raters/",
        "1 dispute waits to be resolved. A": f"{disputed.home}review/",
        "Raters are still owed $2.00 for studies that have stopped.": f"{HOME}payouts/",
    }
    assert needs(team.colleague("viewer")[1]) == {}

    team.call("POST", f"payouts/{team.call('POST', 'payouts/prepare/')['id']}/paid/")
    disputed.call("POST", "close/"), idle.call("POST", "pause/")
    team.call("POST", "studies/archive/", json={"studies": [disputed.id, failed.id]})
    assert needs(page.visit(HOME)) == {}


def test_a_budget_that_runs_out_and_an_appeal_need_attention(team):
    study, console = team.open_study(20, title="A", pay={"per_task": "1", "budget": "10"}), team.console()
    rater = study.rater()
    for _ in range(8):
        rater.answer()
    study.results()
    assert "80% of it is spent, and 40% of the work is done" in console.visit(HOME).text
    rater.answer(), rater.answer(), study.results()
    study.call("POST", f"raters/{rater.name}/pause/", json={"reason": "A reason."})
    rater.account().send(appeal="It was a slip.")
    assert needs(console.visit(HOME)) == {
        "1 appeal waits for your answer.": f"{HOME}inbox/",
        "The budget is spent, so new raters get no tasks. A": f"{study.home}protocol/amend/",
    }


def test_it_searches_filters_and_sorts(team):
    team.draft(title="Étude 10"), team.open_study(1, title="Running"), team.draft(title="Étude 9")
    team.draft(title="Old étude").call("POST", "archive/")
    page = team.console()
    assert titles(page) == ["Running", "Étude 9", "Étude 10"]
    assert titles(page.visit("?state=draft&sort=-title")) == ["Étude 10", "Étude 9"]
    assert titles(page.visit("?state=archived")) == ["Old étude"]
    assert titles(page.visit("?q=ÉTUDE")) == ["Old étude", "Étude 9", "Étude 10"]
    for column in ("state", "progress", "-spent", "verdict"):
        assert len(titles(page.visit(f"?sort={column}"))) == 3


def test_select_all_archives_what_matches_and_is_not_open(team):
    first, _second = team.draft(title="Tone 1"), team.draft(title="Tone 2")
    team.open_study(1, title="Tone 3"), team.draft(title="Other")
    page = team.console().visit("?q=tone").send("#studies", all_matching="on")
    assert "2 studies are archived" in page.text
    assert "1 study is open to raters, so it stays" in page.text
    assert titles(page.visit(HOME)) == ["Tone 3", "Other"]
    page.visit("?state=archived").send("#studies", studies=[first.id, "no id"], unarchive="")
    assert titles(page.visit(HOME)) == ["Tone 3", "Other", "Tone 1"]


def test_its_queries_do_not_grow_with_its_studies_and_read_no_evidence(team):
    console, counts = team.console(), []
    for more in (1, 3):
        for _ in range(more):
            study = team.open_study(2, per_unit=2, pay={"per_task": "1"})
            study.rater().work(), study.results()
        with CaptureQueriesContext(connection) as queries:
            console.visit(HOME)
        counts.append(len(queries))
        for part in ('"documents"', "studies_slot", 'FROM "studies_judgment"'):
            assert not any(part in query["sql"] for query in queries)
    assert counts[0] == counts[1]


@pytest.mark.parametrize(
    ("changes", "when", "why"),
    [
        ({}, "In about 9 hours", "at the recent pace"),
        ({"judgments_planned": 4900}, "Around 3 Mar", "at the recent pace"),
        ({"judgments_planned": 10**12}, "In over 3 months", "at the recent pace"),
        ({"may_stop_early": True}, "In about 9 hours", "or at an interim check"),
        ({"recent_judgments": 9}, "Not known", "too few answers so far"),
        ({"last_judgment_at": NOW - timedelta(days=2)}, "Not known", "it has stalled"),
        ({"raters_needed": 1}, "In about 9 hours", "if more raters join"),
        ({"is_budget_spent": True}, "Not known", "the budget is spent"),
        ({"is_complete": True}, "Finished", ""),
    ],
)
def test_the_likely_finish(changes, when, why):
    pace = {"recent_judgments": 100, "recent_since": NOW - timedelta(hours=1), "last_judgment_at": NOW}
    summary = StudySummary(**{"judgments_done": 100, "judgments_planned": 1000} | pace | changes)
    study = Study(state="open", document={"title": "T", "criteria": [{"key": "overall"}]})
    study.staffing = Staffing()
    finish = likely_finish(study, summary, NOW)
    assert (finish.when, finish.why) == (when, why)


def test_the_api_gives_the_likely_finish(team):
    assert team.draft().call("GET", "finish/") == {"when": "Not known", "why": "it has not opened", "at": None}
    study = team.open_study(20)
    assert study.call("GET", "finish/") == {"when": "Not known", "why": "too few answers so far", "at": None}
    rater = study.rater()
    for _ in range(12):
        rater.answer()
    finish = study.call("GET", "finish/")
    assert (finish["when"], finish["why"]) == ("Within an hour", "at the recent pace")
    assert finish["at"] > study.judgments("work")[-1]["submitted_at"]
