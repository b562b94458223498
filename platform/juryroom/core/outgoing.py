"""The one door to the network. Unless the operator allows it, an address that a user gave cannot be a private one."""

import time
from collections.abc import Mapping
from dataclasses import dataclass

from django.conf import settings
from requests import ReadTimeout, RequestException
from requests_hardened import Config, Manager
from requests_hardened.ip_filter import InvalidIPAddress
from urllib3.exceptions import HTTPError, ReadTimeoutError

from juryroom.core.messages import Text, declare

SECONDS_TO_CONNECT = 5
PRIVATE = declare("call.private", "It leads to a private address, which the operator has not allowed.")
TIMED_OUT = declare("call.timed_out", "It did not answer within {seconds:g} seconds.")
NO_ANSWER = declare("call.no_answer", "It did not answer ({error}).")


class Unreachable(Exception):
    """Its text is safe to show: it never quotes the address, which may hold a secret."""

    def __init__(self, sentence: Text) -> None:
        super().__init__(sentence)
        self.sentence = sentence


class Forbidden(Unreachable):
    """Trying again cannot help."""


class TimedOut(Unreachable):
    """The call may have been carried out."""


@dataclass(frozen=True)
class Answer:
    status: int
    headers: Mapping[str, str]
    body: bytes
    reason: str


def call(
    method: str,
    url: str,
    body: bytes,
    headers: Mapping[str, str],
    *,
    seconds: float = 10,
    most_bytes: int = 0,
    trusted: bool = False,
) -> Answer:
    """Sends one request. It follows no redirect, and reads no more of the answer than `most_bytes`.

    A `trusted` address is one from the operator's settings: it may be private, and goes through the server's proxy.
    """
    config = Config(
        ip_filter_enable=not (trusted or settings.ALLOW_PRIVATE_CALLS),
        ip_filter_allow_loopback_ips=False,
        never_redirect=True,
        default_timeout=(SECONDS_TO_CONNECT, seconds),
        user_agent_override="Juryroom",
    )
    deadline, received = time.monotonic() + seconds, bytearray()
    try:
        with Manager(config).get_session() as session:
            # A proxy or a .netrc of the server's is not for users' calls.
            session.trust_env = trusted
            sent = {"data": body, "headers": dict(headers)}
            with session.request(method, url, **sent, stream=True, allow_redirects=False) as response:
                while len(received) < most_bytes:
                    part = response.raw.read1(min(most_bytes - len(received), 2**16), True)
                    if not part:
                        break
                    received += part
                    if time.monotonic() > deadline:
                        raise ReadTimeout
                return Answer(response.status_code, response.headers, bytes(received), response.reason)
    except InvalidIPAddress:
        raise Forbidden(PRIVATE) from None
    except (ReadTimeout, ReadTimeoutError):
        raise TimedOut(TIMED_OUT.format(seconds=seconds)) from None
    except (RequestException, HTTPError, ValueError) as error:
        raise Unreachable(NO_ANSWER.format(error=type(error).__name__)) from None
