"""How files say that a judge gave no answer that could be read. That is a failure, and never a tie."""

from studies.formats.columns import folded

FAILED = "failed"
# How spreadsheets, pandas and R write a cell with nothing in it.
MISSING = ("", "na", "nan", "null", "#n/a", "<na>")
SPELLINGS = {
    *(FAILED, "failure", "error", "parse_error", "parse error", "garbage", "invalid", "unreadable", "unparseable"),
    *("refused", "refusal", "timeout", *MISSING),
}


def is_failure(text: str) -> bool:
    return folded(text) in SPELLINGS
