"""An evaluation lead who sets studies up by the API, from made-up cases of about 2 KB."""

import json
import random
from collections.abc import Iterator
from typing import Any
from urllib.parse import urljoin

import requests
from services import Installation, wait_for

WORDS = "a reply that tells how tides follow the moon since its pull on water shifts while our planet turns".split()  # noqa: SIM905
# Hidden gold, repeats, breaks and pay are on. Simulated raters answer at once, so haste is no fault.
PROTOCOL: dict[str, Any] = {
    "title": "Load",
    "criteria": [{"key": "overall"}],
    "exam": {"items": 0},
    "checks": {"hidden_gold": 0.1, "repeats": 0.02},
    "rules": {"too_fast": {"seconds": 0}},
    "breaks": {"batch_size": 50, "minutes": 0.001},
    "pay": {"per_task": "0.05", "hourly_floor": "12", "budget": "1000000"},
}
ENDS = ("done", "failed")


def text(rng: random.Random, words: int) -> str:
    return " ".join(rng.choices(WORDS, k=words))


def outputs(cases: int, systems: int = 2, words: int = 170) -> Iterator[dict[str, Any]]:
    """Each text states its merit, so that a simulated rater can read it off the page."""
    rng = random.Random(0)
    for case in range(cases):
        prompt = text(rng, words // 4)
        for system in range(systems):
            output = f"merit {system} {case} {text(rng, words)}"
            yield {"case": f"q{case}", "prompt": prompt, "system": f"model-{system}", "output": output}


def gold(items: int) -> Iterator[dict[str, Any]]:
    rng = random.Random(1)
    for _ in range(items):
        pair = {"first": f"merit 1 {text(rng, 170)}", "second": f"merit 0 {text(rng, 170)}"}
        yield {"prompt": text(rng, 42), **pair, "answer": "first", "use": "hidden"}


def json_lines(rows: Iterator[dict[str, Any]]) -> bytes:
    return "\n".join(map(json.dumps, rows)).encode()


class Lead:
    def __init__(self, installation: Installation, slug: str = "acme") -> None:
        self.base, self.headers = installation.urls[0], {"Authorization": f"Bearer {installation.token_for(slug)}"}

    def call(self, method: str, path: str, **arguments: Any) -> Any:
        """Waits for any job that it starts."""
        answer = self._send(method, path, **arguments)
        if answer.status_code != 202:
            return answer.json()
        job = wait_for(lambda: (now := self.call("GET", answer.json()["job"]))["state"] in ENDS and now, 3600, 0.05)
        if job["state"] != "done":
            raise RuntimeError(job)
        return job["result"]

    def draft(self, per_unit: int = 3) -> str:
        return self.call("POST", "studies/", json=PROTOCOL | {"design": {"judgments_per_unit": per_unit}})["id"]

    def upload(self, study: str, kind: str, content: bytes) -> None:
        self.call("POST", f"studies/{study}/{kind}/", files={"file": (f"{kind}.jsonl", content)})

    def open(self, study: str) -> str:
        self.upload(study, "gold", json_lines(gold(200)))
        self.call(
            "POST",
            f"studies/{study}/open/",
        )
        return study

    def open_study(self, cases: int, per_unit: int = 3, **shape: int) -> str:
        self.upload(study := self.draft(per_unit), "outputs", json_lines(outputs(cases, **shape)))
        return self.open(study)

    def links(self, study: str, count: int) -> list[str]:
        """Their paths, which work on any node."""
        made = self.call("POST", f"studies/{study}/invitations/", json={"count": count, "population": "simulated"})
        return [url.removeprefix(self.base) for url in made["urls"]]

    def download(self, study: str, name: str) -> bytes:
        return self._send("GET", f"studies/{study}/downloads/{name}").content

    def current_results(self, study: str, every: float = 0.1) -> Any:
        path = f"studies/{study}/results/"
        return wait_for(lambda: (results := self.call("GET", path))["current"] and results, 1200, every)

    def _send(self, method: str, path: str, **arguments: Any) -> requests.Response:
        url = urljoin(f"{self.base}/api/v1/", path)
        answer = requests.request(method, url, headers=self.headers, timeout=600, **arguments)
        if not answer.ok:
            raise RuntimeError(f"{method} {path}: {answer.status_code} {answer.text[:600]}")
        return answer
