"""Links that are their own credential. Only a digest of the secret is stored."""

import hashlib
import secrets

from django.conf import settings
from django.urls import reverse


def new_secret() -> str:
    return secrets.token_hex(20)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def absolute_url(route: str, *arguments: object) -> str:
    """Builds a URL from the settings, and never from a request's Host header, which anyone can forge."""
    return settings.SITE_URL + reverse(route, args=[str(argument) for argument in arguments])
