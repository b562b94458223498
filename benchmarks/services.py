"""PostgreSQL, Redis and Juryroom as processes of a benchmark's own, on loopback, in a folder that goes with them."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, TypeVar

import psutil
import psycopg
import requests

Found = TypeVar("Found")
JURYROOM = Path(sys.executable).with_name("juryroom")
OURS = ("JURYROOM_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "EMAIL_", "OIDC_")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition: Callable[[], Found], seconds: float = 600, every: float = 0.05) -> Found:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError, psycopg.OperationalError):
            if found := condition():
                return found
        time.sleep(every)
    raise TimeoutError(f"It did not happen within {seconds} seconds.")


def postgresql_program(name: str) -> str | None:
    """Debian keeps these off the PATH."""
    return shutil.which(name) or max(map(str, Path("/usr/lib/postgresql").glob(f"*/bin/{name}")), default=None)


class Service:
    def __init__(self, command: Sequence[Any], log: Path, ready: Callable[[], Any], **options: Any) -> None:
        self.command, self.log, self.ready, self.options = list(map(str, command)), log, ready, options
        self.start()

    def start(self) -> None:
        with self.log.open("a") as log:
            self.process = psutil.Popen(self.command, stdout=log, stderr=log, **self.options)

    def wait(self) -> "Service":
        wait_for(lambda: self.process.poll() is not None or self.ready(), 180)
        if self.process.poll() is not None:
            raise RuntimeError(f"{self.command[0]} ended:\n{self.log.read_text()[-3000:]}")
        return self

    def family(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)] if self.process.poll() is None else []

    def kill(self) -> None:
        """With no chance to tidy up. The parent is frozen first, so that it starts no further child."""
        if self.process.poll() is None:
            self.process.suspend()
        for process in (family := self.family()):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()
        wait_for(lambda: not any(map(_is_alive, family)))

    def peak_megabytes(self) -> float:
        """Of its largest process. Linux only."""
        peaks = (Path(f"/proc/{one.pid}/status").read_text().split("VmHWM:")[1].split()[0] for one in self.family())
        return max(map(int, peaks)) / 1024


class Services(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="juryroom-benchmark-")))
        self.folder.chmod(0o711)
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(OURS)}

    def run(self, name: str, command: Sequence[Any], ready: Callable[[], Any], **options: Any) -> Service:
        service = Service(command, self.folder / f"{name}.log", ready, **{"cwd": self.folder, **options})
        self.callback(service.kill)
        return service

    def start_postgresql(self) -> Service:
        """With its default durability. It will not run as root."""
        self.postgresql_port, data = free_port(), self.folder / "postgresql"
        data.mkdir(mode=0o700)
        user: dict[str, Any] = {"user": "nobody"} if os.geteuid() == 0 else {}
        if user:
            shutil.chown(data, "nobody")
        create = [str(postgresql_program("initdb")), "-D", str(data), "-U", "postgres", "-A", "trust", "-E", "UTF8"]
        subprocess.run([*create, "--no-sync"], check=True, capture_output=True, cwd=self.folder, **user)
        where = ["-D", data, "-h", "127.0.0.1", "-p", self.postgresql_port, "-k", ""]
        command = [postgresql_program("postgres"), *where, "-c", "shared_buffers=512MB"]
        return self.run("postgresql", command, lambda: self.sql("postgres", "SELECT 1"), **user).wait()

    def start_redis(self) -> Service:
        """It saves nothing, so it comes back empty."""
        self.redis_port = port = free_port()
        command = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", "--appendonly", "no"]
        return self.run("redis", command, lambda: not socket.create_connection(("127.0.0.1", port)).close()).wait()  # type: ignore[func-returns-value]

    def database_url(self, database: str) -> str:
        return f"postgresql://postgres@127.0.0.1:{self.postgresql_port}/{database}"

    def sql(self, database: str, statement: str, values: Any = None) -> list[Any]:
        with psycopg.connect(self.database_url(database), autocommit=True) as connection:
            cursor = connection.execute(statement, values)
            return cursor.fetchall() if cursor.description else []


class Installation:
    """Its nodes all start at once, on an empty database."""

    def __init__(self, services: Services, name: str, *, sqlite: bool = False, nodes: int = 1) -> None:
        self.services, self.name, ports = services, name, [free_port() for _ in range(nodes)]
        self.urls = [f"http://127.0.0.1:{port}" for port in ports]
        self.env = services.env | {"JURYROOM_DATA": str(services.folder / name), "JURYROOM_URL": self.urls[0]}
        self.env["JURYROOM_SECRET_KEY"] = secrets.token_hex(32)
        if not sqlite:
            services.sql("postgres", f"CREATE DATABASE {name}")
            self.env["DATABASE_URL"] = services.database_url(name)
            self.env["REDIS_URL"] = f"redis://127.0.0.1:{services.redis_port}/0"
        self.servers = [self._serve(port) for port in ports]
        self.workers = [self._work(number) for number in range(0 if sqlite else nodes)]
        for node in self.nodes:
            node.wait()

    @property
    def nodes(self) -> list[Service]:
        return [*self.servers, *self.workers]

    def command(self, *arguments: Any, **env: str) -> subprocess.CompletedProcess[str]:
        command = [JURYROOM, *map(str, arguments)]
        return subprocess.run(command, env=self.env | env, capture_output=True, text=True, check=False)

    def token_for(self, slug: str) -> str:
        created = self.command("org", "create", slug, "--owner", f"owner@{slug}.example", "--json")
        return json.loads(created.stdout)["token"]

    def sql(self, statement: str, values: Any = None) -> list[Any]:
        return self.services.sql(self.name, statement, values)

    def stop(self) -> None:
        for node in self.nodes:
            node.kill()

    def restart(self) -> None:
        self.stop()
        for node in self.nodes:
            node.log.unlink()
            node.start()
        for node in self.nodes:
            node.wait()

    def _serve(self, port: int) -> Service:
        def ready() -> bool:
            return requests.get(f"http://127.0.0.1:{port}/readyz", timeout=60).ok

        return self.services.run(f"{self.name}-web-{port}", [JURYROOM, "serve", "--port", port], ready, env=self.env)

    def _work(self, number: int) -> Service:
        name = f"{self.name}-worker-{number}"
        log = self.services.folder / f"{name}.log"
        return self.services.run(name, [JURYROOM, "worker"], lambda: "running" in log.read_text(), env=self.env)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
