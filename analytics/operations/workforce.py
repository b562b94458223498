"""Staffing a study, and reading the pool, its capacity and its scorecards."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from typing import Annotated, Any

from django.http import HttpResponseBase
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from rest_framework import serializers

from analytics.workforce import capacity, pool, scorecard
from juryroom.core.errors import Problem, Refusal
from juryroom.core.files.downloads import csv_download
from juryroom.core.messages import paragraph
from raters.models import Rater
from raters.pool import people, teams
from studies.design.urgency import MOST_PRIORITY
from studies.enrollment import pool_list, staffing
from studies.formats.typed_times import typed_time
from studies.models import Study
from studies.operations.base import StudyField
from studies.work.access import study_or_404
from tenancy.guards.edits import Editable
from tenancy.models import Member, Organization
from tenancy.operations.actions import Actions, Button
from tenancy.operations.answers import Done, Page
from tenancy.operations.inputs import Input, Query, names_field
from tenancy.records import audit

actions = Actions(study_id=study_or_404, rater=people.rater_or_404)
MOST_SCORECARDS = 1000
STAFFING = Editable(
    "staffing",
    {"teams": list[str], "priority": int, "due": datetime},
    load=lambda member, study_id: staffing.terms_of(study_or_404(study_id)),
    lock=lambda member, study_id: Organization.objects.filter(pk=member.organization_id),
    labels={"teams": gettext_lazy("Teams"), "priority": gettext_lazy("Priority"), "due": gettext_lazy("Due date")},
)


class TimeField(serializers.CharField):
    """A date or a time, however it is spelled."""

    def to_internal_value(self, data: Any) -> datetime | None:  # type: ignore[override]
        # An address turns the plus of a time zone into a space.
        text = re.sub(r"(?<=:\d\d) (?=\d\d:\d\d$)|(?<=\.\d{6}) ", "+", super().to_internal_value(data))
        return typed_time(text, self.field_name or "")

    def run_validators(self, value: object) -> None:
        """Those of a text do not apply to a time."""


class PoolQuery(Query):
    q = serializers.CharField(default="", allow_blank=True)
    team = serializers.CharField(default="", allow_blank=True)
    language = serializers.CharField(default="", allow_blank=True, help_text="A name or a code.")
    population = serializers.ChoiceField(Rater.Population.values, default="", allow_blank=True)
    credential = serializers.CharField(default="", allow_blank=True)
    qualified_for = StudyField(default=None, help_text="They meet this study's requirements, and need no exam for it.")
    active_since = TimeField(default=None, help_text="They have answered since this date or time.")
    idle_since = TimeField(default=None, help_text="They have not.")

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        """Any text can be searched for, even one that could not be stored."""
        filters = {name: value for name, value in data.items() if name != "q" and value}
        return super().to_internal_value(filters) | {"q": data.get("q", "")}


class PeriodQuery(Query):
    since = TimeField(default=None, allow_blank=True, help_text="The first day.")
    until = TimeField(default=None, allow_blank=True, help_text="The last day.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        since, until = (attrs[name].date() if attrs[name] else None for name in ("since", "until"))
        if since and until and until < since:
            raise Refusal(Problem(_("The period ends before it begins.")))
        return attrs | {"since": since, "until": until}


class ScorecardsQuery(PeriodQuery, PoolQuery):
    pass


class StaffingInput(Input):
    teams = names_field(required=False, help_text="Their names. They replace those that staffed it.")
    priority = serializers.IntegerField(required=False, min_value=-MOST_PRIORITY, max_value=MOST_PRIORITY)
    due = serializers.CharField(
        required=False, allow_blank=True, allow_null=True, max_length=100, help_text="A date, a time, or “in 2 days”."
    )


@dataclass(frozen=True)
class Staffed(staffing.Terms):
    notes: list[str]


@actions.get("raters/", "pool", PoolQuery, operation_id="pool_list")
def list_pool(member: Member, q: str, **filters: Any) -> Page[pool.Profile]:
    """The organization's raters who match every filter. A viewer gets no contact details."""
    raters = pool_list.narrowed(pool_list.search(q, reveal=member.can_manage), **filters)
    return Page(raters, "created_at", partial(pool.profiles, reveal=member.can_manage))


@actions.get("raters/<slug:rater>/scorecard/", "scorecard", PeriodQuery)
def read_scorecard(member: Member, rater: Rater, since: date | None, until: date | None) -> scorecard.Scorecard:
    """Five measures of their work in all studies, each beside the other raters' on the same items."""
    return scorecard.scorecards([rater], since, until)[0]


@actions.get("scorecards.csv", "scorecards", ScorecardsQuery, button=Button("scorecards"))
def download_scorecards(
    member: Member, q: str, since: date | None, until: date | None, **filters: Any
) -> Annotated[HttpResponseBase, "text/csv"]:
    """A row for each measure of each rater who matches the pool's filters. `q` may be one rater's pseudonym."""
    raters = pool_list.narrowed(pool_list.search(q, reveal=member.can_manage), **filters)
    return scorecards_file(member, list(raters.order_by("pseudonym")[: MOST_SCORECARDS + 1]), since, until)


def scorecards_file(
    member: Member, raters: Sequence[Rater], since: date | None, until: date | None
) -> HttpResponseBase:
    if len(raters) > MOST_SCORECARDS:
        raise Refusal(
            _("One file holds the scorecards of at most {most:,} raters. Choose fewer.").format(most=MOST_SCORECARDS)
        )
    rows = list(scorecard.as_rows(scorecard.scorecards(raters, since, until)))
    audit.record(
        member.organization_id, "raters.scorecards", member.organization_id, actor=str(member), count=len(raters)
    )
    return csv_download("scorecards.csv", scorecard.COLUMNS, rows)


@actions.get("capacity/", "capacity")
def read_capacity(member: Member) -> capacity.Capacity:
    """For each open study: the work owed, the hours of those who may do it, and when it is likely to finish."""
    return capacity.capacity_of_pool(timezone.now())


@actions.add("studies/<uuid:study_id>/staffing/", StaffingInput, edits=STAFFING)
def staff_study(member: Member, study: Study, **terms: Any) -> Done[Staffed]:
    """Changes what is given. The teams' members get the study at home, also those who join later."""
    now, urgency = timezone.now(), {"priority": terms["priority"]} if "priority" in terms else {}
    if "due" in terms:
        urgency["due_at"] = due_at = typed_time(terms["due"] or "", "due", due_from=now.replace(microsecond=0))
        if due_at and due_at < now and due_at != staffing.terms_of(study).due:
            raise Refusal(Problem(_("That time has passed. Give one in the future."), field="due"))
    chosen = teams.find_teams(teams.team_names(terms["teams"])) if "teams" in terms else None
    staffing.staff(study, chosen, urgency, actor=str(member))
    capacity.update_routing(now)
    notes = staffing.notes_on_members(study, now)
    return Done(
        paragraph([_("The staffing is saved."), *notes]), Staffed(**vars(staffing.terms_of(study)), notes=notes)
    )
