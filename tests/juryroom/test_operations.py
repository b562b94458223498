"""Probes, metrics, logs, checks and outages, in this process."""

import logging
import os
import subprocess
import sys
from datetime import timedelta

import pytest
from django.apps import apps
from django.db import connection
from prometheus_client.parser import text_string_to_metric_families

from juryroom.checking import check_installation
from juryroom.logs import JsonFormatter, TextFormatter
from tenancy.background import jobs
from tests.support import samples
from tests.support.studies import reviewed_study


def scrape(team):
    text = team.new_session().get(f"{team.url}/metrics", headers={"Authorization": "Bearer sesame"}).text
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return {(one.name.removeprefix("juryroom_"), *one.labels.values()): one.value for one in samples}


def test_metrics_give_queue_age_cycle_time_and_results_lag(team, settings, clock):
    assert team.new_session().get(f"{team.url}/metrics", headers={"Authorization": "Bearer "}).status_code == 401
    settings.METRICS_TOKEN, study = "sesame", team.open_study()
    rater, _ = study.rater(), study.results()
    before = scrape(team)
    rater.answer(), jobs.start_job(team.id, "none", study.id, title="A job", actor="test")
    clock.shift(timedelta(seconds=40))
    after = scrape(team)
    gauges = (("queue_age_seconds",), ("results_lag_seconds",))
    assert [(before[name], round(after[name])) for name in gauges] == [(0, 40), (0, 40)]
    assert [after[name] - before[name] for name in (("cycle_seconds_count", part) for part in ("claim", "submit"))] == [
        1,
        1,
    ]


@pytest.mark.parametrize("formatter", [TextFormatter(), JsonFormatter()])
def test_a_log_line_holds_no_link_or_token(team, formatter):
    study = team.open_study()
    invitation = team.call("POST", "member-invitations/", json={"email": "a@acme.example", "role": "viewer"})
    links = [*study.links(1), study.call("POST", "sign-up/open/")["url"], invitation["url"], team.sign_in_url]
    secrets = [*(link.split("/")[-2] for link in links), team.token, "pass-word"]
    text = f"{' '.join(links)} Bearer {team.token} redis://:pass-word@host"
    line = formatter.format(logging.makeLogRecord({"msg": text, "exc_info": (ValueError, ValueError(text), None)}))
    assert [secret for secret in secrets if secret in line] == []


def test_djangos_deployment_check_is_clean_behind_https(tmp_path):
    env = os.environ | {"JURYROOM_URL": "https://juryroom.example.org", "JURYROOM_DATA": str(tmp_path)}
    command = [sys.executable, "manage.py", "check", "--deploy", "--fail-level=WARNING", "--settings=juryroom.settings"]
    checked = subprocess.run(command, env=env, capture_output=True, text=True)
    assert (checked.returncode, checked.stderr, "no issues (2 silenced)" in checked.stdout) == (0, "", True)


def test_hsts_binds_this_host_alone(tmp_path):
    env = os.environ | {"JURYROOM_URL": "https://juryroom.example.org", "JURYROOM_DATA": str(tmp_path)}
    script = (
        "from django.test import Client; "
        "print(Client(SERVER_NAME='juryroom.example.org').get('/api/v1/', secure=True)['Strict-Transport-Security'])"
    )
    command = [sys.executable, "manage.py", "shell", "--no-imports", "-c", script, "--settings=juryroom.settings"]
    assert subprocess.run(command, env=env, capture_output=True, text=True).stdout == "max-age=31536000\n"


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        ("UPDATE studies_output SET content = '\"Other\"'", "outputs are not those that were frozen"),
        ("UPDATE studies_slot SET filled = false", "not filled, but with a judgment"),
        ("UPDATE studies_participant SET posted = posted + 1", "total is not the ledger's"),
        ("UPDATE studies_participant SET answered = 0", "count of their answers is wrong"),
        ("UPDATE studies_study SET protocol_hash = 'x'", "not the one that was frozen and amended"),
    ],
)
def test_check_finds_damage(team, damage, fault):
    reviewed_study(team, pay={"per_task": "1"}, gold=samples.gold(hidden=2), exam={"items": 0}).results()
    assert check_installation()["faults"] == []
    connection.cursor().execute(damage)
    assert fault in str(check_installation()["faults"])


def test_every_foreign_key_has_an_index(db):
    """Or erasing an organization would read a whole table for each row that it deletes. It has just one of its own."""
    missing = []
    for meta in (model._meta for model in apps.get_models()):
        found = connection.introspection.get_constraints(connection.cursor(), meta.db_table)
        partial = {one.name for one in (*meta.indexes, *meta.constraints) if getattr(one, "condition", None)}
        indexes = (one for name, one in found.items() if name not in partial and one["columns"])
        leading = {one["columns"][0] for one in indexes if one["index"] or one["unique"] or one["primary_key"]}
        missing += [
            str(one)
            for one in meta.concrete_fields
            if one.is_relation and one.column not in {*leading, "organization_id"}
        ]
    assert missing == []
