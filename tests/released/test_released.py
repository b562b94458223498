"""What commit 85f36cd stored opens whole. With DATABASE_URL, the backup is restored into PostgreSQL."""

import json
from decimal import Decimal
from pathlib import Path
from zipfile import ZipFile

import pytest
import requests

from juryroom import analyze
from tests.support.installation import Installation
from tests.support.pages import Rater
from tests.support.team import Study, Team

pytestmark = pytest.mark.database

FOLDER = Path(__file__).parent
FIGURES = json.loads((FOLDER / "figures.json").read_text(encoding="utf-8"))
# Stored results are a cache, which an upgrade may empty.
CACHES = {"analytics_results"}


@pytest.fixture(scope="module")
def restored(tmp_path_factory):
    """The installation, with a backup of it taken before any server or test could change a row."""
    with Installation(tmp_path_factory.mktemp("restored")) as site:
        for command in (("restore", FOLDER / "backup.zip"), ("backup", site.folder / "again.zip")):
            ran = site.run(*command)
            assert ran.returncode == 0, ran.stderr
        site.serve()
        yield site


@pytest.fixture(scope="module")
def acme(restored):
    return Team(restored.url, requests.Session, "acme", FIGURES["token"], None)


def as_released(current, released):
    """Returns `current` without the keys that were added after the release, at any depth."""
    if isinstance(current, dict) and isinstance(released, dict):
        return {key: as_released(value, released[key]) for key, value in current.items() if key in released}
    if isinstance(current, list) and isinstance(released, list) and len(current) == len(released):
        return [as_released(*pair) for pair in zip(current, released, strict=True)]
    return current


def assert_kept(current, released):
    assert as_released(current, released) == released


def rows_in(backup, table):
    with ZipFile(backup) as zipped:
        return [json.loads(line) for line in zipped.read(f"{table}.jsonl").splitlines()]


def strengths_by_own_answers(results):
    """Returns each system's strength without adjudication, whether that is the headline or stands beside it."""
    cuts = {cut["variant"]: cut["systems"] for cut in results["sensitivity"]}
    systems = cuts.get("without_adjudication", results["ranking"])
    return {system["system"]: system["strength"]["value"] for system in systems}


def assert_same_results(current, released):
    for count in ("judgments", "units", "cases", "raters"):
        assert current["counts"][count] == released["counts"][count]
    assert strengths_by_own_answers(current) == pytest.approx(strengths_by_own_answers(released), abs=1e-6)
    for measure in ("alpha", "raw", "fleiss_kappa", "gwet_ac1"):
        assert current["agreement"][measure]["value"] == pytest.approx(released["agreement"][measure]["value"])
    kappas = {judge["judge"]: judge["kappa"]["value"] for judge in current.get("judges") or []}
    assert kappas == pytest.approx({judge["judge"]: judge["kappa"]["value"] for judge in released["judges"] or []})


def test_every_row_is_there_with_every_value(restored):
    for table, count in FIGURES["rows"].items():
        if count and table not in CACHES:
            released = rows_in(FOLDER / "backup.zip", table)
            assert len(released) == count
            for row in released:
                # It held how to translate the row's English text, and no column does that now. The text is checked.
                row.pop("recipes", None)
            assert_kept({table: rows_in(restored.folder / "again.zip", table)}, {table: released})


@pytest.mark.parametrize("name", ["open", "closed"])
def test_a_study_keeps_its_protocol_hash_judgments_ledger_and_results(acme, name):
    released = FIGURES[name]
    study = Study(acme, released["id"])
    assert_kept(study.call("GET"), released["study"])
    assert_kept(study.judgments(), released["judgments"])
    assert_kept(study.ledger(), released["ledger"])
    assert_same_results(study.results()["criteria"]["overall"], released["results"])


