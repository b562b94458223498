"""Making a key from the wording of a question."""

import re
import unicodedata
from collections.abc import Collection
from itertools import count

MOST_WORDS, LONGEST = 3, 32
FILLER = frozenset(
    re.findall(
        r"\w+",
        "a about all an and any are as at be by can could did do does each every for from has have how in is it its "
        "more most much of on one or s that the their there these this to two was well were what when which who will "
        "with would you your answer answers output outputs reply replies response responses",
    )
)
# A file of answers may have a column for each question, beside columns of these names.
COLUMN_NAMES = frozenset(
    re.findall(
        r"\w+",
        "case checklist context criterion explanation first id label left prompt question rater rationale reason "
        "reference right second system use winner",
    )
)


def key_from(wording: str, taken: Collection[str], *, stem: str, number: int) -> str:
    """Returns a key that is not taken. Wording with no Latin words gives the stem and the row's number."""
    unaccented = "".join(c for c in unicodedata.normalize("NFKD", wording.casefold()) if not unicodedata.combining(c))
    words = re.findall(r"[^\W_]+", re.sub(r"[\u2e80-\u9fff]", " ", unaccented))
    telling = [word for word in words if word.isascii() and word[0].isalpha() and word[1:] and word not in FILLER]
    key = "_".join(telling[:MOST_WORDS])[:LONGEST].rstrip("_")
    if key in COLUMN_NAMES:
        key = f"is_{key}"
    used = {name.replace("-", "_") for name in taken}
    if key and key not in used:
        return key
    numbered = (f"{key or stem}_{suffix}" for suffix in count(2 if key else number))
    return next(name for name in numbered if name not in used)
