"""A study in a few numbers. The worker stores them with its results, so that a list need read no results."""

from datetime import timedelta

from django.db.models import F, FloatField, OuterRef, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from analytics.models import StudySummary
from analytics.results.types.answer import BriefAnswer
from juryroom.core.messages import Message
from raters.models import Payout
from raters.pay.payouts import uncancelled_lines
from studies.enrollment.progress import Progress
from studies.models import Participant, Study
from studies.work import budget

# The pace is that of the last answers, over days and not hours, so that it takes in the raters' nights.
PACE_JUDGMENTS, PACE_WINDOW = 1000, timedelta(days=3)


def summary_of(study: Study, progress: Progress, disputes: int) -> StudySummary:
    """Returns an unsaved summary, with no answer yet."""
    summary = StudySummary(
        organization_id=study.organization_id,
        study_id=study.pk,
        judgments_done=progress.filled,
        judgments_planned=progress.slots,
        is_complete=progress.complete,
        may_stop_early=bool(progress.looks),
        raters_needed=progress.new_raters_needed,
        disputes=disputes,
    )
    if backlog := progress.backlog:
        summary.units_waiting, summary.oldest_waiting_at = backlog.waiting, backlog.oldest
        summary.first_due_at = backlog.first_due
    if latest := list(study.judgments.work().order_by("-pk").values_list("submitted_at", flat=True)[:PACE_JUDGMENTS]):
        summary.last_judgment_at = max(latest)
        recent = [moment for moment in latest if summary.last_judgment_at - moment <= PACE_WINDOW]
        summary.recent_judgments, summary.recent_since = len(recent), min(recent)
    if (pay := study.protocol.pay) and progress.spending:
        summary.currency, summary.exponent = pay.currency, pay.exponent
        summary.floor_per_ms = budget.floor_per_ms(pay)
        summary.budget = None if pay.budget is None else pay.budget_units
        summary.is_budget_spent = progress.spending.budget_spent
    return summary


def answer_for_now(answer: BriefAnswer, *, current: bool) -> BriefAnswer:
    """Holds back a go-ahead while the results lack some evidence, as the gate does."""
    if current or answer.tone != "good":
        return answer
    waiting = Message("The newest answers are still being counted.")
    return answer.model_copy(update={"status": Message("Updating"), "tone": "info", "next_step": waiting})


def with_spending(studies: QuerySet[Study]) -> QuerySet[Study]:
    """Adds `spent`, in minor units. It is no part of a summary, since a bonus changes no result."""
    raters = Participant.objects.filter(study=OuterRef("pk")).values("study")
    spent = raters.annotate(committed=budget.sum_committed(OuterRef("summary__floor_per_ms")))
    return studies.annotate(spent=Coalesce(Subquery(spent.values("committed")), 0.0))


def unpaid_studies() -> QuerySet[Study]:
    """Returns the studies whose raters have earned more than was paid out, with the difference as `unpaid`."""
    lines = uncancelled_lines().filter(study_id=OuterRef("pk"), payout__state=Payout.State.PAID).values("study_id")
    paid = Subquery(lines.annotate(total=Sum("minor_units")).values("total"), output_field=FloatField())
    paying = with_spending(Study.objects.filter(summary__currency__gt=""))
    return paying.annotate(unpaid=F("spent") - Coalesce(paid, 0.0)).filter(unpaid__gt=0)
