"""The `juryroom` command, run as a user would run it, on a data folder and a database of its own."""

import json
import os
import re
import secrets
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path

import psutil
import requests

from tests.support.databases import copy_migrated_sqlite, postgresql_database
from tests.support.team import Team, eventually

COMMAND = Path(sys.executable).with_name("juryroom")
OPERATOR = """
import sys
from django.db import connections
from juryroom.cli import juryroom
for line in sys.stdin:
    juryroom(line.split(), standalone_mode=False)
    connections.close_all()
"""


class Installation(ExitStack):
    """Its database is empty. With `migrated` it has its tables already, which saves the first command many seconds."""

    def __init__(self, folder, sqlite=False, migrated=False):
        super().__init__()
        self.folder = folder
        folder.mkdir(exist_ok=True)
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(("JURYROOM_", "DJANGO_"))}
        self.env["JURYROOM_DATA"] = str(folder / "data")
        if sqlite:
            self.env = {name: value for name, value in self.env.items() if name not in ("DATABASE_URL", "REDIS_URL")}
        if "DATABASE_URL" in self.env:
            self.env["DATABASE_URL"] = self.enter_context(postgresql_database(migrated=migrated))
        elif migrated:
            (folder / "data").mkdir(mode=0o700)
            with closing(sqlite3.connect(folder / "data" / "juryroom.sqlite3")) as database:
                copy_migrated_sqlite(database)

    def run(self, *arguments, **env):
        return subprocess.run([COMMAND, *arguments], env=self.env | env, capture_output=True, text=True, timeout=120)

    def start(self, *arguments):
        """Returns the process, once it has said that it is ready, and what it said."""
        name = f"{arguments[0]}-{secrets.token_hex(2)}"
        said, log = (self.folder / f"{name}.{end}" for end in ("out", "log"))
        with said.open("w") as out, log.open("w") as errors:
            process = subprocess.Popen([COMMAND, *arguments], env=self.env, stdout=out, stderr=errors)
        self.callback(stop, process)
        eventually(lambda: said.read_text() or process.poll() is not None, seconds=120)
        assert process.poll() is None, log.read_text()
        return process, said.read_text()

    def serve(self, *arguments):
        self.server, self.greeting = self.start("serve", "--port", "0", *arguments)
        self.url = re.search(r"http://[\d.:]+\d", self.greeting)[0]
        if "REDIS_URL" in self.env:
            self.worker, _ = self.start("worker")

    def kill_worker(self):
        """Another takes its place: `serve` starts its own again."""
        if "REDIS_URL" in self.env:
            self.worker.kill()
            self.worker, _ = self.start("worker")
        else:
            [own] = [
                one for one in psutil.Process(self.server.pid).children(True) if "juryroom.worker" in one.cmdline()
            ]
            own.kill()

    @cached_property
    def _operator(self):
        """Runs `org create` for each line. Starting Django anew for each test would take seconds."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        process = subprocess.Popen([sys.executable, "-uc", OPERATOR], env=self.env, cwd=self.folder, **pipes)
        self.callback(stop, process)
        return process

    def new_team(self):
        slug = f"team-{secrets.token_hex(3)}"
        print("org create", slug, f"--owner owner@{slug}.example --json", file=self._operator.stdin, flush=True)
        made = json.loads(self._operator.stdout.readline())
        return Team(self.url, requests.Session, made["organization"], made["token"], made["sign_in_url"])

    def logs(self):
        return "".join(log.read_text() for log in self.folder.glob("*.log"))


def stop(process):
    process.terminate()
    try:
        process.wait(15)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
