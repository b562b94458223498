"""The budget stops new leases. It never takes back pay: a late answer is paid even past it."""

from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal

from django.db.models import Count, F, FloatField, Q, Sum, Value
from django.db.models.functions import Cast, Ceil, Greatest
from django.utils import timezone

from juryroom.core.database.prepared import Given, Prepared
from raters.terms.rules import HOUR_MS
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
    totals = _held(pay.minor_units(pay.hourly_floor or Decimal(0)))
    [(spent, leases, _)] = totals.all(study=study.pk, now=timezone.now(), own=0)
    return _room(pay.budget_units - spent - pay.most_for_a_task(study.protocol.design.lease_ms), leases)


def most_for_a_task(participant: Participant, break_ms: int = 0) -> int:
    """The most that their next lease could cost, floor included."""
    protocol, so_far = participant.study.protocol, participant.earned + participant.topped_up
    longest = protocol.design.lease_ms + break_ms
    return protocol.pay.most_for_a_task(longest, so_far, participant.active_ms) if protocol.pay else 0


def room_for_a_task(participant: Participant, now: datetime, break_ms: int = 0) -> Room:
    """And for a break before it."""
    protocol = participant.study.protocol
    if (pay := protocol.pay) is None or pay.budget is None:
        return "yes"
    totals, which = (
        _held(pay.minor_units(pay.hourly_floor or Decimal(0))),
        {"study": participant.study_id, "now": now, "own": participant.pk},
    )
    [(spent, leases, raters)] = totals.all(**which)
    # Far from the end, there is room even if everyone claims at this very moment, so nobody need wait.
    most = pay.most_for_a_task(protocol.design.lease_ms + break_ms)
    if spent + leases + (raters + NEWCOMERS) * most <= pay.budget_units:
        return "yes"
    lock_study(participant.study)  # Claims take turns, until each has written its own reservation.
    [(spent, leases, _)] = totals.all(**which)
    return _room(pay.budget_units - spent - most_for_a_task(participant, break_ms), leases)


def _room(left: float, leases: int) -> Room:
    return "spent" if left < 0 else "reserved" if left < leases else "yes"


@lru_cache
def _held(hourly_floor: Decimal) -> Prepared[tuple[float, int, int]]:
    """All that is earned or due for the floor, what others' leases reserve, and the raters.

    The floor is in minor units. One statement, so that a submit that turns a reservation into pay is counted once.
    """
    rate = float(hourly_floor) / HOUR_MS
    floor = Ceil(Cast("active_ms", FloatField()) * rate - 1e-6, output_field=FloatField())
    work = Greatest(F("earned") + F("topped_up"), floor, output_field=FloatField())
    leased = Q(reserved_until__gt=Given("now", "time")) & ~Q(pk=Given("own"))
    totals = {
        "spent": Sum(work + F("extras"), default=0.0, output_field=FloatField()),
        "leases": Sum("reserved", filter=leased, default=0),
        "raters": Count("pk"),
    }

    def build() -> Any:
        everyone = Participant.objects.filter(study=Given("study", "uuid")).annotate(whole=Value(1)).values("whole")
        return everyone.annotate(**totals).values_list(*totals)

    return Prepared(build)
