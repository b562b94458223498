"""What each task paid by the hour. Over all of a rater's tasks in a study, it comes to their statement's rate.

Practice, breaks, bonuses and the hourly floor belong to no one task, so they are spread over all of them.
"""

import math
import uuid
from collections.abc import Sequence

from django.db.models import Count, Sum

from raters.models import Rater
from raters.pay import ledger
from studies.models import Judgment, Participant, Study


class PayRecords:
    def __init__(self, studies: dict[uuid.UUID, Study], raters: Sequence[Rater]) -> None:
        self.terms = {pk: pay for pk, study in studies.items() if (pay := study.protocol.pay)}
        tasks = Judgment.objects.final().filter(rater__in=raters, study__in=self.terms, batch__isnull=False)
        sums = tasks.values_list("rater", "study").annotate(Count("pk"), Sum("seconds"))
        self.tasks = {(rater, study): (count, seconds) for rater, study, count, seconds in sums}
        # Each account's pay in major units and its hours, and the same for each whole study.
        self.accounts: dict[tuple[uuid.UUID, uuid.UUID], tuple[float, float]] = {}
        self.totals = dict.fromkeys(self.terms, (0.0, 0.0))
        columns = ("rater", "study", "earned", "topped_up", "extras", "active_ms")
        for account in Participant.objects.filter(study__in=self.terms).only(*columns):
            pay, (all_pay, all_hours) = self.terms[account.study_id], self.totals[account.study_id]
            amount = float(pay.major_units(account.total + ledger.shortfall(account, pay)))
            self.accounts[account.rater_id, account.study_id] = amount, (hours := account.active_ms / 3_600_000)
            self.totals[account.study_id] = all_pay + amount, all_hours + hours

    def hourly_for(self, rater: uuid.UUID, study: uuid.UUID, seconds: float) -> tuple[float, float, float] | None:
        """Returns a task's hourly rate, the other raters' rate in its study, and the hours that the task stands for."""
        (amount, hours), (tasks, all_seconds) = self.accounts[rater, study], self.tasks[rater, study]
        if not (hours and seconds):
            return None
        share_of_time = seconds / all_seconds
        share_of_pay = share_of_time if self.terms[study].per_hour is not None else 1 / tasks
        all_pay, all_hours = self.totals[study]
        others = (all_pay - amount) / (all_hours - hours) if all_hours - hours > 1e-9 else math.nan
        return amount * share_of_pay / (hours * share_of_time), others, hours * share_of_time
