"""The folder that holds an installation's secret key, its address and, by default, its database."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

DEFAULT_ADDRESS = "http://127.0.0.1:8000"


def data_folder() -> Path:
    folder = Path(os.environ.get("JURYROOM_DATA") or user_data_path("juryroom")).expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def private_file(name: str) -> Path:
    """Returns a file in the data folder that other accounts on the machine cannot read. A new one is empty."""
    file = data_folder() / name
    if not file.exists():
        file.touch(mode=0o600)
    return file


def secret_key() -> str:
    with FileLock(data_folder() / "secret-key.lock"):
        file = private_file("secret-key")
        if not file.read_text():
            file.write_text(secrets.token_urlsafe(50))
        return file.read_text().strip()


def remember_address(address: str) -> None:
    """Lets other commands print links that lead to the running server."""
    private_file("address").write_text(address)


def last_address() -> str:
    return private_file("address").read_text().strip() or DEFAULT_ADDRESS
