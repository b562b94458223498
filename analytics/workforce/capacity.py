"""The work that open studies are owed, against the hours of the raters who may do it."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

import numpy as np
from django.db.models import Count

from raters.models import Invitation, Rater
from raters.work import weekly_hours
from studies.design.forecast import NOTHING, Demand, Floats, forecast
from studies.design.routing import Urgency
from studies.models import Participant, Slot, Staffing, Study
from studies.work.cost import tasks_for_a_judgment
from studies.work.eligibility import Records
from studies.workforce.activity import Activity, activities_of, open_studies, urgency_of

WORKING_DAYS = 5  # Nobody is counted on for more in a week than this many days at the daily limit.
FURTHEST_HOURS = 24 * 365 * 5
Outlook = Literal["done", "no_due_date", "on_time", "late", "too_few_raters", "budget_spent"]


@dataclass(frozen=True)
class StudyCapacity:
    study: uuid.UUID
    title: str
    teams: list[str]
    priority: int
    due: datetime | None
    pressing_place: int | None  # From 0, among the studies that go ahead of their priority to be on time.
    judgments_owed: int
    hours_owed: float  # With checks and breaks.
    raters: int  # Those who may work on it, and have hours to give.
    raters_qualified: int  # Those of them who need no exam first.
    weekly_hours: float  # Of those raters, who may have other studies too.
    weekly_hours_qualified: float
    likely_finish: datetime | None
    outlook: Outlook


@dataclass(frozen=True)
class Capacity:
    hours_owed: float
    weekly_hours: float  # Of all raters who may work on any of it.
    weekly_hours_by_basis: dict[str, float]  # "stated", "observed" or "assumed".
    raters: int
    studies: list[StudyCapacity]  # The most urgent first.


def capacity_of_pool(now: datetime) -> Capacity:
    """It takes the same queries however many raters and studies there are."""
    studies = list(open_studies().select_related("summary").prefetch_related("staffed_teams__team"))
    owed, activities = _judgments_owed(studies), activities_of(studies)
    invited = Invitation.objects.filter(
        study_id__in=[study.pk for study in studies if owed[study.pk][0]],
        revoked=False,
        state=Invitation.State.ADMITTED,
        rater__erasure_asked_at=None,
    )
    raters = list(Rater.objects.filter(pk__in=invited.values("rater")))
    demand, bases = _demand(studies, raters, set(invited.values_list("rater", "study_id")), owed, activities, now)
    expected = forecast(demand, now)
    has_hours = (demand.most > NOTHING) & (demand.weekly_hours[:, None] > 0)
    rows = []
    for place, study in enumerate(studies):
        urgency, hours = demand.urgencies[place], expected.hours_to_finish[place]
        able, qualified = has_hours[:, place], has_hours[:, place] & (demand.entry[:, place] == 0)
        finish = now + timedelta(hours=hours) if 0 < hours < FURTHEST_HOURS else None
        row = StudyCapacity(
            study=study.pk,
            title=study.title,
            teams=sorted(staffed.team.name for staffed in study.staffed_teams.all()),
            priority=urgency.priority,
            due=urgency.due_at,
            pressing_place=expected.pressing_places[place],
            judgments_owed=owed[study.pk][0],
            hours_owed=round(float(demand.owed[place]), 2),
            raters=int(able.sum()),
            raters_qualified=int(qualified.sum()),
            weekly_hours=round(float(demand.weekly_hours[able].sum()), 1),
            weekly_hours_qualified=round(float(demand.weekly_hours[qualified].sum()), 1),
            likely_finish=finish,
            outlook=_outlook(owed[study.pk][0], activities[study.pk], finish, urgency.due_at),
        )
        rows.append(row)
    by_basis = dict.fromkeys(("stated", "observed", "assumed"), 0.0)
    for place in (available := np.flatnonzero(has_hours.any(axis=1)).tolist()):
        by_basis[bases[place]] += float(demand.weekly_hours[place])
    rows.sort(key=lambda row: (not row.judgments_owed, Urgency(row.priority, row.due, row.pressing_place).rank))
    by_basis = {basis: round(hours, 1) for basis, hours in by_basis.items()}
    return Capacity(
        round(float(demand.owed.sum()), 2), round(sum(by_basis.values()), 1), by_basis, len(available), rows
    )


def update_routing(now: datetime) -> Capacity:
    """Stores the forecast with each study's staffing, where raters' homes and the list of studies read it."""
    capacity, stored = capacity_of_pool(now), Staffing.objects.in_bulk()
    changed = []
    for row in capacity.studies:
        if staffing := stored.get(row.study):
            # Where no team staffs a study, its recent pace says more than its raters' hours do.
            staffing.likely_finish_at = row.likely_finish if row.teams else None
            staffing.pressing_place = row.pressing_place
            changed.append(staffing)
    Staffing.objects.bulk_update(changed, ["pressing_place", "likely_finish_at"])
    return capacity


def _judgments_owed(studies: Sequence[Study]) -> dict[uuid.UUID, tuple[int, int]]:
    """Returns how many judgments each study lacks, and on how many units."""
    unfilled = Slot.objects.filter(study__in=studies, filled=False).values_list("study")
    counts = {pk: rest for pk, *rest in unfilled.annotate(Count("pk"), Count("unit", distinct=True))}
    owed = {}
    for study in studies:
        judgments, units = counts.get(study.pk, (0, 0))
        if (study.plan.looks or study.protocol.is_leaderboard) and (summary := getattr(study, "summary", None)):
            to_come = max(summary.judgments_left - judgments, 0)  # Their slots are not written yet.
            judgments, units = judgments + to_come, units + -(-to_come // study.protocol.design.judgments_per_unit)
        owed[study.pk] = judgments, units
    return owed


def _demand(
    studies: Sequence[Study],
    raters: Sequence[Rater],
    invited: set[tuple[uuid.UUID, uuid.UUID]],
    owed: dict[uuid.UUID, tuple[int, int]],
    activities: dict[uuid.UUID, Activity],
    now: datetime,
) -> tuple[Demand, list[str]]:
    """Also returns what each rater's hours go by."""
    columns = ("study", "rater", "stage", "has_left", "pause", "exclusion", "qualification", "worked")
    participants = Participant.objects.filter(study__in=studies).only(*columns)
    joined, records = {(row.rater_id, row.study_id): row for row in participants}, Records(raters, now)
    most, entry = np.zeros((2, len(raters), len(studies)))
    hours_owed, daily_limit = np.zeros(len(studies)), np.full(len(raters), 24.0)
    for column, study in enumerate(studies):
        protocol, (judgments, units) = study.protocol, owed[study.pk]
        task_hours, tasks_each = activities[study.pk].seconds_per_task / 3600, tasks_for_a_judgment(study)
        hours_owed[column], share = judgments * tasks_each * task_hours, protocol.design.max_per_rater or np.inf
        for row, rater in enumerate(() if activities[study.pk].is_budget_spent else raters):
            if (rater.pk, study.pk) not in invited:
                continue
            participant = joined.get((rater.pk, study.pk))
            if not participant.is_active if participant else records.lacking(protocol.recruit, rater):
                continue
            worked = participant.worked if participant else 0
            # Nobody judges a unit twice. Checks count among their tasks, so this errs on the generous side.
            units_left = min(units, study.plan.units - worked / tasks_each if not study.plan.looks else units)
            most[row, column] = max(min(units_left * tasks_each, share - worked), 0) * task_hours
            if records.needs_exam(study, rater, participant):
                entry[row, column] = (study.plan.training_gold + protocol.exam.items) * task_hours
            daily_limit[row] = min(daily_limit[row], protocol.breaks.daily_hours or 24)
    likely = [weekly_hours.likely_hours(rater, now) for rater in raters]
    hours: Floats = np.minimum([hours for hours, _ in likely], WORKING_DAYS * daily_limit)
    urgencies = [urgency_of(study) for study in studies]
    return Demand(urgencies, hours_owed, hours, most, entry), [basis for _, basis in likely]


def _outlook(judgments: int, activity: Activity, finish: datetime | None, due: datetime | None) -> Outlook:
    if not judgments:
        return "done"
    if activity.is_budget_spent:
        return "budget_spent"
    if finish is None:
        return "too_few_raters"
    if due is None:
        return "no_due_date"
    return "late" if finish > due else "on_time"