def test_the_open_study_can_be_planned_from_the_closed_one(acme):
    closed = Study(acme, FIGURES["closed"]["id"])
    closed.results()
    plan = Study(acme, FIGURES["open"]["id"]).call("GET", f"plan/?like={closed.id}")
    assert FIGURES["closed"]["study"]["title"] in plan["needed"]["assumptions"][0]["source"]


def test_the_judge_keeps_its_labels(acme):
    assert_kept(Study(acme, FIGURES["closed"]["id"]).every("judges/bot/labels/"), FIGURES["judge_labels"])


def test_payouts_their_files_and_what_is_owed_are_the_same(acme):
    assert_kept(acme.every("payouts/"), FIGURES["payouts"])
    assert_kept(acme.every("payouts/owed/"), FIGURES["owed"])
    for payout, content in FIGURES["payout_files"].items():
        assert acme.call("GET", f"payouts/{payout}/files/payout.csv").content.decode() == content


@pytest.mark.parametrize("written_by", ["the release", "the restored installation"])
def test_the_bundle_rebuilds_the_same_results(request, tmp_path, written_by):
    bundle = FOLDER / "bundle.zip"
    if written_by == "the restored installation":
        study = Study(request.getfixturevalue("acme"), FIGURES["closed"]["id"])
        bundle = tmp_path / "bundle.zip"
        bundle.write_bytes(study.call("GET", "bundle/").content)
    rebuilt = analyze(bundle)
    assert_same_results(rebuilt.results["criteria"]["overall"], FIGURES["closed"]["results"])
    assert FIGURES["closed"]["study"]["title"] in rebuilt.report()


def test_the_bundle_keeps_its_seal():
    assert FIGURES["seal"] in repr(analyze(FOLDER / "bundle.zip"))


def test_raters_go_on_with_their_links_and_are_paid_and_the_check_passes(tmp_path):
    """On an installation of its own, because it adds rows."""
    with Installation(tmp_path) as site:
        assert site.run("restore", FOLDER / "backup.zip").returncode == 0
        assert json.loads(site.run("check", "--json").stdout)["faults"] == []
        site.serve()
        released = FIGURES["open"]
        study = Study(Team(site.url, requests.Session, "acme", FIGURES["token"], None), released["id"])
        links = [rater["url"].replace("http://testserver", site.url) for rater in released["raters"]]
        assert [rater["url"] for rater in study.every("raters/")] == links

        Rater(requests.Session(), links[0]).answer()
        assert len(study.judgments()) == len(released["judgments"]) + 1
        [entry] = study.ledger()[len(released["ledger"]) :]
        assert (entry["rater"], Decimal(entry["amount"])) == (released["raters"][0]["rater"], Decimal("0.25"))

        newcomer = Rater(requests.Session(), links[2]).consent()
        shown = [output for page in newcomer.work() for output in page.outputs]
        [masked] = {output for output in shown if output.startswith("I am")}
        assert "Orion" not in masked
        assert "OpenAI" not in masked
        assert json.loads(site.run("check", "--json").stdout)["faults"] == []


def test_amounts_that_an_older_babel_wrote_keep_their_meaning(tmp_path):
    with Installation(tmp_path) as site:
        for command in (("restore", FOLDER / "babel-2.17.zip"), ("backup", tmp_path / "again.zip")):
            ran = site.run(*command)
            assert ran.returncode == 0, ran.stderr
        assert json.loads(site.run("check", "--json").stdout)["faults"] == []

    def amounts(table):
        rows = rows_in(tmp_path / "again.zip", table)
        return sorted((row["currency"], row["minor_units"] / 10 ** row["exponent"]) for row in rows)

    work = [("COP", 600), ("HUF", 150), ("IDR", 1500.25), ("RSD", 50)]
    assert amounts("raters_payout") == work
    assert amounts("raters_ledgerentry") == sorted(work + [(currency, 700) for currency, _ in work])


def test_a_payout_remembers_who_downloaded_it_before_the_upgrade(acme):
    assert all("owner@acme.example" in payout["downloaded_by"] for payout in acme.every("payouts/"))
