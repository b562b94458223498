"""The audit log, the export and erasure."""

import io
import json
from zipfile import ZipFile

from tenancy.models import Organization, User
from tenancy.tasks import sweep_erasures
from tests.support.studies import reviewed_study
from tests.tenancy.test_isolation import snapshot, victim  # noqa: F401


def test_owners_read_who_did_what(team):
    manager, _ = team.colleague("manager")
    study = manager.open_study()
    [entry] = team.every("audit/?q=study.open")
    assert (entry["actor"], study.id in str(entry)) == ("manager@acme.example", True)
    study.call("GET", "downloads/judgments.csv")
    assert [one["details"] for one in team.every("audit/?q=download")] == [{"file": "judgments.csv"}]
    assert "Opened the study" in team.console().visit("/o/acme/audit/?q=manager").text


def test_the_export_has_every_row_of_its_own_and_no_credential(team, victim):  # noqa: F811
    study = reviewed_study(team, pay={"per_task": "1"})
    [link] = study.links(1)
    secret = team.call("POST", "webhooks/add/", json={"url": "http://127.0.0.1/hush-hush"})["secret"]
    stored = {model._meta.db_table: len(rows) for model, rows in snapshot(team.id).items() if rows}
    zipped = ZipFile(io.BytesIO(team.call("GET", "organization/export/").content))
    counts = json.loads(zipped.read("manifest.json"))["rows"]
    assert {table: rows for table, rows in counts.items() if rows} == stored
    everything = "".join(zipped.read(name).decode() for name in zipped.namelist())
    assert [one for one in ("zebra", link.split("/")[-2], secret, "hush-hush", team.token) if one in everything] == []


def test_the_export_is_no_way_round_a_seal(team):
    team.open_study(analysis={"sealed": True})
    assert "sealed" in team.call("GET", "organization/export/", expect=409)["detail"]


def test_erasure_leaves_nothing_and_touches_no_other(team, victim):  # noqa: F811
    gone, _ = victim
    study, [link] = reviewed_study(team, pay={"per_task": "1"}), gone.open_study().links(1)
    reviewed_study(gone), study.results()
    before = snapshot(team.id)
    gone.call("POST", "organization/erase/", json={"confirm": "acme"}, expect=400)
    assert "still owed" in gone.call("POST", "organization/erase/", json={"confirm": "zebra"}, expect=409)["detail"]
    gone.call("POST", "organization/erase/", json={"confirm": "zebra", "despite_unpaid": True})
    assert (gone.api.get(f"{team.url}/api/v1/studies/").status_code, gone.api.get(link).status_code) == (401, 404)
    sweep_erasures()
    assert not any(snapshot(gone.id).values())
    assert ([one.slug for one in Organization.objects.all()], User.objects.get().email) == (
        ["acme"],
        "owner@acme.example",
    )
    assert snapshot(team.id) == before
