"""A restore, backup or export that goes wrong costs no good file."""

import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.support.installation import Installation

pytestmark = pytest.mark.database
RELEASED = Path(__file__).parents[1] / "released" / "backup.zip"
# Runs the real command, and cuts it short just after it has called one function.
CUT_SHORT = """
import errno, os, pkgutil, sys
from juryroom import cli, startup
startup.set_up_django()
how, module_name, name = sys.argv[1:4]
del sys.argv[1:4]
module = pkgutil.resolve_name(module_name)
function = getattr(module, name)
def cut_short(*arguments, **named):
    function(*arguments, **named)
    if how == "kill":
        os.kill(os.getpid(), 9)
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
setattr(module, name, cut_short)
cli.main()
"""


def cut_short(site, *arguments):
    return subprocess.run([sys.executable, "-c", CUT_SHORT, *arguments], env=site.env, capture_output=True, text=True)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def good(tmp_path):
    (tmp_path / "files").mkdir()
    (tmp_path / "files" / "backup.zip").write_bytes(RELEASED.read_bytes())
    return tmp_path / "files" / "backup.zip"


def test_what_fails_or_is_killed_changes_nothing_and_can_be_run_again(tmp_path, good):
    with ZipFile(good) as whole, ZipFile(damaged := tmp_path / "damaged.zip", "w") as copy:
        for name in whole.namelist():
            copy.writestr(name, b"" if name == "studies_judgment.jsonl" else whole.read(name))
    with Installation(tmp_path / "site") as site:
        assert "nothing was restored" in site.run("restore", damaged).stderr
        assert cut_short(site, "kill", "juryroom.backup", "_migrate_to_latest", "restore", good).returncode == -9
        for command in (("check",), ("backup", good)):
            assert "This database is empty" in site.run(*command).stderr
        assert "Restored 1 organization" in site.run("restore", good).stdout

        export = good.with_name("export.zip")
        assert site.run("org", "export", "acme", export).returncode == 0
        before = contents(good.parent)
        assert cut_short(site, "kill", "juryroom.core.files.archive", "write_table", "backup", good).returncode == -9
        assert "No space" in cut_short(site, "full", "shutil", "copyfileobj", "org", "export", "acme", export).stderr
        assert "is a backup" in site.run("org", "export", "acme", good).stderr
        assert "is not replaced" in site.run("backup", export).stderr
        assert contents(good.parent) == before

        assert "holds 1 organization" in site.run("backup", good).stdout
        assert site.run("org", "erase", "acme", "--yes", "--despite-unpaid").returncode == 0
        assert "holds 0 organizations" in site.run("backup", good).stdout


def test_an_installation_that_was_begun_anew_does_not_replace_the_backup(tmp_path, good):
    with Installation(tmp_path / "site", migrated=True) as site:
        site.run("sign-in", "nobody@example.org")  # Like a server's start, this marks the database with the key.
        checked = site.run("check")
        assert (checked.returncode, "is empty" in checked.stdout) == (1, True)
        assert "No backup was written" in site.run("backup", good).stderr
        assert site.run("org", "create", "acme", "--owner", "owner@acme.example").returncode == 0
        assert "“acme” that is not in this installation" in site.run("backup", good).stderr
    assert good.read_bytes() == RELEASED.read_bytes()
