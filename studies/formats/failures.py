"""How files say that a judge gave no answer that could be read. That is a failure, and never a tie."""

from studies.formats.columns import folded

FAILED = "failed"
SPELLINGS = {
    *(FAILED, "failure", "error", "parse_error", "parse error", "garbage", "invalid", "unreadable", "unparseable"),
    *("refused", "refusal", "timeout", "", "na", "nan", "null", "#n/a", "<na>"),
}


def is_failure(text: str) -> bool:
    return folded(text) in SPELLINGS
