"""Secrets that must be read back, such as another service's token. The database alone does not give them away."""

import base64

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from juryroom.core.errors import Conflict
from juryroom.core.messages import declare

KEY_CHANGED = declare(
    "secret.key_changed", "The installation's secret key has changed since this secret was saved. Enter it again."
)


def encrypted(secret: str) -> str:
    return _cipher().encrypt(secret.encode()).decode()


def decrypted(stored: str) -> str:
    try:
        return _cipher().decrypt(stored).decode()
    except InvalidToken:
        raise Conflict(KEY_CHANGED) from None


def _cipher() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(salted_hmac("stored secrets", "", algorithm="sha256").digest()))
