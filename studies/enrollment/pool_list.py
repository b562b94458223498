"""The pool, as the team sees it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import CharField, F, Q, QuerySet, Value
from django.db.models.functions import Coalesce, NullIf

from juryroom.core.database.search import containing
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
    return Rater.objects.filter(matching(text, reveal=reveal))


def matching(text: str, *, reveal: bool) -> Q:
    """Finds raters in the pool. Only those who may see contact details (`reveal`) can search by them."""
    if not (text := " ".join(text.replace("\0", "").split())):
        return Q()
    matches = Q(population=text.lower())
    if text.lower() == "reviewer":
        matches |= Q(is_reviewer=True)
    matches |= Q(pk__in=Credential.objects.filter(containing(text, "name")).values("rater"))
    matches |= Q(languages__icontains=f'"{CODES.get(text.casefold(), text)}"')
    return matches | containing(text, "pseudonym", *(CONTACT if reveal else ()))


def shown_name(path: str = "", *, reveal: bool) -> F | Coalesce:
    """Returns what a list calls a rater, and so sorts them by: the order would give a name away too."""
    if not reveal:
        return F(f"{path}pseudonym")
    named = [NullIf(f"{path}{field}", Value(""), output_field=CharField()) for field in ("name", "email")]
    return Coalesce(*named, f"{path}pseudonym")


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
