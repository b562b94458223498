"""What needs a manager, in one study or in the whole organization. Each need leads to the page that meets it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, ngettext_lazy

from analytics.models import StudySummary
from analytics.monitoring.finish import idle_days
from analytics.monitoring.inbox import inbox_of
from analytics.stored.summaries import unpaid_studies, with_spending
from raters.terms.money import format_money, major_units
from studies.enrollment.progress import Progress
from studies.models import Study
from studies.work.backlog import backlog_of
from tenancy.models import Job

# Of the budget. Before that, training and exams make the cost of a judgment look higher than it will be.
NEARLY_SPENT = 0.8
# By the parts of the inbox: an icon, and what to say of their count.
INBOX = {
    "payouts": ("wallet", ngettext_lazy("{count} payout is in doubt.", "{count} payouts are in doubt.", "count")),
    "appeals": (
        "message-square",
        ngettext_lazy("{count} appeal waits for your answer.", "{count} appeals wait for your answer.", "count"),
    ),
    "questions": (
        "message-circle-question-mark",
        ngettext_lazy("{count} question waits for your answer.", "{count} questions wait for your answer.", "count"),
    ),
    "alerts": ("triangle-alert", ngettext_lazy("{count} alert is open.", "{count} alerts are open.", "count")),
    "sign_ups": (
        "user-plus",
        ngettext_lazy("{count} sign-up waits for approval.", "{count} sign-ups wait for approval.", "count"),
    ),
    "erasures": (
        "eraser",
        ngettext_lazy("{count} rater has asked to be erased.", "{count} raters have asked to be erased.", "count"),
    ),
}


@dataclass(frozen=True)
class Need:
    icon: str
    sentence: str
    action: str
    page: str  # The name of a route: the study's, if it has one, or else the organization's.
    study: Study | None = None
    is_urgent: bool = False  # Work has stopped, or a person waits for an answer.


def organization_needs(now: datetime) -> list[Need]:
    """Returns the urgent ones first. An archived study has none, but its raters' pay and appeals still count."""
    jobs = Job.objects.filter(subject=OuterRef("pk"), finished_at__gte=OuterRef("changed_at"))
    last_job = Subquery(jobs.order_by("-finished_at").values("state")[:1])
    studies = Study.objects.filter(archived_at=None).only("title", "state", "opened_at").order_by("-created_at")
    needs = list(_in_the_inbox(None))
    failed: QuerySet[Study] = studies.alias(last_job=last_job).filter(last_job=Job.State.FAILED)
    for study in failed:
        needs.append(Need("circle-x", _("Its last job failed."), _("See why"), "study", study, is_urgent=True))
    unsettled = studies.filter(Q(state=Study.State.OPEN) | Q(summary__disputes__gt=0), summary__isnull=False)
    for study in (
        with_spending(unsettled)
        .only("title", "state", "opened_at", "summary", "staffing")
        .select_related("summary", "staffing")
    ):
        needs += _of_a_study(study, study.summary, study.spent, now)  # type: ignore[attr-defined]
    needs += _pay_after_the_work()
    return sorted(needs, key=lambda need: not need.is_urgent)


def study_needs(study: Study, summary: StudySummary, progress: Progress, now: datetime) -> list[Need]:
    """Adds what is worth saying only on the study's own page."""
    spending = progress.spending
    spent = float(spending.committed.scaleb(summary.exponent)) if spending else 0
    needs = [*_in_the_inbox(study), *_of_a_study(study, summary, spent, now)]
    if spending and spending.budget_reserved and study.is_open:
        sentence = _(
            "Open tasks have reserved the rest of the budget, so further raters must wait. Raise it, or shorten the "
            "time for which a task is held."
        )
        needs.append(Need("wallet", sentence, _("Raise the budget"), "amend", study))
    if progress.reviews_waiting and progress.reviewers and study.is_running:
        sentence = ngettext(
            "{count} item waits for a reviewer.", "{count} items wait for a reviewer.", progress.reviews_waiting
        ).format(count=f"{progress.reviews_waiting:,}")
        needs.append(Need("user-check", sentence, _("See the raters"), "raters", study))
    if spending and spending.committed > spending.paid_out:
        amount = format_money(spending.committed - spending.paid_out, spending.currency)
        sentence = _("Raters are owed {amount}.").format(amount=amount)
        needs.append(Need("wallet", sentence, _("Pay the raters"), "payouts"))
    return sorted(needs, key=lambda need: not need.is_urgent)


