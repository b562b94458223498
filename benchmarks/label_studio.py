"""Label Studio on the benchmark's PostgreSQL, driven by the calls that its own labelling page makes."""

import itertools
import json
import subprocess
import time
from pathlib import Path
from typing import Any

import aiohttp
import crowd
import lead
import requests
from services import Services, free_port

FORM = (
    '<View><Text name="prompt" value="$prompt"/><Text name="a" value="$a"/><Text name="b" value="$b"/>'
    '<Choices name="overall" toName="prompt"><Choice value="first"/><Choice value="second"/></Choices></View>'
)
# It must call nobody.
QUIET = {"COLLECT_ANALYTICS": "false", "SENTRY_DSN": "", "FRONTEND_SENTRY_DSN": "", "LATEST_VERSION_CHECK": "false"}


class LabelStudio:
    def __init__(self, services: Services, environment: Path, raters: int) -> None:
        self.services, port, programs = services, free_port(), environment.resolve() / "bin"
        self.url, package = (
            f"http://127.0.0.1:{port}",
            next(environment.resolve().glob("lib/*/site-packages/label_studio")),
        )
        services.sql("postgres", "CREATE DATABASE label_studio")
        (data := services.folder / "label-studio").mkdir()
        database = {"HOST": "127.0.0.1", "PORT": services.postgresql_port, "NAME": "label_studio", "USER": "postgres"}
        env = services.env | QUIET | {f"POSTGRE_{name}": str(value) for name, value in database.items()}
        env |= {
            "DJANGO_DB": "default",
            "FEATURE_FLAGS_OFFLINE": "true",
            "LOG_LEVEL": "WARNING",
            "PYTHONPATH": str(package),
        }
        env |= {"LABEL_STUDIO_BASE_DATA_DIR": str(data), "DJANGO_SETTINGS_MODULE": "core.settings.label_studio"}
        subprocess.run([programs / "django-admin", "migrate"], env=env, cwd=data, check=True, capture_output=True)
        options = ["-w", 3, "-b", f"127.0.0.1:{port}", "--timeout", 300, "--no-control-socket"]
        command = [programs / "gunicorn", "core.wsgi:application", *options]
        self.server = services.run(
            "label-studio", command, lambda: requests.get(f"{self.url}/health", timeout=120).ok, env=env
        ).wait()
        self.cookies = [self._sign_up(number) for number in range(raters)]

    def seconds_to_import(self, cases: int) -> float:
        """Into a new project, which is then the one that is rated."""
        made = self._call("POST", "projects/", json={"title": "Load", "label_config": FORM, "maximum_annotations": 3})
        self.project = made.json()["id"]
        by_case = (list(rows) for _, rows in itertools.groupby(lead.outputs(cases), lambda row: row["case"]))
        body = json.dumps([{"prompt": a["prompt"], "a": a["output"], "b": b["output"]} for a, b in by_case])
        began = time.perf_counter()
        self._call("POST", f"projects/{self.project}/import", data=body, headers={"Content-Type": "application/json"})
        seconds = time.perf_counter() - began
        self.services.sql("label_studio", "ANALYZE")
        return seconds

    def seconds_to_export(self) -> float:
        began = time.perf_counter()
        self._call("GET", f"projects/{self.project}/export?exportType=JSON&download_all_tasks=true")
        return time.perf_counter() - began

    def rater(self, number: int) -> crowd.Cycle:
        signed_in = {"Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies[number].items())}

        async def cycle(client: aiohttp.ClientSession) -> bool:
            # With no filter or order, this is the queue that takes a lock on the task.
            url = f"{self.url}/api/dm/actions?id=next_task&project={self.project}"
            task = json.loads(await crowd.fetch(client, "POST", url, 200, json={}, headers=signed_in))
            choice = {"from_name": "overall", "to_name": "prompt", "type": "choices", "value": {"choices": ["second"]}}
            body = {"result": [choice], "project": self.project, "unique_id": task["unique_lock_id"], "lead_time": 1}
            url = f"{self.url}/api/tasks/{task['id']}/annotations?project={self.project}"
            return bool(await crowd.fetch(client, "POST", url, 201, json=body, headers=signed_in))

        return cycle

    def _sign_up(self, number: int) -> dict[str, str]:
        with requests.Session() as browser:
            browser.get(url := f"{self.url}/user/signup/", timeout=120)
            who = {"email": f"simulated-{number}@example.org", "password": "for-the-benchmark-1"}
            browser.post(url, who | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}, allow_redirects=False)
            return browser.cookies.get_dict()

    def _call(self, method: str, path: str, **arguments: Any) -> requests.Response:
        answer = requests.request(method, f"{self.url}/api/{path}", cookies=self.cookies[0], timeout=300, **arguments)
        answer.raise_for_status()
        return answer
