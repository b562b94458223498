"""The budget stops new leases. It never takes back pay: a late answer is paid even past it."""

import uuid
from datetime import datetime
from decimal import Decimal
from typing import Any, Literal

from django.db.models import Count, F, FloatField, OuterRef, Q, QuerySet, Sum, Value
from django.db.models.functions import Cast, Ceil, Greatest
from django.utils import timezone

from juryroom.core.database.prepared import PreparedQuery
from raters.terms.rules import HOUR_MS, Pay
from studies.models import Participant, Study
from studies.work.locking import lock_study

# More than can join and claim while one claim is under way.
NEWCOMERS = 100
# It is "reserved" when open leases hold the rest, and may give it back.
Room = Literal["yes", "reserved", "spent"]


def is_spent(study: Study) -> bool:
    return room_for_a_newcomer(study) == "spent"


def room_for_a_newcomer(study: Study) -> Room:
    pay = study.protocol.pay
    if pay is None or pay.budget is None:
        return "yes"
    spent, leases, _ = _commitments(study, pay, timezone.now())
    return _room(pay.budget_units - spent - pay.most_for_a_task(study.protocol.design.lease_ms), leases)


def left_of(study: Study, pay: Pay) -> float:
    """Returns what is not yet earned or due, in minor units. The pay must have a budget."""
    return pay.budget_units - _commitments(study, pay, timezone.now())[0]


def most_for_a_task(participant: Participant, break_ms: int = 0) -> int:
    """Returns the most that their next lease could cost, floor included."""
    protocol, so_far = participant.study.protocol, participant.earned + participant.topped_up
    longest = protocol.design.lease_ms + break_ms
    return protocol.pay.most_for_a_task(longest, so_far, participant.active_ms) if protocol.pay else 0


def room_for_a_task(participant: Participant, now: datetime, break_ms: int = 0) -> Room:
    """Says whether the budget covers their next task, and a break before it."""
    protocol = participant.study.protocol
    if (pay := protocol.pay) is None or pay.budget is None:
        return "yes"
    spent, leases, raters = _commitments(participant.study, pay, now, participant.pk)
    # Far from the end, there is room even if everyone claims at this very moment, so nobody need wait.
    most = pay.most_for_a_task(protocol.design.lease_ms + break_ms)
    if spent + leases + (raters + NEWCOMERS) * most <= pay.budget_units:
        return "yes"
    lock_study(participant.study)  # Claims take turns, until each has written its own reservation.
    spent, leases, _ = _commitments(participant.study, pay, now, participant.pk)
    return _room(pay.budget_units - spent - most_for_a_task(participant, break_ms), leases)


def _room(left: float, leases: int) -> Room:
    return "spent" if left < 0 else "reserved" if left < leases else "yes"


def _commitments(study: Study, pay: Pay, now: datetime, claimant_id: int = 0) -> tuple[float, int, int]:
    """Returns all that is earned or due for the floor, what others' leases reserve, and the number of raters."""
    return _sum_commitments.all(study.pk, floor_per_ms(pay), now, claimant_id)[0]


def floor_per_ms(pay: Pay) -> float:
    return float(pay.minor_units(pay.hourly_floor or Decimal(0))) / HOUR_MS


def sum_committed(floor_rate: float | OuterRef) -> Sum:
    """Returns the sum, over participants, of what they have earned and what the hourly floor will add."""
    floor = Ceil(Cast("active_ms", FloatField()) * floor_rate - 1e-6, output_field=FloatField())
    work = Greatest(F("earned") + F("topped_up"), floor, output_field=FloatField())
    return Sum(work + F("extras"), default=0.0, output_field=FloatField())


@PreparedQuery
def _sum_commitments(study_id: uuid.UUID, floor_rate: float, now: datetime, claimant_id: int) -> QuerySet[Any, Any]:
    """It is one statement, so that a submit that turns a reservation into pay is counted once."""
    everyone = Participant.objects.filter(study=study_id).annotate(whole=Value(1)).values("whole")
    return everyone.annotate(
        spent=sum_committed(floor_rate),
        leases=Sum("reserved", filter=Q(reserved_until__gt=now) & ~Q(pk=claimant_id), default=0),
        raters=Count("pk"),
    ).values_list("spent", "leases", "raters")
