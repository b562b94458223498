"""The audit log, as an owner reads it."""

import re
from pathlib import Path

from django.db import connection
from django.test.utils import CaptureQueriesContext

from studies.pages.audit_words import ACTIONS

ROOT = Path(__file__).parents[3]
RECORDED = re.compile(r'(?:audit\.record|change_study|audit_user_action)\(\s*[\w.]+,\s*"([a-z_.]+)"')


def rows(page):
    return [(row.summary.text, row.select_one("[data-label=Subject]").text) for row in page.html.select("tbody tr")]


def test_every_action_in_the_source_has_its_words():
    files = (file for app in ("analytics", "platform", "raters", "studies") for file in (ROOT / app).rglob("*.py"))
    recorded = {action for file in files for action in RECORDED.findall(file.read_text())}
    assert "study.open" in recorded
    assert recorded - set(ACTIONS) == set()


def test_it_names_actions_and_studies_and_finds_them_by_those_names(team):
    study, console = team.open_study(2, title="Ünïcode <b>"), team.console()
    study.call("GET", "downloads/votes.csv")
    opened = [("Opened the study", "Ünïcode <b>")]
    for words in ("opened the STUDY", "study.open"):
        assert rows(console.visit(f"/o/acme/audit/?q={words}")) == opened
    assert opened[0] in rows(console.visit("/o/acme/audit/?q=üNÏ"))
    page = console.visit("/o/acme/audit/?area=exports")
    assert rows(page) == [("Downloaded a file", "Ünïcode <b>votes.csv")]
    assert study.id in page.html.select_one(".audit-record").text


def test_a_deleted_draft_keeps_its_title(team):
    team.draft(title="Gone").call("DELETE")
    assert rows(team.console().visit("/o/acme/audit/?q=deleted")) == [("Deleted a draft", "Gone")]


def test_its_queries_do_not_grow_with_its_rows(team):
    console, counts = team.console(), []
    for _ in range(2):
        for _ in range(3):
            team.draft()
        with CaptureQueriesContext(connection) as queries:
            console.visit("/o/acme/audit/")
        counts.append(len(queries))
    assert counts[0] == counts[1]
