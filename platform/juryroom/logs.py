import logging
import re

SECRET_IN_PATH = re.compile(r"/(r|s|join|sign-in)/[0-9a-f]{20,}")


class LinkHidingFormatter(logging.Formatter):
    """Rater, invitation and sign-in links are credentials, and Django logs the path of a failed request."""

    def format(self, record: logging.LogRecord) -> str:
        return SECRET_IN_PATH.sub(r"/\1/…", super().format(record))
