"""Finding raters in the pool, and what a list calls them."""

from datetime import datetime

from django.db.models import CharField, F, Q, QuerySet, Value
from django.db.models.functions import Coalesce, NullIf
from django.utils import timezone

from juryroom.core.database.search import containing
from raters.models import Credential, Rater, TeamMember
from raters.pool.people import language_codes
from raters.pool.teams import group_name
from raters.terms.languages import CODES
from raters.terms.rules import credential_name
from studies.enrollment.privacy import CONTACT
from studies.models import Study
from studies.work import eligibility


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
    matches |= Q(pk__in=TeamMember.objects.filter(containing(text, "team__name")).values("rater"))
    matches |= Q(languages__icontains=f'"{CODES.get(text.casefold(), text)}"')
    return matches | containing(text, "pseudonym", *(CONTACT if reveal else ()))


def narrowed(
    raters: QuerySet[Rater],
    *,
    team: str = "",
    language: str = "",
    population: str = "",
    credential: str = "",
    qualified_for: Study | None = None,
    active_since: datetime | None = None,
    idle_since: datetime | None = None,
) -> QuerySet[Rater]:
    """Keeps the raters who match all that is given. Activity goes by their last answer."""
    if team:
        raters = raters.filter(pk__in=TeamMember.objects.filter(team__key=group_name(team)).values("rater"))
    for code in language_codes([language]):
        raters = raters.filter(languages__icontains=f'"{code}"')
    if population:
        raters = raters.filter(population=population)
    if credential:
        raters = raters.filter(pk__in=Credential.objects.filter(name=credential_name(credential)).values("rater"))
    if active_since:
        raters = raters.filter(last_answer_at__gte=active_since)
    if idle_since:
        raters = raters.filter(Q(last_answer_at=None) | Q(last_answer_at__lt=idle_since))
    if qualified_for:
        qualified = eligibility.qualified_for(qualified_for, list(raters), timezone.now())
        raters = raters.filter(pk__in=[rater.pk for rater in qualified])
    return raters


def shown_name(path: str = "", *, reveal: bool) -> F | Coalesce:
    """Returns what a list calls a rater, and so sorts them by: the order would give a name away too."""
    if not reveal:
        return F(f"{path}pseudonym")
    named = [NullIf(f"{path}{field}", Value(""), output_field=CharField()) for field in ("name", "email")]
    return Coalesce(*named, f"{path}pseudonym")
