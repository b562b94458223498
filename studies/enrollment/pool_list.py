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
    """Finds raters in the pool. Only those who may see contact details (`reveal`) can search by them."""
    raters, text = Rater.objects.order_by("-active_at", "pk"), " ".join(text.replace("\0", "").split())
    if not text:
        return raters
    matches = Q(population=text.lower())
    if text.lower() == "reviewer":
        matches |= Q(is_reviewer=True)
    matches |= Q(pk__in=Credential.objects.filter(name__icontains=text).values("rater"))
    matches |= Q(languages__icontains=f'"{CODES.get(text.casefold(), text)}"')
    for name in ("pseudonym", *CONTACT) if reveal else ("pseudonym",):
        matches |= Q(**{f"{name}__icontains": text})
    return raters.filter(matches)


def profiles(raters: Iterable[Rater], *, reveal: bool) -> list[Profile]:
    raters, joined, credentials = list(raters), defaultdict(list), defaultdict(list)
    for participant in Participant.objects.filter(rater__in=raters).only("rater", "worked", "active_ms"):
        joined[participant.rater_id].append(participant)
    for rater, name in Credential.objects.filter(rater__in=raters).order_by("name").values_list("rater", "name"):
        credentials[rater].append(name)
    return [profile_of(rater, joined[rater.pk], credentials[rater.pk], reveal=reveal) for rater in raters]


def profile_of(rater: Rater, joined: Sequence[Participant], credentials: list[str], *, reveal: bool) -> Profile:
    public = ("email_confirmed", "population", "languages", "is_reviewer", "active_at", "erasure_asked_at", "erased_at")
    return Profile(
        rater=rater.pseudonym,
        credentials=credentials,
        studies=len(joined),
        tasks=sum(participant.worked for participant in joined),
        active_seconds=round(sum(participant.active_ms for participant in joined) / 1000),
        **{name: getattr(rater, name) if reveal or name in public else "" for name in (*CONTACT, *public)},  # type: ignore[arg-type]
    )
