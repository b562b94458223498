import json
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
import requests

from tests.support.installation import Installation
from tests.support.needs import own_services
from tests.support.team import eventually

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


def test_two_servers_and_two_workers_lose_nothing_when_each_service_is_killed():
    own_services()
    command = [sys.executable, BENCHMARKS / "faults.py", "--rounds=1", "--raters=8", "--slots=600"]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert (ran.returncode, ran.stdout.count("Killed"), ran.stdout.count("ok:")) == (0, 4, 8), ran.stdout + ran.stderr


def test_a_server_that_is_told_to_stop_finishes_its_requests_and_logs_json(tmp_path):
    with Installation(tmp_path, migrated=True) as installation:
        installation.env["JURYROOM_LOG"] = "json"
        installation.serve()
        team = installation.new_team()
        [link] = team.open_study().links(1)
        assert [requests.get(url).status_code for url in (link, f"{team.url}/livez", f"{team.url}/readyz")] == [200] * 3
        body = json.dumps({"title": "Last", "criteria": [{"key": "a"}]})
        head = f"POST /api/v1/studies/ HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {team.token}\r\n"
        head += f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\nExpect: 100-continue\r\n\r\n"
        team.api.close()
        with socket.create_connection(("127.0.0.1", urlsplit(team.url).port)) as slow:
            slow.sendall(head.encode())
            assert b"100 Continue" in slow.recv(100)
            installation.server.terminate()
            with pytest.raises(subprocess.TimeoutExpired):
                installation.server.wait(1)
            slow.sendall(body.encode())
            assert b"201 Created" in slow.recv(100)
        assert eventually(lambda: installation.server.poll() is not None) and installation.server.returncode == 0
        lines = [json.loads(line) for line in installation.logs().splitlines()]
        assert {"rate", "api-studies"} <= {line.get("route") for line in lines}
        assert [secret for secret in (link.split("/")[-2], team.token) if secret in installation.logs()] == []


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can cap the files of a running process.")
def test_a_full_disk_gives_a_page_that_keeps_the_answer(tmp_path):
    with Installation(tmp_path, sqlite=True, migrated=True) as installation:
        installation.serve()
        study = installation.new_team().open_study(pay={"per_task": "1"})
        page, server = study.rater().look(), psutil.Process(installation.server.pid)

        def allow(size):
            for process in server.children():
                process.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))

        allow(4096)
        kept = page.send(overall="first", **{"overall.rationale": "Clearer."})
        study.call("POST", "pause/", expect=503)
        allow(psutil.RLIM_INFINITY)
        assert (kept.status, "Your answer is kept" in kept.text) == (503, True)
        assert (study.judgments(), kept.send().step) == ([], "task")
        assert ([one["rationales"] for one in study.judgments()], len(study.ledger())) == ([{"overall": "Clearer."}], 1)
