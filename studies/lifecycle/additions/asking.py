"""Asking for further judgments in an opened study, and what they will cost."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from decimal import Decimal

from juryroom.core.errors import Conflict
from juryroom.core.messages import Message
from studies.design.growth import with_units
from studies.design.layout import PlannedUnit
from studies.design.plan import Plan
from studies.models import Study
from studies.work import slots
from studies.work.cost import cost_of_further


@dataclass(frozen=True)
class Cost:
    currency: str
    amount: Decimal  # With checks, reviews, breaks and the hourly floor.


def cost_of(study: Study, judgments: int) -> Cost | None:
    """Returns the likely cost of this many further judgments, or None if the study pays nothing."""
    pay = study.protocol.pay
    return None if pay is None else Cost(pay.currency, pay.major_units(cost_of_further(study, pay, judgments)))


def require_room_to_grow(study: Study) -> None:
    if study.is_draft:
        raise Conflict(Message("The study is a draft, so it needs no addition. Upload the file to it."))
    if study.protocol.looks > 1:
        raise Conflict(
            Message(
                "This study’s interim checks share out its chance of error over a fixed amount of work, so it cannot "
                "grow. Clone it, and add to the copy."
            )
        )


def ask_for(study: Study, planned_units: Sequence[PlannedUnit]) -> int:
    """Writes new units, each with a slot for each of its `blocks`, and returns how many slots that is.

    Call it inside `change_study`. It counts them into the study's plan, and reopens a closed study.
    """
    if not planned_units:
        return 0
    known = study.units.filter(case__in={unit.case.id for unit in planned_units}).values_list("case", flat=True)
    set_plan(study, with_units(study.plan, planned_units, set(known)))
    reopen(study)
    return sum(write() for write in slots.writers(study, planned_units))


def set_plan(study: Study, plan: Plan) -> None:
    """Makes this the study's current plan, and keeps the one that it opened with. The caller saves the study."""
    study.first_plan = study.first_plan or study.frozen_plan
    study.frozen_plan, study.plan = asdict(plan), plan


def reopen(study: Study) -> None:
    """The caller saves the study."""
    if study.is_closed:
        study.state, study.closed_at, study.archived_at = Study.State.OPEN, None, None
