"""The pool, as the team sees it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q, QuerySet

from raters.models import Credential, Rater
from raters.terms.languages import CODES
from studies.enrollment.privacy import CONTACT
from studies.models import Participant


@dataclass(frozen=True)
class Profile:
    rater: str
    name: str
    email: str
    paypal: str
    prolific_id: str
    email_confirmed: bool
    population: str
    languages: list[str]
    credentials: list[str]
    is_reviewer: bool
    studies: int
    tasks: int
    active_seconds: int
    active_at: datetime
    erasure_asked_at: datetime | None
    erased_at: datetime | None


def search(text: str, *, reveal: bool) -> QuerySet[Rater]:
    """Only those who may see contact details can search by them."""
    raters, text = Rater.objects.order_by("-active_at", "pk"), " ".join(text.replace("\0", "").split())
    if not text:
        return raters
    found = (
        Q(population=text.lower()) | Q(is_reviewer=True) if text.lower() == "reviewer" else Q(population=text.lower())
    )
    found |= Q(pk__in=Credential.objects.filter(name__icontains=text).values("rater"))
    found |= Q(languages__icontains=f'"{CODES.get(text.casefold(), text)}"')
    for name in ("pseudonym", *CONTACT) if reveal else ("pseudonym",):
        found |= Q(**{f"{name}__icontains": text})
    return raters.filter(found)


def profiles(raters: Iterable[Rater], *, reveal: bool) -> list[Profile]:
    raters, parts, credentials = list(raters), defaultdict(list), defaultdict(list)
    for one in Participant.objects.filter(rater__in=raters).only("rater", "worked", "active_ms"):
        parts[one.rater_id].append(one)
    for rater, name in Credential.objects.filter(rater__in=raters).order_by("name").values_list("rater", "name"):
        credentials[rater].append(name)
    return [profile_of(one, parts[one.pk], credentials[one.pk], reveal=reveal) for one in raters]


def profile_of(rater: Rater, parts: Sequence[Participant], credentials: list[str], *, reveal: bool) -> Profile:
    same = ("email_confirmed", "population", "languages", "is_reviewer", "active_at", "erasure_asked_at", "erased_at")
    return Profile(
        rater=rater.pseudonym,
        credentials=credentials,
        studies=len(parts),
        tasks=sum(one.worked for one in parts),
        active_seconds=round(sum(one.active_ms for one in parts) / 1000),
        **{name: getattr(rater, name) if reveal or name in same else "" for name in (*CONTACT, *same)},  # type: ignore[arg-type]
    )
