"""Keeping raters' names out of what the team wrote, for readers who may not know them."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

from studies.models import Study
from studies.progress import invitations_to
from tenancy.models import Member

Scrub = Callable[[str], str]
SOMEONE = "[rater]"
# Names that are also words count only with a capital.
ALSO_WORDS = {"will", "may", "mark", "bill", "grant", "chance", "hope", "rose", "long", "young", "best", "page", "rob"}
NOT_NAMES = {"rater", "expert", "colleague", "reviewer", "annotator", "team", "lead", "test", "the", "first", "second"}


def without_names(study: Study) -> Scrub:
    names = [name for name in invitations_to(study).values_list("rater__name", flat=True) if len(name) > 1]
    words = {_plain(word) for name in names for word in re.findall(r"[^\W\d_]{3,}", name.partition("@")[0])} - NOT_NAMES
    # An address, a short name, or one in a script with no spaces is no word of its own.
    whole = [re.escape(name) for name in names if not re.fullmatch(r"[A-Za-z]{3,}", name)]
    either = "|".join(sorted(whole, key=len, reverse=True)) or "(?!)"

    def word(found: re.Match[str]) -> str:
        return SOMEONE if _plain(found[0]) in words and found[0] not in ALSO_WORDS else found[0]

    return lambda text: re.sub(r"[^\W\d_]+", word, re.sub(rf"(?<![A-Za-z])(?:{either})(?![A-Za-z0-9])", SOMEONE, text))


def as_read_by(member: Member, study: Study, rows: Iterable[Any]) -> list[Any]:
    """Only managers know who is behind a pseudonym. The rows are changed in memory alone."""
    rows, scrub = list(rows), str if member.can_manage else without_names(study)
    for fields in (row if isinstance(row, dict) else vars(row) for row in rows):
        fields |= {name: scrub(fields[name]) for name in ("reason", "evidence") if name in fields}
    return rows


def _plain(word: str) -> str:
    return "".join(one for one in unicodedata.normalize("NFKD", word).casefold() if not unicodedata.combining(one))
