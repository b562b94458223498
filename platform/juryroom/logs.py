"""Logs as text or as JSON Lines. Neither holds a link or a token."""

import json
import logging
import re
from datetime import UTC, datetime

SECRETS = re.compile(
    r"""(?<=/r/|/s/|/p/)[\w-]{8,} | (?<=/join/)[\w-]{8,} | (?<=/sign-in/)[\w-]{8,}  # Links are credentials.
    | (?<=/shared/)[\w-]{8,}
    | (?<=[\w/]\?)[\w%]+=[^\s'"]*                                               # So may a query be.
    | (?<=Bearer[ ])\S{8,} | (?<=Token[ ])[\w-]{16,} | whsec_\S+
    | (?<=://)[^/\s@]*:[^/\s@]*(?=@)                                            # A password in an address.""",
    re.VERBOSE,
)


def without_secrets(text: str) -> str:
    return SECRETS.sub("…", text)


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return without_secrets(super().format(record))


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": without_secrets(record.getMessage()),
            **getattr(record, "facts", {}),
        }
        if record.exc_info:
            line["exception"] = without_secrets(self.formatException(record.exc_info))
        return json.dumps(line)
