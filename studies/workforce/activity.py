"""The pace, the spending and the urgency of many studies at once, in queries that do not grow with their number."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Case, FloatField, OuterRef, QuerySet, Subquery, Sum, Value, When

from studies.design.routing import Urgency
from studies.models import Output, Participant, Study
from studies.work import budget
from studies.work.cost import ANSWERS_FOR_A_PACE, guessed_pace, rest_for_a_task


@dataclass(frozen=True)
class Activity:
    seconds_per_task: float  # With its share of the breaks.
    is_budget_spent: bool


def open_studies() -> QuerySet[Study]:
    """Returns them, the oldest first, with all that `activities_of` and `urgency_of` need."""
    an_output = Output.objects.filter(system__study=OuterRef("pk")).values("length")[:1]
    studies = Study.objects.filter(state=Study.State.OPEN).select_related("staffing").order_by("opened_at")
    return studies.defer("preregistration", "first_plan").annotate(sample_length=Subquery(an_output))


def urgency_of(study: Study) -> Urgency:
    staffing = getattr(study, "staffing", None)
    return Urgency(staffing.priority, staffing.due_at, staffing.pressing_place) if staffing else Urgency()


def activities_of(studies: Sequence[Study]) -> dict[uuid.UUID, Activity]:
    """Checks count like any other task here, so nothing in it tells a rater which of their tasks was one."""
    paid = {study.pk: pay for study in studies if (pay := study.protocol.pay) and pay.budget is not None}
    floors = [When(study=pk, then=Value(budget.floor_per_ms(pay))) for pk, pay in paid.items() if pay.hourly_floor]
    floor_rate: Any = Case(*floors, default=Value(0.0), output_field=FloatField())
    rows = Participant.objects.filter(study__in=studies).values_list("study")
    sums = rows.annotate(Sum("answered"), Sum("active_ms"), spent=budget.sum_committed(floor_rate))
    totals = {pk: rest for pk, *rest in sums}
    activities = {}
    for study in studies:
        protocol, (answers, milliseconds, spent) = study.protocol, totals.get(study.pk, (0, 0, 0))
        if answers >= ANSWERS_FOR_A_PACE and milliseconds:
            seconds = milliseconds / answers / 1000
        else:
            seconds = guessed_pace(protocol, study.sample_length or 0) + rest_for_a_task(protocol)  # type: ignore[attr-defined]
        pay = paid.get(study.pk)
        is_spent = pay is not None and spent + pay.most_for_a_task(protocol.design.lease_ms) > pay.budget_units
        activities[study.pk] = Activity(seconds, is_spent)
    return activities
