"""Langfuse's public API. Every call made here is safe to repeat."""

import base64
import json
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any
from urllib.parse import urlencode

from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from juryroom.core import outgoing
from juryroom.core.errors import Refusal
from juryroom.core.messages import Message, Text, paragraph

PAGE = 50
MOST_PAGES = 20_000
MOST_BYTES = 64 * 2**20
LONGEST_WAIT = 120
# A self-hosted server answers 501 for what only a later version has.
ABSENT = (404, 405, 501)
NOT_LANGFUSE = Message("The answer is not one that Langfuse gives. Check the address.")

Record = dict[str, Any]


class Absent(Refusal):
    """The server has no such thing, or is too old to have such a call."""


class RateLimited(Refusal):
    """Every try was turned away by a rate limit, so the call was certainly not carried out."""


@dataclass(frozen=True)
class Langfuse:
    address: str
    public_key: str
    secret_key: str
    tries: int = 6
    seconds: float = 60
    alive: Callable[[], None] = lambda: None  # Called before each try, so that a job keeps its lease.

    def __repr__(self) -> str:
        return "Langfuse"

    def get(self, path: str, **query: Any) -> Record:
        body = self._call("GET", f"{path}?{urlencode(query)}" if query else path)
        if len(body) >= MOST_BYTES:
            raise Refusal(Message("One answer from Langfuse was larger than {most} MB.", most=MOST_BYTES // 2**20))
        with suppress(ValueError, RecursionError):
            if isinstance(answer := json.loads(body), dict):
                return answer
        raise Refusal(NOT_LANGFUSE)

    def page(self, path: str, **query: Any) -> tuple[list[Record], Record]:
        answer = self.get(path, **query)
        rows, meta = answer.get("data"), answer.get("meta") or {}
        if not (isinstance(rows, list) and all(isinstance(record, dict) for record in (*rows, meta))):
            raise Refusal(NOT_LANGFUSE)
        return rows, meta

    def every(self, path: str, **query: Any) -> Iterator[Record]:
        """Yields the rows of all pages, by cursor or, on older calls, by number. An empty page is not the end."""
        next_page: Record = {}
        for number in range(1, MOST_PAGES + 1):
            rows, meta = self.page(path, **query, limit=PAGE, **next_page)
            yield from rows
            if cursor := meta.get("cursor"):
                if cursor == next_page.get("cursor"):
                    raise Refusal(NOT_LANGFUSE)
                next_page = {"cursor": cursor}
            elif isinstance(pages := meta.get("totalPages"), int) and number < pages:
                next_page = {"page": number + 1}
            else:
                return
        raise Refusal(Message("Langfuse holds more than {most:,} pages of these. Read fewer days.", most=MOST_PAGES))

    def put_score(self, score: Record) -> None:
        """Sends one score, since only the latest servers take a list."""
        self._call("POST", "scores", json.dumps(score).encode())

    def delete_score(self, score_id: str) -> None:
        self._call("DELETE", f"scores/{score_id}", also_fine=404)

    def _call(self, method: str, path: str, body: bytes = b"", also_fine: int = 200) -> bytes:
        keys = base64.b64encode(f"{self.public_key}:{self.secret_key}".encode()).decode()
        headers = {"Authorization": f"Basic {keys}", "Content-Type": "application/json"}
        url, attempts = f"{self.address}/api/public/{path}", count(1)
        rate_limited_tries = 0
        while True:
            self.alive()
            number = next(attempts)
            wait: float = 2 ** (number - 1)
            try:
                answer = outgoing.call(method, url, body, headers, seconds=self.seconds, most_bytes=MOST_BYTES)
            except outgoing.Forbidden as refusal:
                advice = Message("To use it, set JURYROOM_ALLOW_PRIVATE_CALLS=true.")
                raise Refusal(paragraph([Message("Langfuse was not called."), refusal.sentence, advice])) from None
            except outgoing.Unreachable as unreachable:
                failure = paragraph([Message("Langfuse could not be reached."), unreachable.sentence])
            else:
                if answer.status in (200, 201, 202, 204, also_fine):
                    return answer.body
                failure = self._describe_temporary_failure(answer)
                if answer.status == 429:
                    rate_limited_tries += 1
                with suppress(KeyError, InvalidHeader):
                    wait = Retry().parse_retry_after(answer.headers["Retry-After"])
            if number == self.tries or wait > LONGEST_WAIT:
                error = RateLimited if rate_limited_tries == number else Refusal
                raise error(paragraph([failure, Message("Try again later.")]))
            time.sleep(wait)

    def _describe_temporary_failure(self, answer: outgoing.Answer) -> Text:
        """Returns a description of a failed call, or raises if trying again cannot help."""
        description: Text = Message("Langfuse answered {status}.", status=answer.status)
        if answer.status in (401, 403):
            raise Refusal(
                paragraph([description, Message("Check the two keys, and that the address is that of their region.")])
            )
        if answer.status in ABSENT or answer.status < 400:
            error = Absent if answer.status in ABSENT else Refusal
            raise error(paragraph([description, Message("Check the address.")]))
        if answer.status in (408, 429) or answer.status >= 500:
            return description
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            message = json.loads(answer.body)["message"].replace(self.secret_key, "[key]")
            description = paragraph([description, f"“{''.join(filter(str.isprintable, message[:300]))}”"])
        raise Refusal(description)
