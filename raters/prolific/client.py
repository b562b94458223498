"""Prolific's API. Every call but the one that pays may be sent again."""

import time
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from itertools import count
from typing import Any

import requests
from django.conf import settings

from juryroom.core.errors import Conflict
from juryroom.core.wording import say

TIMEOUT = 20
PAGE_SIZE = 100
BONUSES_AT_ONCE = 200
BACKOFF = (1, 2, 4, 8, 16)
LONGEST_WAIT = 30


class Refused(Conflict):
    """Prolific said no, so the call had no effect."""

    def __init__(self, message: str, code: int) -> None:
        super().__init__(message)
        self.code = code


class NoAnswer(Conflict):
    """The call may or may not have had its effect."""

    status = 502


def status_of(submission: Mapping[str, Any]) -> str:
    return str(submission.get("status", "")).upper().replace("_", " ").replace("-", " ")[:40]


class Prolific:
    def __init__(self, token: str, *, retries: int = len(BACKOFF), alive: Callable[[], None] = lambda: None) -> None:
        """`alive` is called before each request, for a job to keep its lease."""
        self.token, self.waits, self.alive = token, BACKOFF[:retries], alive

    def study(self, study_id: str) -> dict[str, Any]:
        return self._repeatable("GET", f"api/v1/studies/{study_id}/")

    def submission(self, submission_id: str) -> dict[str, Any]:
        return self._repeatable("GET", f"api/v1/submissions/{submission_id}/")

    def signing_keys(self) -> dict[str, Any]:
        return self._repeatable("GET", ".well-known/study/jwks.json")

    def submissions(self, study_id: str) -> Iterator[dict[str, Any]]:
        """By page number. Following the links in a reply could take the token to another host."""
        seen: set[str] = set()
        for page in count(1):
            query = {"study": study_id, "page": page, "page_size": PAGE_SIZE}
            reply = self._repeatable("GET", "api/v1/submissions/", params=query)
            new = [row for row in reply.get("results", []) if row["id"] not in seen]
            yield from new
            seen.update(row["id"] for row in new)
            if not new or len(seen) >= reply.get("meta", {}).get("count", float("inf")):
                return

    def approve(self, submission_id: str) -> dict[str, Any]:
        return self._repeatable("POST", f"api/v1/submissions/{submission_id}/transition/", json={"action": "APPROVE"})

    def set_up_bonuses(self, study_id: str, amounts: Mapping[str, Decimal]) -> dict[str, Any]:
        """Pays nothing yet. It takes major units, and answers in minor ones."""
        lines = "\n".join(f"{participant},{amount}" for participant, amount in amounts.items())
        body = {"study_id": study_id, "csv_bonuses": lines}
        return self._repeatable("POST", "api/v1/submissions/bonus-payments/", json=body)

    def pay_bonuses(self, bonus_id: str) -> None:
        """A second call pays again, so this is sent exactly once."""
        _checked(self._send("POST", f"api/v1/bulk-bonus-payments/{bonus_id}/pay/"))

    def _repeatable(self, method: str, path: str, **arguments: Any) -> dict[str, Any]:
        response = self._send(method, path, **arguments)
        for wait in self.waits:
            if response.status_code != 429 and response.status_code < 500:
                break
            asked = response.headers.get("Retry-After", "")
            time.sleep(min(int(asked) if asked.isdecimal() else wait, LONGEST_WAIT if self.waits[2:] else wait))
            response = self._send(method, path, **arguments)
        if isinstance(body := _body(_checked(response)), dict):
            return body
        raise NoAnswer(say("Prolific’s answer could not be read."))

    def _send(self, method: str, path: str, **arguments: Any) -> requests.Response:
        self.alive()
        try:
            return requests.request(
                method,
                f"{settings.PROLIFIC_URL}/{path}",
                headers={"Authorization": f"Token {self.token}"} if path.startswith("api/") else {},
                timeout=TIMEOUT,
                allow_redirects=False,
                **arguments,
            )
        except requests.RequestException:
            raise NoAnswer(say("Prolific did not answer.")) from None


def _checked(response: requests.Response) -> requests.Response:
    code = response.status_code
    if 400 <= code < 500 and code != 408:
        body = body if isinstance(body := _body(response), dict) else {}
        error = body["error"] if isinstance(body.get("error"), dict) else body
        detail = error.get("detail") or error.get("message") or error.get("title") or response.reason
        raise Refused(say("Prolific answered {code}: {detail}", code=code, detail=str(detail)[:300]), code)
    if not 200 <= code < 300:
        raise NoAnswer(say("Prolific answered {code}.", code=code))
    return response


def _body(response: requests.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        return None
