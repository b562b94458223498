"""Named sets of raters. Callers hold the pool's lock, and then bring the studies' staffing up to date."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from django.utils.translation import gettext as _

from juryroom.core.errors import Problem, Refusal
from juryroom.core.messages import with_commas
from raters.models import Rater, Team, TeamMember

MAX_NAME = 100
MOST_TEAMS = 500


def group_name(text: str) -> str:
    """Returns the form in which the names of groups and teams are compared."""
    return " ".join(unicodedata.normalize("NFKC", text).replace("\0", "").lower().split())[:MAX_NAME]


def team_names(texts: Iterable[str], field: str = "teams") -> list[str]:
    """Reads names as people type them: a text may hold several, with commas or semicolons between."""
    parts = [part for text in texts for part in re.split(r"[,;|，、；]", text.replace("\0", ""))]
    names = [" ".join(part.split()) for part in parts if any(map(str.isalnum, part))]
    if any(len(name) > MAX_NAME for name in names):
        message = _("A team’s name has at most {most} characters.").format(most=MAX_NAME)
        raise Refusal(Problem(message, field=field))
    return list({group_name(name): name for name in names}.values())


def find_teams(names: Sequence[str], field: str = "teams") -> list[Team]:
    """Returns the teams of these names, and refuses a name that no team has."""
    known = {team.key: team for team in Team.objects.order_by("key")}
    for name in names:
        if group_name(name) not in known:
            message = _("The pool has no team “{name}”.").format(name=name[:MAX_NAME])
            if known:
                message += " " + _("Its teams are {names}.").format(
                    names=with_commas(map(str, list(known.values())[:20]))
                )
            raise Refusal(Problem(message, field=field))
    return list({group_name(name): known[group_name(name)] for name in names}.values())


def join(organization_id: int, memberships: Sequence[tuple[Rater, Sequence[str]]]) -> None:
    """Puts each rater in the teams named beside them. A team that is new is made."""
    spellings = {group_name(name): name for _rater, names in reversed(memberships) for name in names}
    if not spellings:
        return
    teams = {team.key: team for team in Team.objects.all()}
    new = [
        Team(organization_id=organization_id, key=key, name=spellings[key]) for key in spellings.keys() - teams.keys()
    ]
    if new and len(teams) + len(new) > MOST_TEAMS:
        raise Refusal(_("A pool can have at most {most} teams.").format(most=MOST_TEAMS))
    teams |= {team.key: team for team in Team.objects.bulk_create(new)}
    rows = [
        TeamMember(organization_id=organization_id, team=teams[group_name(name)], rater=rater)
        for rater, names in memberships
        for name in names
    ]
    TeamMember.objects.bulk_create(rows, ignore_conflicts=True)


def leave(raters: Sequence[Rater], teams: Sequence[Team]) -> None:
    TeamMember.objects.filter(rater__in=raters, team__in=teams).delete()
