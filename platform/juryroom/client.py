"""A server's API, for the commands that drive it. Every call that they make is safe to make again."""

import secrets
import time
from contextlib import suppress
from typing import IO, Any
from urllib.parse import urlsplit

import requests
from urllib3.util import Retry

from juryroom.core.errors import Problem, Refusal

TIMEOUT = (10, 600)


class Client:
    def __init__(self, url: str, token: str) -> None:
        if not url.startswith(("http://", "https://")):
            raise Refusal("Give the server's address with --url or JURYROOM_URL, such as https://juryroom.example.org.")
        if not (token.strip() and token.isascii() and token.strip().isprintable()):
            raise Refusal("Give an API token with JURYROOM_TOKEN or --token. The console makes one under API.")
        self.url, self.session = url.rstrip("/").removesuffix("/api/v1"), requests.Session()
        self.session.headers["Authorization"] = f"Bearer {token.strip()}"
        retry = Retry(
            5, allowed_methods=None, status_forcelist=(429, 502, 503, 504), backoff_factor=0.3, raise_on_status=False
        )
        for scheme in ("http://", "https://"):
            self.session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry))

    def call(self, method: str, path: str, **arguments: Any) -> Any:
        """Returns the JSON body of the answer or, if the call starts a job, waits and returns the job's result."""
        answer = self._send(method, path, **arguments)
        body = self._json(answer)
        if answer.status_code != 202:
            return body
        # The job's own address may be one that only other machines reach.
        path = urlsplit(body["job"]).path.partition("/api/v1/")[2]
        while (job := self.call("GET", path))["state"] in ("queued", "running"):
            time.sleep(1)
        if job["state"] == "failed":
            raise Refusal(*(Problem(**error) for error in job["errors"]))
        return job["result"]

    def download(self, path: str, to: IO[bytes]) -> None:
        with self._send("GET", path, stream=True) as answer:
            try:
                to.writelines(answer.iter_content(2**16))
            except requests.RequestException:
                raise Refusal(f"The download of {path} broke off.") from None
        to.flush()

    def _send(self, method: str, path: str, **arguments: Any) -> requests.Response:
        if method == "POST":
            # Each retry sends the same key, by which the server knows not to carry the call out again.
            arguments["headers"] = {"Idempotency-Key": secrets.token_hex(16), **arguments.get("headers", {})}
        try:
            answer = self.session.request(
                method, f"{self.url}/api/v1/{path}", timeout=TIMEOUT, allow_redirects=False, **arguments
            )
        except requests.RequestException as error:
            raise Refusal(
                f"{self.url} does not answer ({type(error).__name__}). Is that the server's address?"
            ) from None
        if answer.status_code == 401:
            raise Refusal("The server does not know this token. It may have expired, or been revoked.")
        if answer.status_code >= 300:
            raise Refusal(str(self._json(answer).get("detail", f"The server answered {answer.status_code}.")))
        return answer

    def _json(self, answer: requests.Response) -> dict[str, Any]:
        with suppress(ValueError):
            if isinstance(body := answer.json(), dict):
                return body
        raise Refusal(f"{self.url} answered {answer.status_code}, and not as Juryroom's API does. Check the address.")
