"""Importing people into the pool, changing many at once, and teams."""

from typing import Any

from django.db.models import Count, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from rest_framework import serializers
from rest_framework.generics import get_object_or_404

from juryroom.core.errors import Problem, Refusal
from juryroom.core.messages import paragraph
from raters.models import Rater, Team
from studies.workforce import bulk_edits, importing
from tenancy.guards.edits import Editable
from tenancy.models import Member
from tenancy.operations.actions import Actions
from tenancy.operations.answers import Done, Page
from tenancy.operations.inputs import Input, names_field

actions = Actions(team_id=lambda team_id: get_object_or_404(Team, pk=team_id))


TEAM = Editable(
    "team",
    {"name": str},
    load=lambda member, team_id: get_object_or_404(Team, pk=team_id),
    lock=lambda member, team_id: Team.objects.filter(pk=team_id),
    labels={"name": gettext_lazy("Name")},
)


class ImportInput(Input):
    file = serializers.FileField(
        help_text="With `email` or `name`, and any of `team`, `population`, `languages`, `paypal` and `weekly_hours`."
    )
    encoding = serializers.CharField(default="", allow_blank=True, help_text="Of the file, such as cp1252.")
    population = serializers.ChoiceField(
        Rater.Population.values, default="", allow_blank=True, help_text="For rows that name none."
    )
    team = serializers.CharField(default="", allow_blank=True, help_text="Everyone in the file joins it.")
    overwrite = serializers.BooleanField(
        default=False, help_text="Replace what the pool knows, where the file differs."
    )
    dry_run = serializers.BooleanField(default=False, help_text="Say what it would do, and change nothing.")


class BulkChanges(Input):
    add_teams = names_field(default=list)
    remove_teams = names_field(default=list)
    add_languages = names_field(default=list)
    remove_languages = names_field(default=list)
    population = serializers.ChoiceField(
        [value for value, _label in Rater.KINDS_OF_PEOPLE], default="", allow_blank=True
    )


class BulkEditInput(BulkChanges):
    raters = serializers.ListField(
        child=serializers.CharField(), max_length=importing.MOST_PEOPLE, help_text="Pseudonyms."
    )


class TeamInput(Input):
    name = serializers.CharField()


class TeamSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    raters = serializers.IntegerField(source="size")


def teams_with_sizes() -> QuerySet[Team]:
    return Team.objects.annotate(size=Count("members"))


def describe_edit(edited: bulk_edits.Edited) -> str:
    done = ngettext("Saved for {count:,} rater.", "Saved for {count:,} raters.", edited.raters)
    return str(paragraph([done.format(count=edited.raters), *edited.notes]))


@actions.post("raters/import/", "import-raters", ImportInput)
def import_raters(member: Member, file: Any, encoding: str, **options: Any) -> importing.Imported:
    """Adds people to the pool. It invites nobody and mails nobody."""
    everyone, notes = importing.read_people(file, encoding)
    return importing.import_people(member.organization_id, everyone, **options, notes=notes, actor=str(member))


@actions.post("raters/edit/", "edit-raters", BulkEditInput)
def edit_raters(member: Member, raters: list[str], **changes: Any) -> Done[bulk_edits.Edited]:
    """Changes the teams, the languages or the population of these raters. A team that is new is made."""
    chosen = Rater.objects.filter(pseudonym__in=raters)
    if strangers := set(raters) - set(chosen.values_list("pseudonym", flat=True)):
        raise Refusal(Problem(_("The pool has no rater “{name}”.").format(name=min(strangers)[:60]), field="raters"))
    edited = bulk_edits.edit_raters(member.organization_id, chosen, **changes, actor=str(member))
    return Done(describe_edit(edited), edited)


@actions.get("teams/", "teams")
def list_teams(member: Member) -> Page[TeamSerializer]:
    return Page(teams_with_sizes())


@actions.add("teams/<int:team_id>/rename/", TeamInput, edits=TEAM)
def rename_team(member: Member, team: Team, name: str) -> Done:
    bulk_edits.rename_team(team, name, actor=str(member))
    return Done(_("Saved."))


@actions.add("teams/<int:team_id>/delete/")
def delete_team(member: Member, team: Team) -> Done:
    """Its members stay in the pool, and lose the studies that they had only through it."""
    bulk_edits.delete_team(team, actor=str(member))
    return Done(_("The team is deleted. Its members are still in the pool."))
