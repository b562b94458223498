"""The tasks, time and pay that a number of judgments come to. The checklist and the planner share this."""

import math
from dataclasses import dataclass

from raters.terms.rules import HOUR_MS
from studies.design.checks import most_repeats
from studies.design.gold_dealing import most_hidden_gold
from studies.design.plan import Plan
from studies.protocol.schema import Protocol

SECONDS_FOR_INSTRUCTIONS = 120


@dataclass(frozen=True)
class Effort:
    tasks: int  # With training, exams, checks and reviews.
    milliseconds: int
    # In minor units.
    for_work: int
    amount: int  # With the hourly floor.

    @property
    def hours(self) -> float:
        return round(self.milliseconds / HOUR_MS, 1)


def effort_of(protocol: Protocol, plan: Plan, raters: int, seconds: float) -> Effort:
    """Estimates the tasks, time and pay, assuming that each rater passes the exam at once."""
    units, rules, pay = math.ceil(plan.slots / raters), protocol.breaks, protocol.pay
    hidden = most_hidden_gold(units, protocol.checks.hidden_gold, plan.hidden_gold)
    checks = hidden + most_repeats(units, hidden, protocol.repeat_rate)
    entry_tasks = plan.training_gold + min(protocol.exam.items, plan.exam_gold)
    tasks = raters * (entry_tasks + checks) + plan.slots + math.ceil(plan.slots * protocol.review_rate)
    breaks = (units + checks - 1) // rules.batch_size * rules.minutes * 60
    overhead_seconds = SECONDS_FOR_INSTRUCTIONS + plan.training_gold * seconds + breaks
    milliseconds = round(1000 * (tasks * seconds + raters * overhead_seconds))
    work = math.ceil(pay.for_work(tasks, milliseconds)) if pay else 0
    return Effort(tasks, milliseconds, work, max(work, pay.floor_for(milliseconds)) if pay else 0)
