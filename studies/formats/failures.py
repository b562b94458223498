"""How files say that a call to a model gave nothing to read. That is a failure, and never a tie or an output."""

from juryroom.core.messages import Message
from juryroom.core.spelling import folded

FAILED = "failed"
FAILED_CALLS = Message("failed calls to a model")
API_ERROR = "$ERROR$"  # What FastChat and Arena-Hard write in place of a reply.
NETWORK_ERROR = "**NETWORK ERROR DUE TO HIGH TRAFFIC. PLEASE REGENERATE OR REFRESH THIS PAGE.**"  # FastChat's server.
# How spreadsheets, pandas and R write a cell with nothing in it.
MISSING = ("", "na", "nan", "null", "#n/a", "<na>")
SPELLINGS = {
    *(FAILED, "failure", "error", "parse_error", "parse error", "garbage", "invalid", "unreadable", "unparseable"),
    *("refused", "refusal", "timeout", folded(API_ERROR), *MISSING),
}


def is_failure(text: str) -> bool:
    return folded(text) in SPELLINGS


def is_failed_call(reply: str) -> bool:
    """No model writes these markers, so they count in any file, such as a table that was made from FastChat's."""
    return reply == API_ERROR or reply.startswith(NETWORK_ERROR)
