"""People who may not join a study again. Only a keyed digest of each is kept."""

import uuid
from collections.abc import Callable, Iterable

from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

from raters.models import TurnedAway

TOOK_PART = _("You have taken part in this study already, and each person can do so once.")


def remember(organization_id: int, study_id: uuid.UUID, *marks: str) -> None:
    rows = [
        TurnedAway(organization_id=organization_id, study_id=study_id, digest=_digest(study_id, mark)) for mark in marks
    ]
    TurnedAway.objects.bulk_create(rows, ignore_conflicts=True)


def find_marks(study_id: uuid.UUID, marks: Iterable[str]) -> list[str]:
    """Returns those of the marks that the study has turned away."""
    by_digest = {_digest(study_id, mark): mark for mark in marks}
    digests = TurnedAway.objects.filter(study_id=study_id, digest__in=by_digest).values_list("digest", flat=True)
    return [by_digest[digest] for digest in digests]


def checker(study_ids: Iterable[uuid.UUID]) -> Callable[[uuid.UUID, str], bool]:
    """Returns a function that says whether one of these studies has turned a mark away, with no further query."""
    digests = set(TurnedAway.objects.filter(study_id__in=study_ids).values_list("digest", flat=True))
    return lambda study_id, mark: bool(digests) and _digest(study_id, mark) in digests


def participation_mark(contact: str) -> str:
    """Returns the mark of someone whose address or Prolific id was erased after they had joined."""
    return f"took part:{contact}"


def _digest(study_id: uuid.UUID, mark: str) -> str:
    return salted_hmac("turned away", f"{study_id}:{mark}", algorithm="sha256").hexdigest()
