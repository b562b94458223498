"""Prolific's API. Every call but the one that pays may be sent again."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from itertools import count
from typing import Any
from urllib.parse import urlencode

from django.conf import settings

from juryroom.core import outgoing
from juryroom.core.errors import Conflict
from juryroom.core.messages import Message, Text, declare

TIMEOUT = 20
MOST_BYTES = 64 * 2**20
PAGE_SIZE = 100
BONUSES_AT_ONCE = 200
BACKOFF = (1, 2, 4, 8, 16)
LONGEST_WAIT = 30
NO_ANSWER = declare("prolific.no_answer", "Prolific did not answer.")
REFUSED = declare("prolific.refused", "Prolific answered {code}: {detail}")
FAILED = declare("prolific.failed", "Prolific answered {code}.")


class Refused(Conflict):
    """Prolific said no, so the call had no effect."""

    def __init__(self, message: Text, code: int) -> None:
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
        return self._call_with_retries("GET", f"api/v1/studies/{study_id}/")

    def submission(self, submission_id: str) -> dict[str, Any]:
        return self._call_with_retries("GET", f"api/v1/submissions/{submission_id}/")

    def signing_keys(self) -> dict[str, Any]:
        return self._call_with_retries("GET", ".well-known/study/jwks.json")

    def submissions(self, study_id: str) -> Iterator[dict[str, Any]]:
        """Yields a study's submissions, by page number. Following a reply's links could take the token elsewhere."""
        seen: set[str] = set()
        for page in count(1):
            query = {"study": study_id, "page": page, "page_size": PAGE_SIZE}
            reply = self._call_with_retries("GET", f"api/v1/submissions/?{urlencode(query)}")
            new = [row for row in reply.get("results", []) if row["id"] not in seen]
            yield from new
            seen.update(row["id"] for row in new)
            if not new or len(seen) >= reply.get("meta", {}).get("count", float("inf")):
                return

    def approve(self, submission_id: str) -> dict[str, Any]:
        return self._call_with_retries("POST", f"api/v1/submissions/{submission_id}/transition/", {"action": "APPROVE"})

    def set_up_bonuses(self, study_id: str, amounts: Mapping[str, Decimal]) -> dict[str, Any]:
        """Pays nothing yet. It takes major units, and answers in minor ones."""
        lines = "\n".join(f"{participant},{amount}" for participant, amount in amounts.items())
        body = {"study_id": study_id, "csv_bonuses": lines}
        return self._call_with_retries("POST", "api/v1/submissions/bonus-payments/", body)

    def pay_bonuses(self, bonus_id: str) -> None:
        """A second call pays again, so this is sent exactly once."""
        _require_success(self._send("POST", f"api/v1/bulk-bonus-payments/{bonus_id}/pay/"))

    def _call_with_retries(self, method: str, path: str, body: Mapping[str, str] | None = None) -> dict[str, Any]:
        response = self._send(method, path, body)
        for wait in self.waits:
            if response.status != 429 and response.status < 500:
                break
            asked = response.headers.get("Retry-After", "")
            time.sleep(min(int(asked) if asked.isdecimal() else wait, LONGEST_WAIT if self.waits[2:] else wait))
            response = self._send(method, path, body)
        if isinstance(reply := _json_body(_require_success(response)), dict):
            return reply
        raise NoAnswer(Message("Prolific’s answer could not be read."))

    def _send(self, method: str, path: str, body: Mapping[str, str] | None = None) -> outgoing.Answer:
        self.alive()
        headers = {"Authorization": f"Token {self.token}"} if path.startswith("api/") else {}
        if body:
            headers["Content-Type"] = "application/json"
        url, content = f"{settings.PROLIFIC_URL}/{path}", json.dumps(body).encode() if body else b""
        try:
            return outgoing.call(method, url, content, headers, seconds=TIMEOUT, most_bytes=MOST_BYTES, trusted=True)
        except outgoing.Unreachable:
            raise NoAnswer(NO_ANSWER) from None


def _require_success(response: outgoing.Answer) -> outgoing.Answer:
    code = response.status
    if 400 <= code < 500 and code != 408:
        reply = _json_body(response)
        body = reply if isinstance(reply, dict) else {}
        error = body["error"] if isinstance(body.get("error"), dict) else body
        detail = error.get("detail") or error.get("message") or error.get("title") or response.reason
        raise Refused(REFUSED.format(code=code, detail=str(detail)[:300]), code)
    if not 200 <= code < 300:
        raise NoAnswer(FAILED.format(code=code))
    return response


def _json_body(response: outgoing.Answer) -> Any:
    try:
        return json.loads(response.body)
    except ValueError:
        return None
