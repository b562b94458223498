"""The budget stops new leases. It never takes back pay: a late answer is paid even past it."""

from datetime import datetime
from typing import Literal

from django.db.models import Count, Q, Sum

from studies.drafts import locked
from studies.models import Participant, Study


def is_spent(study: Study) -> bool:
    pay = study.protocol.pay
    return bool(
        pay and pay.is_spent(Participant.objects.filter(study=study).aggregate(paid=Sum("earned", default=0))["paid"])
    )


def room_for_a_task(participant: Participant, now: datetime) -> Literal["yes", "reserved", "spent"]:
    """The answer is “reserved” when open leases hold the rest, and may give it back."""
    pay = participant.study.protocol.pay
    if pay is None or pay.budget is None:
        return "yes"
    locked(participant.study)  # Claims take turns, until each has written its own reservation.
    leased = Q(reserved_until__gt=now) & ~Q(pk=participant.pk)
    # One statement, so that a submit that turns a reservation into pay is counted once.
    held = Participant.objects.filter(study_id=participant.study_id).aggregate(
        paid=Sum("earned"), leases=Count("pk", filter=leased)
    )
    if pay.is_spent(held["paid"]):
        return "spent"
    return "reserved" if pay.is_spent(held["paid"] + held["leases"] * pay.earned_after(1)) else "yes"
