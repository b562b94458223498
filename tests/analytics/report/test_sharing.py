"""A report's link, as its maker and a reader with no account use it."""

import io
from urllib.parse import urlsplit
from zipfile import ZipFile

import pytest

from analytics.models import SharedLink
from juryroom.logs import without_secrets
from tenancy.organizations import erasure
from tests.support.installation import Installation, stop
from tests.support.pages import Page
from tests.support.studies import disputed_study


def share(study, **body):
    return study.call("POST", "shared-links/add/", json=body)


def read(team, url):
    return Page.open(team.new_session(), team.url + urlsplit(url).path)


def test_a_manager_shares_and_revokes_on_the_results_page(team):
    (study := disputed_study(team)).results()
    page = team.console().visit(f"{study.home}results/")
    page.session.headers["Referer"] = page.response.url
    page = page.send("#sharing > form", name="<b>The board</b>")
    url = page.copyable()
    report = read(team, url)
    assert "From 9 judgments on 3 cases" in report.text
    targets = [link["href"] for link in report.html.select("a, form")]
    assert [target for target in targets if not target.startswith(("#", "data:image/svg+xml"))] == ["?language=zh-hans"]
    headers = report.response.headers
    assert (headers["Referrer-Policy"], "no-store" in headers["Cache-Control"]) == ("no-referrer", True)
    assert report.session.post(report.response.url).status_code in (403, 405)
    page = page.visit("")
    assert "<b>The board</b> Made by owner@acme.example" in page.text and url not in page.response.text
    assert team.colleague("viewer")[1].visit(f"{study.home}results/").html.select("#sharing") == []
    page.send("#sharing li form")
    assert read(team, url).status == 404


def test_the_api_shares_lists_and_revokes_on_record(team):
    study, other = disputed_study(team), team.draft()
    first, second = share(study, name="A reviewer"), share(study, source="imported")
    assert ["no results yet" in read(team, first["url"]).text for _ in range(2)] == [True, True]
    study.results()
    assert ("Orion" in read(team, first["url"]).html.select_one(".chart").text, len(first["url"].split("/")[-2])) == (
        True,
        40,
    )
    assert [bool(one["opened_on"]) for one in study.every("shared-links/")] == [True, False]
    study.call("POST", "shared-links/add/", json={"source": "both"}, expect=400)
    other.call("POST", f"shared-links/{first['id']}/revoke/", expect=404)
    study.call("POST", f"shared-links/{first['id']}/revoke/")
    assert [read(team, one["url"]).status for one in (first, second)] == [404, 200]
    actions = sorted(one["action"] for one in team.every("audit/") if one["action"].startswith("report."))
    assert actions == ["report.open", "report.open", "report.revoke", "report.share", "report.share"]


def test_the_secret_is_in_no_table_and_no_log(team):
    url = share(team.draft())["url"]
    read(team, url)
    with ZipFile(io.BytesIO(team.call("GET", "organization/export/").content)) as export:
        assert export.read("analytics_sharedlink.jsonl").count(b"\n") == 1
        assert not any(url.split("/")[-2].encode() in export.read(name) for name in export.namelist())
    assert without_secrets(f"Not Found: {urlsplit(url).path}") == "Not Found: /shared/…/"


def test_it_keeps_to_the_seal(team):
    (study := disputed_study(team, title="T", analysis={"sealed": True})).results()
    page = read(team, url := share(study)["url"])
    assert ("Orion" in page.response.text, "Raw agreement" in page.text) == (False, True)
    study.call("POST", "close/"), study.results()
    assert "Orion" in read(team, url).text


def test_it_is_no_way_round_the_seal_for_a_member_who_rates(team):
    study, (colleague, _) = team.open_study(title="T"), team.colleague("manager")
    own, theirs = share(study)["url"], colleague.call("POST", f"studies/{study.id}/shared-links/add/")["url"]
    (console := team.console().visit(study.home)).send("[action$='raters/me/']").send().send(overall="first")
    study.results()
    study.call("POST", "shared-links/add/", expect=409)
    pages = read(team, own), console.visit(urlsplit(theirs).path), read(team, theirs)
    assert ["Orion" in page.text for page in pages] == [False, False, True]


def test_it_names_no_one(team):
    study = team.open_study(claim="Ask owner@acme.example.")
    (rater := study.rater()).work()
    team.call("POST", f"raters/{rater.name}/edit/", json={"name": "Ada Lovelace"})
    reason = "Lovelace asked. 请联系josé.2@else-where.example询问。"
    study.call("POST", "amendments/", json={"protocol": {"decision": "Ship it."}, "reason": reason})
    study.results()
    page = read(team, share(study)["url"])
    assert "[rater] asked. 请联系[…]询问。" in page.text and rater.name in page.text
    assert ".example" not in page.response.text


def test_it_ends_with_its_draft_or_its_organization(team, rows):
    draft, study = team.draft(), team.open_study()
    urls = [share(one)["url"] for one in (draft, study)]
    draft.call("DELETE")
    assert [read(team, url).status for url in urls] == [404, 200]
    team.call("POST", "organization/erase/", json={"confirm": "acme"})
    assert read(team, urls[1]).status == 404
    erasure.finish_erasures()
    assert not SharedLink.objects.exists()


@pytest.mark.database
def test_it_comes_back_with_a_backup(tmp_path):
    with (
        Installation(tmp_path / "old", sqlite=True, migrated=True) as old,
        Installation(tmp_path / "new", migrated=True) as new,
    ):
        old.serve()
        (study := disputed_study(team := old.new_team())).results()
        kept, revoked = share(study), share(study)
        study.call("POST", f"shared-links/{revoked['id']}/revoke/")
        assert read(team, revoked["url"]).status == 404
        assert old.run("backup", tmp_path / "backup.zip").returncode == 0
        stop(old.server)
        assert revoked["url"].split("/")[-2] not in old.logs()
        assert new.run("restore", tmp_path / "backup.zip").returncode == 0
        new.serve()
        team.url = new.url
        assert ("From 9 judgments" in read(team, kept["url"]).text, read(team, revoked["url"]).status) == (True, 404)
