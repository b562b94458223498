"""Keeping raters' names out of what the team puts on record, and systems' names out of what raters are told."""

import re
import unicodedata
from collections.abc import Callable

from raters.models import Invitation
from studies.models import Study, System
from tenancy.stated import MAX_LENGTH, stated

Scrub = Callable[[str], str]
SOMEONE = "[rater]"
# Names that are also words count only with a capital.
ALSO_WORDS = {"will", "may", "mark", "bill", "grant", "chance", "hope", "rose", "long", "young", "best", "page", "rob"}
NOT_NAMES = {"rater", "expert", "colleague", "reviewer", "annotator", "team", "lead", "test", "the", "first", "second"}


def without_names(study: Study) -> Scrub:
    known = Invitation.objects.filter(study_id=study.pk).values_list(
        "rater__name", "rater__email", "rater__prolific_id"
    )
    names = [name for details in known for name in details if len(name) > 1]
    words = {
        _plain(word)
        for name in names
        if not re.fullmatch("[0-9a-f]{20,}", name)
        for word in re.findall(r"[^\W\d_]{3,}", name.partition("@")[0])
    } - NOT_NAMES
    # An address, a short name, or one in a script with no spaces is no word of its own.
    whole = [re.escape(name) for name in names if not re.fullmatch(r"[A-Za-z]{3,}", name)]
    either = "|".join(sorted(whole, key=len, reverse=True)) or "(?!)"

    def word(found: re.Match[str]) -> str:
        return SOMEONE if _plain(found[0]) in words and found[0] not in ALSO_WORDS else found[0]

    return lambda text: re.sub(r"[^\W\d_]+", word, re.sub(rf"(?<![A-Za-z])(?:{either})(?![A-Za-z0-9])", SOMEONE, text))


def on_record(study: Study, text: str, field: str, longest: int = MAX_LENGTH) -> str:
    """A study's record cannot be changed, so a name that got into it could never be erased."""
    return without_names(study)(stated(text, field, longest))


def for_a_rater(study: Study, text: str) -> str:
    """A name of one or two letters would be found in any sentence, and gives nothing away."""
    names = sorted(System.objects.filter(study=study).values_list("name", flat=True), key=len, reverse=True)
    either = "|".join(re.escape(name) for name in names if len(name) > 2) or "(?!)"
    return re.sub(rf"(?i)(?<![A-Za-z0-9])(?:{either})(?![A-Za-z0-9])", "[system]", text)


def _plain(word: str) -> str:
    return "".join(one for one in unicodedata.normalize("NFKD", word).casefold() if not unicodedata.combining(one))
