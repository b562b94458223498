"""Comparing names and values that people may have spelled differently."""

import re
import unicodedata


def normalized(name: str) -> str:
    """Returns one name for `Case ID`, `case-id` and `case_id`."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", name).casefold()).strip("_")


def folded(value: str) -> str:
    """Returns the same text for a value typed in another letter case, in full-width letters, or with a full stop."""
    text = unicodedata.normalize("NFKC", value).strip().casefold()
    return text[:-1] if re.search(r"\w[.。]$", text) else text
