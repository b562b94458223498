"""Staffing a study with teams. Each member gets an invitation, so all that holds for a link holds for them too."""

import uuid
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext_lazy

from juryroom.core.errors import Conflict
from raters.models import Invitation, Rater, Team, TeamMember
from raters.pool import people, turned_away
from raters.pool.invitations import new_invitation
from studies.models import StaffedTeam, Staffing, Study
from studies.work import eligibility
from tenancy.records import audit

Source, State = Invitation.Source, Invitation.State
PRIORITIES: dict[int, Any] = {
    2: pgettext_lazy("priority", "Urgent"),
    1: pgettext_lazy("priority", "High"),
    0: pgettext_lazy("priority", "Normal"),
    -1: pgettext_lazy("priority", "Low"),
}


@dataclass(frozen=True)
class Terms:
    teams: list[str]
    priority: int
    due: datetime | None


def priority_name(priority: int) -> object:
    """The API can set a number that has no name."""
    return PRIORITIES.get(priority, priority)


def terms_of(study: Study) -> Terms:
    staffing = Staffing.objects.filter(study=study).first() or Staffing()
    names = study.staffed_teams.order_by("team__key").values_list("team__name", flat=True)
    return Terms(list(names), staffing.priority, staffing.due_at)


@transaction.atomic
def staff(study: Study, teams: Sequence[Team] | None, urgency: dict[str, Any], *, actor: str) -> None:
    """Sets the teams unless they are None, and whichever of `priority` and `due_at` are in `urgency`."""
    if study.is_closed:
        raise Conflict(_("The study is closed, so it takes no new raters."))
    people.lock_pool(study.organization_id)
    owner: dict[str, Any] = {"organization_id": study.organization_id, "study": study}
    Staffing.objects.update_or_create(**owner, defaults=urgency)
    Staffing.objects.update(pressing_place=None)  # New terms for one study may relieve any other.
    if teams is not None:
        study.staffed_teams.exclude(team__in=teams).delete()
        staffed = [StaffedTeam(**owner, team=team, group=team.key) for team in teams]
        StaffedTeam.objects.bulk_create(staffed, ignore_conflicts=True)
        update_invitations(study.organization_id)
    audit.record(study.organization_id, "study.staff", study.pk, actor=actor)


def update_invitations(organization_id: int) -> None:
    """Gives each study to the members of its teams, and takes it from those who are no longer among them.

    It is safe to run at any time, and locks the pool only if there is something to change.
    """
    if any(_changes_due()):
        with transaction.atomic():
            people.lock_pool(organization_id)
            new, changed = _changes_due()
            Invitation.objects.bulk_create(new, ignore_conflicts=True)
            Invitation.objects.bulk_update(changed, ["state", "group"], batch_size=500)


def notes_on_members(study: Study, now: datetime) -> list[str]:
    """Says how many of the teams' members do not get the study, and why."""
    members = list(Rater.objects.filter(memberships__team__staffed_studies__study=study).distinct())
    fitting = [rater for rater in members if _can_be_staffed(rater, study)]
    lacking = len(eligibility.unmet(study, fitting, now))
    notes = []
    if lacking:
        sentence = ngettext(
            "{count:,} member does not meet the study’s requirements, and gets it once they do.",
            "{count:,} members do not meet the study’s requirements, and get it once they do.",
            lacking,
        )
        notes.append(sentence.format(count=lacking))
    if left_out := len(members) - len(fitting):
        sentence = ngettext(
            "{count:,} member is left out. Crowd workers need a paid study, and Prolific’s raters come through it.",
            "{count:,} members are left out. Crowd workers need a paid study, and Prolific’s raters come through it.",
            left_out,
        )
        notes.append(sentence.format(count=left_out))
    return notes


def _changes_due() -> tuple[list[Invitation], list[Invitation]]:
    """Returns the invitations to make, and those whose state or group is to change. None is saved."""
    current = Study.objects.exclude(state=Study.State.CLOSED).filter(staffing__isnull=False)
    members, crowd = defaultdict(list), set()
    for team_id, rater_id, population in TeamMember.objects.values_list("team", "rater", "rater__population"):
        members[team_id].append(rater_id)
        if population == Rater.Population.CROWD:
            crowd.add(rater_id)
    paid = set(current.filter(document__pay__has_key="currency").values_list("pk", flat=True)) if crowd else set()
    # Someone in several of a study's teams is reported under the one that came first.
    staffed = StaffedTeam.objects.filter(study__in=current).order_by("-pk").values_list("study", "team", "group")
    groups = {
        (study_id, rater_id): group
        for study_id, team_id, group in staffed
        for rater_id in members[team_id]
        if study_id in paid or rater_id not in crowd
    }
    changed, invited = [], Invitation.objects.filter(study_id__in=current.values("pk"))
    columns = ("pk", "study_id", "rater", "source", "state", "group", "participant")
    for pk, study_id, rater_id, source, state, group, has_begun in invited.values_list(*columns):
        group_of_team = groups.pop((study_id, rater_id), None)
        new_state = State.UNSTAFFED if group_of_team is None else State.ADMITTED
        new_group = group if has_begun else group_of_team or group
        if source == Source.TEAM and (state, group) != (new_state, new_group):
            changed.append(Invitation(pk=pk, state=new_state, group=new_group))
    return _new_invitations(groups) if groups else [], changed


def _new_invitations(groups: dict[tuple[uuid.UUID, uuid.UUID], str]) -> list[Invitation]:
    studies = Study.objects.in_bulk({study_id for study_id, _rater in groups})
    raters = Rater.objects.in_bulk({rater_id for _study, rater_id in groups})
    was_turned_away = turned_away.checker(studies)
    return [
        new_invitation(raters[rater_id], study_id, source=Source.TEAM, group=group, told_at=None)
        for (study_id, rater_id), group in groups.items()
        if _can_be_staffed(raters[rater_id], studies[study_id])
        and not was_turned_away(study_id, turned_away.participation_mark(raters[rater_id].email))
    ]


def _can_be_staffed(rater: Rater, study: Study) -> bool:
    is_unpaid_crowd = rater.population == Rater.Population.CROWD and not study.protocol.pay
    return not (rater.erasure_asked_at or is_unpaid_crowd or (rater.prolific_id and not rater.email))
