"""Keeping raters' names out of what the team puts on record, and systems' names out of what raters are told."""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

from django.utils.translation import gettext as _

from juryroom.core.messages import Text, in_english
from juryroom.core.typed_text import MAX_LENGTH, required_text
from raters.models import Invitation, Rater
from studies.models import Study

Scrub = Callable[[str], str]
SOMEONE = "[rater]"
# Names that are also words count only with a capital.
ALSO_WORDS = {"will", "may", "mark", "bill", "grant", "chance", "hope", "rose", "long", "young", "best", "page", "rob"}
NOT_NAMES = {"rater", "expert", "colleague", "reviewer", "annotator", "team", "lead", "test", "the", "first", "second"}


def name_scrubber(study: Study) -> Scrub:
    """Returns a function that masks raters' names: to be safe, every word of a name or an address, in any case."""
    names = [name for details in _contact_details(study) for name in details[1:]]
    return _make_scrubber(names, _words_in_names(names), set())


def scrub_for_record(study: Study, text: Text, field: str, longest: int = MAX_LENGTH) -> str:
    """Validates text and masks raters' names in it, since nothing can be erased from a study's record."""
    return name_scrubber(study)(required_text(in_english(text), field, longest))


def scrub_for_rater(study: Study, rater: Rater, text: Text, field: str = "reason", longest: int = MAX_LENGTH) -> Text:
    """Masks systems and other raters (single words only if capitalized), and gives this rater their pseudonym."""
    everyone = _contact_details(study)
    own_names = [name for details in everyone if details[0] == rater.pk for name in details[1:]]
    other_names = [name for details in everyone if details[0] != rater.pk for name in details[1:]]
    capitalized = _words_in_names(details[1] for details in everyone if details[0] != rater.pk) - _words_in_names(
        own_names
    )
    masked = _make_scrubber(other_names, set(), capitalized)(required_text(in_english(text), field, longest))
    masked = _make_scrubber(own_names, _words_in_names([rater.name]), _words_in_names(own_names), rater.pseudonym)(
        masked
    )
    masked = mask_systems(study, masked)
    return text if masked == in_english(text) else masked  # A rule's own sentence stays one that can be translated.


def rater_named_in(study: Study, text: str) -> str | None:
    """Returns a rater's name or address that the text holds, or a capitalized word of a name that is no usual word."""
    everyone = _contact_details(study)
    names = [name for details in everyone for name in details[1:]]
    masked = _name_masker(names, [details[1] for details in everyone])(text)
    changed = (word for word, after in zip(text.split(), masked.split(), strict=False) if word != after)
    return next((word.strip(".,;:!?")[:60] for word in changed), None)


def own_name_scrubber(rater: Rater) -> Scrub:
    """Returns a function that masks this rater's name and addresses, and leaves ordinary words alone."""
    return _name_masker([rater.name, rater.email, rater.paypal], [rater.name])


def mask_systems(study: Study, text: str) -> str:
    return mask_names([*study.systems.values_list("name", flat=True), *study.protocol.design.mask_terms], text)


def public_title(study: Study) -> str:
    """Returns what raters call the study. Its own title tends to name the systems."""
    protocol = study.protocol
    if protocol.public_title:
        systems = [share.system for share in study.plan.balance]
        return mask_names([*systems, *protocol.design.mask_terms], protocol.public_title)
    code = 100_000 + int.from_bytes(hashlib.sha256(study.pk.bytes).digest()) % 900_000  # Digits read in any language.
    if protocol.is_done_elsewhere:
        return _("Trying a task ({code})").format(code=code)
    if protocol.unit_size > 2:
        return _("Ranking responses ({code})").format(code=code)
    title = _("Comparing responses ({code})") if protocol.unit_size == 2 else _("Rating responses ({code})")
    return title.format(code=code)


def mask_names(systems: Iterable[str], text: str) -> str:
    # A system's name of one or two letters would be found in any sentence, and gives nothing away.
    names = sorted(systems, key=len, reverse=True)
    alternatives = "|".join(re.escape(name) for name in names if len(name) > 2) or "(?!)"
    return re.sub(rf"(?i)(?<![A-Za-z0-9])(?:{alternatives})(?![A-Za-z0-9])", "[system]", text)


def _contact_details(study: Study) -> list[tuple[Any, ...]]:
    columns = ("rater", "rater__name", "rater__email", "rater__paypal", "rater__prolific_id")
    return list(Invitation.objects.filter(study_id=study.pk).values_list(*columns))


def _words_in_names(names: Iterable[str]) -> set[str]:
    named = (name.partition("@")[0] for name in names if not re.fullmatch("[0-9a-f]{20,}", name))
    return {_fold_case_and_accents(word) for name in named for word in re.findall(r"[^\W\d_]{3,}", name)} - NOT_NAMES


def _name_masker(details: list[str], names: list[str]) -> Scrub:
    return _make_scrubber(details, set(), _words_in_names(names) - ALSO_WORDS)


def _make_scrubber(names: list[str], in_any_case: set[str], capitalized: set[str], mask: str = SOMEONE) -> Scrub:
    """Returns a function that masks these whole names, and the words in the two sets."""
    # An address, a short name, or one in a script with no spaces is no word of its own.
    whole = {name for name in names if len(name) > 1 and not re.fullmatch(r"[A-Za-z]{3,}", name)}
    alternatives = "|".join(
        f"(?i:{re.escape(name)})" if {" ", "@"} & {*name} else re.escape(name)
        for name in sorted(whole, key=len, reverse=True)
    )

    def masked(match: re.Match[str]) -> str:
        word, plain = match[0], _fold_case_and_accents(match[0])
        is_name = plain in in_any_case or (plain in capitalized and word[0].isupper())
        return mask if is_name and word not in ALSO_WORDS else word

    pattern = re.compile(rf"(?<![A-Za-z])(?:{alternatives or '(?!)'})(?![A-Za-z0-9])")
    return lambda text: mask.join(re.sub(r"[^\W\d_]+", masked, part) for part in pattern.split(text))


def _fold_case_and_accents(word: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFKD", word).casefold() if not unicodedata.combining(char))
