"""Asking for further judgments in an opened study, and what they will cost."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from decimal import Decimal

from juryroom.core.chunks import batched
from juryroom.core.counts import counted
from juryroom.core.errors import Conflict
from juryroom.core.messages import Message, Text, paragraph
from raters.terms.money import format_money
from studies.design.growth import with_units
from studies.design.layout import PlannedUnit
from studies.design.plan import Plan
from studies.models import Study, Unit
from studies.work import budget, slots
from studies.work.cost import cost_of_further


@dataclass(frozen=True)
class Cost:
    currency: str
    amount: Decimal  # With checks, reviews, breaks and the hourly floor.


def cost_of(study: Study, judgments: int) -> Cost | None:
    """Returns the likely cost of this many further judgments, or None if the study pays nothing."""
    pay = study.protocol.pay
    return None if pay is None else Cost(pay.currency, pay.major_units(cost_of_further(study, pay, judgments)))


def describe_asking(judgments: int, cost: Cost | None, *, at_most: bool = False) -> Text:
    sentence = Message("It asks for up to {judgments}.") if at_most else Message("It asks for {judgments}.")
    asks = sentence.format(judgments=counted(judgments, "judgment"))
    if not (cost and judgments):
        return asks
    return paragraph([asks, Message("The likely cost is {amount}.", amount=format_money(cost.amount, cost.currency))])


def cautions_on_asking(study: Study, judgments: int) -> list[Text]:
    """Says what asking for this many further judgments does besides their cost. Call it before they are asked for."""
    if not judgments:
        return []
    cautions: list[Text] = []
    protocol, pay = study.protocol, study.protocol.pay
    if budget.is_spent(study):
        cautions.append(Message("The budget is spent, so raters get none of this until you raise it."))
    elif pay and pay.budget is not None and cost_of_further(study, pay, judgments) > budget.left_of(study, pay):
        cautions.append(Message("That is more than the budget has left, so the work stops short unless you raise it."))
    is_spared = study.sealed or protocol.design.ongoing or protocol.is_leaderboard
    if (
        not is_spared
        and study.judgments.counted().exists()
        and not study.changes.filter(slots__gt=0, judgments__gt=0).exists()
    ):
        cautions.append(
            Message(
                "As its results could be seen, the study is then held to the stricter bound for a running study, so a "
                "narrow win may become undecided."
            )
        )
    return cautions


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
    set_plan(study, with_units(study.plan, planned_units, cases_with_units({unit.case.id for unit in planned_units})))
    reopen(study)
    return sum(write() for write in slots.writers(study, planned_units))


def cases_with_units(case_ids: Iterable[int]) -> set[int]:
    units = Unit.objects.filter(referral=None)
    return {
        case for ids in batched(case_ids, 500) for case in units.filter(case__in=ids).values_list("case", flat=True)
    }


def set_plan(study: Study, plan: Plan) -> None:
    """Makes this the study's current plan, and keeps the one that it opened with. The caller saves the study."""
    study.first_plan = study.first_plan or study.frozen_plan
    study.frozen_plan, study.plan = asdict(plan), plan


def count_cancelled(study: Study, slots: int) -> None:
    """Notes in the plan that this many slots were taken back or, if it is negative, opened again."""
    set_plan(study, replace(study.plan, cancelled=study.plan.cancelled + slots))


def reopen(study: Study) -> None:
    """The caller saves the study."""
    if study.is_closed:
        study.state, study.closed_at, study.archived_at = Study.State.OPEN, None, None
