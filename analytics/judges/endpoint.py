"""One call to an OpenAI-compatible endpoint, and what became of it. It touches no database, so threads may make it."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from analytics.judges.reply import made_storable
from studies.judges.settings import ModelJudge
from tenancy import outgoing
from tenancy.wording import paragraph, say

MOST_BYTES = 2**20
LONGEST_WAIT = 3600
BYTES_PER_TOKEN = 3.5
FAILURES = {"length": "cut_off", "content_filter": "refused"}


@dataclass(frozen=True)
class Reply:
    raw: str
    content: str = ""
    failure: str = ""
    model: str = ""
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True)
class Later:
    why: str
    seconds: float = 0  # If the endpoint said how long.
    counts: bool = True  # Against the unit. A rate limit is no fault of the unit's.
    billed: bool = False  # Perhaps.
    reached: bool = True


@dataclass(frozen=True)
class Stop:
    why: str


def tokens_in(body: Mapping[str, Any]) -> int:
    """A rough count."""
    return math.ceil(len(json.dumps(body, ensure_ascii=False).encode()) / BYTES_PER_TOKEN)


def most_tokens_in(body: Mapping[str, Any]) -> int:
    """No token is shorter than a byte."""
    return len(json.dumps(body, ensure_ascii=False).encode())


def ask(judge: ModelJudge, key: str, body: Mapping[str, Any]) -> Reply | Later | Stop:
    headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
    try:
        answer = outgoing.post(
            f"{judge.base_url}/chat/completions",
            json.dumps(body).encode(),
            headers,
            seconds=judge.timeout,
            most_bytes=MOST_BYTES,
        )
    except outgoing.Forbidden as refusal:
        return Stop(
            say(
                "The endpoint was not called. {why} To use it, set JURYROOM_ALLOW_PRIVATE_CALLS=true.",
                why=refusal.args[0],
            )
        )
    except outgoing.Unreachable as silence:
        timed_out = isinstance(silence, outgoing.TimedOut)
        return Later(say("The endpoint is silent. {why}", why=silence.args[0]), billed=timed_out, reached=timed_out)
    raw = made_storable(answer.body.decode(errors="replace"))
    # Some servers quote the key back. One that is a mere word protects nothing, and may stand in an answer.
    raw = raw.replace(key, "[key]") if len(key) >= 12 else raw
    if answer.status == 200:
        return _completion(raw, body)
    said = say("The endpoint answered {status}: {message}", status=answer.status, message=message_in(raw))
    if answer.status == 429 and "insufficient_quota" not in raw:
        return Later(said, _wait_asked(answer.headers), counts=False)
    if answer.status in (408, 409) or answer.status >= 500:
        return Later(said, _wait_asked(answer.headers))
    if answer.status in (400, 413, 422):
        return Reply(raw, failure="rejected")
    advice = dict.fromkeys((401, 403), say("Check the key.")) | dict.fromkeys((402, 429), say("Add credit."))
    return Stop(paragraph([said, advice.get(answer.status, say("Check the address and the model."))]))


def message_in(raw: str) -> str:
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        raw = made_storable(str(json.loads(raw)["error"]["message"]))
    return f"“{' '.join(raw[:1000].split())[:300]}”"


def _completion(raw: str, body: Mapping[str, Any]) -> Reply:
    try:
        document = json.loads(raw)
        choice, usage = document["choices"][0], document.get("usage") or {}
        content, refused = choice["message"].get("content"), choice["message"].get("refusal")
        failure = "refused" if refused else FAILURES.get(choice.get("finish_reason"), "")
        counts = [usage.get(name) for name in ("prompt_tokens", "completion_tokens")]
        model = made_storable(str(document.get("model") or body["model"]))[:200]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Reply(raw, failure="rejected")  # It is no chat completion, as when the address is a web page's.
    content = content if isinstance(content, str) else ""
    rough = tokens_in(body), tokens_in({"": content})
    used = [
        count if isinstance(count, int) and 0 <= count < 10**8 else guess
        for count, guess in zip(counts, rough, strict=True)
    ]
    return Reply(raw, content, failure, model, *used)


def _wait_asked(headers: Mapping[str, str]) -> float:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if (seconds := float(headers[name]) / per_second) >= 0:
                return min(seconds, LONGEST_WAIT)
    return 0
