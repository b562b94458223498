"""Starting the runs of a judge that labels new cases by itself."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from analytics.judges import runs
from juryroom.core.messages import Message
from studies.judges import daily
from studies.models import Change, Judge, Study
from studies.work.locking import lock_study
from tenancy.background import jobs
from tenancy.models import Job

REST_AFTER_FAILURE = timedelta(hours=1)


def daily_judges() -> QuerySet[Judge]:
    return Judge.objects.filter(daily_cap__isnull=False, retired_at=None, study__state=Study.State.OPEN)


def start_due_runs() -> None:
    """Starts a run for each of the organization's daily judges that has work, and may do it now."""
    for judge in list(daily_judges().select_related("study")):
        if _is_due(judge):
            _start(judge)


@transaction.atomic
def _start(judge: Judge) -> None:
    study = lock_study(judge.study)
    if (current := daily_judges().select_related("study").filter(pk=judge.pk).first()) and _is_due(current):
        jobs.start_job(
            study.organization_id,
            runs.TASK,
            current.pk,
            title=Message("Running {judge}", judge=current),
            actor=current.author,
            scope=runs.NEW_CASES,
            cap=daily.left_today(current),
            daily_cap=current.daily_cap,
            rubric=current.rubric_hash,
        )


def _is_due(judge: Judge) -> bool:
    if jobs.unfinished_jobs(judge.pk).exists() or not judge.settings.asked(judge.study.protocol):
        return False
    last = daily.daily_runs(judge.study).filter(subject=judge.pk).last()
    if last and last.arguments["daily_cap"] != judge.daily_cap:
        last = None  # A new cap is worth a try at once.
    if last and last.state == Job.State.FAILED:
        return last.finished_at is None or timezone.now() - last.finished_at >= REST_AFTER_FAILURE
    if judge.study.changes.filter(kind=Change.Kind.ADDITION, number__gt=judge.queued_through).exists():
        return True
    is_capped = last and last.created_at >= daily.start_of_today() and (last.result or {}).get("stopped_at_cap")
    return not is_capped and daily.waiting_labels(judge).exists()