def _of_a_study(study: Study, summary: StudySummary, spent: float, now: datetime) -> Iterator[Need]:
    if study.is_open and not summary.is_complete:
        yield from _to_keep_going(study, summary, spent, now)
    if (
        study.is_running
        and summary.first_due_at
        and summary.first_due_at < now
        and (late := backlog_of(study, now).overdue)
    ):
        sentence = ngettext("{count} item is overdue.", "{count} items are overdue.", late).format(count=f"{late:,}")
        yield Need("clock", sentence, _("See the raters"), "raters", study, is_urgent=True)
    staffing = getattr(study, "staffing", None)
    if study.is_open and staffing and staffing.due_at and not summary.is_complete:
        if staffing.due_at < now:
            yield Need("clock", _("It is past its due date."), _("See the raters"), "raters", study, is_urgent=True)
        elif staffing.likely_finish_at and staffing.likely_finish_at > staffing.due_at:
            yield Need("clock", _("It is likely to miss its due date."), _("See the raters"), "raters", study)
    if count := summary.disputes:
        sentence = ngettext("{count} dispute waits to be resolved.", "{count} disputes wait to be resolved.", count)
        yield Need("scale", sentence.format(count=f"{count:,}"), _("Resolve"), "review", study)


def _to_keep_going(study: Study, summary: StudySummary, spent: float, now: datetime) -> Iterator[Need]:
    raise_it = Need("wallet", "", _("Raise the budget"), "amend", study)
    if summary.is_budget_spent:
        yield replace(raise_it, sentence=_("The budget is spent, so new raters get no tasks."), is_urgent=True)
        return
    if summary.budget and (share := spent / summary.budget) >= NEARLY_SPENT and share > summary.share_done:
        sentence = _("The budget may run out: {spent} of it is spent, and {done} of the work is done.")
        yield replace(raise_it, sentence=sentence.format(spent=f"{share:.0%}", done=f"{summary.share_done:.0%}"))
    if days := idle_days(study, summary, now):
        sentence = ngettext("No judgment has come for {count} day.", "No judgment has come for {count} days.", days)
        yield Need("clock", sentence.format(count=days), _("See the raters"), "raters", study, is_urgent=True)
    if count := summary.raters_needed:
        sentence = ngettext(
            "To finish, the study needs at least {count} more rater.",
            "To finish, the study needs at least {count} more raters.",
            count,
        )
        yield Need("user-plus", sentence.format(count=count), _("Invite raters"), "raters", study)


def _in_the_inbox(study: Study | None) -> Iterator[Need]:
    waiting = [(*INBOX[kind], count) for kind, count in inbox_of(study).counts().items() if count]
    if waiting:
        sentences = " ".join(sentence.format(count=count) for _icon, sentence, count in waiting)
        yield Need(waiting[0][0], sentences, _("Open the inbox"), "inbox", is_urgent=True)


def _pay_after_the_work() -> Iterator[Need]:
    """Leaves out studies under way, whose raters are always owed something."""
    owed: Counter[tuple[str, int]] = Counter()
    finished = unpaid_studies().filter(~Q(state=Study.State.OPEN) | Q(summary__is_complete=True))
    for currency, exponent, unpaid in finished.values_list("summary__currency", "summary__exponent", "unpaid"):  # type: ignore[misc]
        owed[currency, exponent] += round(unpaid)
    for (currency, exponent), amount in sorted(owed.items()):
        owed_now = format_money(major_units(amount, exponent), currency)
        sentence = _("Raters are still owed {amount} for studies that have stopped.").format(amount=owed_now)
        yield Need("wallet", sentence, _("Pay the raters"), "payouts")
