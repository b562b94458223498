"""Changing the teams, the kind or the languages of many raters at once, and renaming or deleting a team."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from juryroom.core.errors import Conflict, Problem, Refusal
from raters.models import Rater, Team
from raters.pool import people, teams
from studies.enrollment import staffing
from studies.models import StaffedTeam
from tenancy.records import audit


@dataclass(frozen=True)
class Edited:
    raters: int
    notes: list[str]


@transaction.atomic
def edit_raters(
    organization_id: int,
    chosen: QuerySet[Rater],
    *,
    add_teams: Sequence[str] = (),
    remove_teams: Sequence[str] = (),
    add_languages: Sequence[str] = (),
    remove_languages: Sequence[str] = (),
    population: str = "",
    actor: str,
) -> Edited:
    people.lock_pool(organization_id)
    joined = teams.team_names(add_teams, "add_teams")
    left = teams.find_teams(teams.team_names(remove_teams, "remove_teams"), "remove_teams")
    learned, dropped = set(people.language_codes(add_languages)), set(people.language_codes(remove_languages))
    if not (joined or left or learned or dropped or population):
        raise Refusal(_("Say what to change: a team, a language or their kind."))
    if learned & dropped or {team.key for team in left} & set(map(teams.group_name, joined)):
        raise Refusal(_("The same team or language cannot be both added and removed."))
    everyone = list(Rater.objects.filter(pk__in=chosen.values("pk")).order_by("pk").select_for_update(no_key=True))
    raters = [rater for rater in everyone if not rater.erasure_asked_at]
    if not everyone:
        raise Refusal(_("Tick the raters to change."))
    simulated = 0
    for rater in raters:
        rater.languages = sorted({*rater.languages, *learned} - dropped)
        if population and rater.population == Rater.Population.SIMULATED:
            simulated += 1
        elif population:
            rater.population = population
    if learned or dropped or population:
        changed = ["languages", "population"]
        Rater.objects.bulk_create(raters, update_conflicts=True, unique_fields=["id"], update_fields=changed)
    teams.leave(raters, left)
    teams.join(organization_id, [(rater, joined) for rater in raters])
    staffing.update_invitations(organization_id)
    audit.record(organization_id, "raters.edit", organization_id, actor=actor, count=len(raters))
    return Edited(len(raters), _notes(len(everyone) - len(raters), simulated))


@transaction.atomic
def rename_team(team: Team, name: str, *, actor: str) -> Team:
    people.lock_pool(team.organization_id)
    names = teams.team_names([name], "name")
    if len(names) != 1:
        raise Refusal(Problem(_("Give one name, with no comma or semicolon in it."), field="name"))
    team.name, team.key = names[0], teams.group_name(names[0])
    if Team.objects.filter(key=team.key).exclude(pk=team.pk).exists():
        raise Conflict(_("Another team has this name already."))
    team.save(update_fields=["name", "key"])
    # Judgments record their group for good, so a new name in a study that has begun would split the team in two.
    StaffedTeam.objects.filter(team=team, study__participants=None).update(group=team.key)
    staffing.update_invitations(team.organization_id)
    audit.record(team.organization_id, "team.rename", team.pk, actor=actor)
    return team


@transaction.atomic
def delete_team(team: Team, *, actor: str) -> None:
    """Its members stay in the pool, and lose the studies that they had only through it."""
    people.lock_pool(team.organization_id)
    audit.record(team.organization_id, "team.delete", team.pk, actor=actor)
    team.delete()
    staffing.update_invitations(team.organization_id)


def _notes(erasing: int, simulated: int) -> list[str]:
    notes = []
    if erasing:
        sentence = ngettext(
            "{count:,} rater has asked to be erased, and was left out.",
            "{count:,} raters have asked to be erased, and were left out.",
            erasing,
        )
        notes.append(sentence.format(count=erasing))
    if simulated:
        sentence = ngettext(
            "{count:,} simulated rater stays simulated.", "{count:,} simulated raters stay simulated.", simulated
        )
        notes.append(sentence.format(count=simulated))
    return notes
