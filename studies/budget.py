"""The budget stops new leases. It never takes back pay: a late answer is paid even past it."""

from datetime import datetime
from typing import Literal

from django.db.models import F, FloatField, Q, Sum
from django.db.models.functions import Ceil, Greatest

from raters.money import minor_units
from raters.rules import HOUR_MS, Pay
from studies.drafts import locked
from studies.models import Participant, Study


def is_spent(study: Study) -> bool:
    """Whether it has no room for a newcomer's task."""
    pay = study.protocol.pay
    if pay is None or pay.budget is None:
        return False
    spent = Participant.objects.filter(study=study).aggregate(spent=_committed(pay))["spent"]
    return spent + pay.most_for_a_task(study.protocol.design.lease_ms) > pay.budget_units


def most_for_a_task(participant: Participant) -> int:
    """The most that their next lease could cost, floor included."""
    protocol, so_far = participant.study.protocol, participant.earned + participant.topped_up
    return protocol.pay.most_for_a_task(protocol.design.lease_ms, so_far, participant.active_ms) if protocol.pay else 0


def room_for_a_task(participant: Participant, now: datetime) -> Literal["yes", "reserved", "spent"]:
    """The answer is “reserved” when open leases hold the rest, and may give it back."""
    pay = participant.study.protocol.pay
    if pay is None or pay.budget is None:
        return "yes"
    locked(participant.study)  # Claims take turns, until each has written its own reservation.
    leased = Q(reserved_until__gt=now) & ~Q(pk=participant.pk)
    # One statement, so that a submit that turns a reservation into pay is counted once.
    held = Participant.objects.filter(study_id=participant.study_id).aggregate(
        spent=_committed(pay), leases=Sum("reserved", filter=leased, default=0)
    )
    left = pay.budget_units - held["spent"] - most_for_a_task(participant)
    return "spent" if left < 0 else "reserved" if left < held["leases"] else "yes"


def _committed(pay: Pay) -> Sum:
    """All that is earned, and what the floor will add at payout."""
    rate = float(minor_units(pay.hourly_floor, pay.currency)) / HOUR_MS if pay.hourly_floor else 0.0
    floor = Ceil(F("active_ms") * rate - 1e-6, output_field=FloatField())
    work = Greatest(F("earned") + F("topped_up"), floor, output_field=FloatField())
    return Sum(work + F("extras"), default=0.0, output_field=FloatField())
