"""Calls to an address that a user gave. Unless the operator allows it, they cannot reach into the server's network."""

from collections.abc import Mapping

from django.conf import settings
from requests import RequestException
from requests_hardened import Config, Manager
from requests_hardened.ip_filter import InvalidIPAddress

TIMEOUT = (5, 10)
PRIVATE = "It leads to a private address, which the operator has not allowed."


class Unreachable(Exception):
    """Its text is safe to show: it never quotes the address, which may hold a secret."""


def post(url: str, body: bytes, headers: Mapping[str, str]) -> int:
    """Returns the status. It follows no redirect, and reads none of the answer."""
    config = Config(
        ip_filter_enable=not settings.ALLOW_PRIVATE_CALLS,
        ip_filter_allow_loopback_ips=False,
        never_redirect=True,
        default_timeout=TIMEOUT,
        user_agent_override="Juryroom",
    )
    try:
        with Manager(config).get_session() as session:
            # A proxy or a .netrc of the server's is not for users' calls.
            session.trust_env = False
            with session.post(url, data=body, headers=dict(headers), stream=True, allow_redirects=False) as response:
                return response.status_code
    except InvalidIPAddress:
        raise Unreachable(PRIVATE) from None
    except (RequestException, ValueError) as error:
        raise Unreachable(f"It did not answer ({type(error).__name__}).") from None
