from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import django
from celery import shared_task
from django.utils import timezone
from django_scopes import scopes_disabled

from analytics.computing import results
from analytics.judges import daily_runs, runs
from analytics.monitoring import watch
from analytics.workforce import capacity
from studies.enrollment import staffing
from studies.models import Participant, Staffing, Study
from tenancy.background import fair_share, jobs
from tenancy.models.scoping import within


@shared_task
def sweep_results() -> None:
    # The sweep serves every organization; each study is then computed within its own.
    with scopes_disabled():
        waiting = list(results.unattended().values_list("organization", "pk"))
    for organization_id, study_id in waiting:
        compute_results.apply_async([organization_id, str(study_id)], expires=30)


@shared_task
def compute_results(organization_id: int, study_id: str) -> None:
    with fair_share.turn(organization_id, "results") as allowed, within(organization_id):
        if allowed and results.is_long_work(study_id):
            # A thread that computes for long holds Python's lock, and would starve every other organization's work.
            with ProcessPoolExecutor(1, get_context("spawn"), initializer=django.setup) as apart:
                apart.submit(_compute, organization_id, study_id).result()
        elif allowed:
            results.bring_up_to_date(study_id)


def _compute(organization_id: int, study_id: str) -> None:
    with within(organization_id):
        results.bring_up_to_date(study_id)


@shared_task
def run_judge(organization_id: int, job_id: str) -> None:
    jobs.run_job(organization_id, job_id, runs.take_a_turn, "judge")


@shared_task
def sweep_daily_judges() -> None:
    with scopes_disabled():
        waiting = set(daily_runs.daily_judges().values_list("organization", flat=True))
    for organization_id in waiting:
        with within(organization_id):
            daily_runs.start_due_runs()


@shared_task
def sweep_capacity() -> None:
    with scopes_disabled():
        staffed = set(Staffing.objects.filter(study__state=Study.State.OPEN).values_list("organization", flat=True))
    for organization_id in staffed:
        plan_capacity.apply_async([organization_id], expires=60)


@shared_task
def plan_capacity(organization_id: int) -> None:
    with fair_share.turn(organization_id, "capacity") as allowed, within(organization_id):
        if allowed:
            # A study that was reopened, or has begun to pay, may now be for members who had no invitation.
            staffing.update_invitations(organization_id)
            capacity.update_routing(timezone.now())


@shared_task
def sweep_raters() -> None:
    with scopes_disabled():
        waiting = set(Participant.objects.filter(unwatched=True).values_list("organization", flat=True))
    for organization_id in waiting:
        watch_raters.apply_async([organization_id], expires=5)


@shared_task
def watch_raters(organization_id: int) -> None:
    with fair_share.turn(organization_id, "watch") as allowed, within(organization_id):
        for participant in Participant.objects.filter(unwatched=True).only("rater") if allowed else ():
            watch.watch(participant)
