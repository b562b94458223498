import uuid

from celery import shared_task
from django_scopes import scopes_disabled

from analytics import results
from analytics.monitoring import watch
from studies.models import Participant
from tenancy.scoping import within


@shared_task
def sweep_results() -> None:
    # The sweep serves every organization; each study is then computed within its own.
    with scopes_disabled():
        waiting = list(results.unattended().values_list("organization", "pk"))
    for organization_id, study_id in waiting:
        compute_results.apply_async([organization_id, str(study_id)], expires=30)


@shared_task
def compute_results(organization_id: int, study_id: str) -> None:
    with within(organization_id):
        results.bring_up_to_date(study_id)


@shared_task
def sweep_raters() -> None:
    with scopes_disabled():
        waiting = set(Participant.objects.filter(unwatched=True).values_list("organization", "study"))
    for organization_id, study_id in waiting:
        watch_raters.apply_async([organization_id, str(study_id)], expires=5)


@shared_task
def watch_raters(organization_id: int, study_id: str) -> None:
    with within(organization_id):
        for participant in Participant.objects.filter(study=uuid.UUID(study_id), unwatched=True).only("rater"):
            watch.watch(participant)
