from celery import shared_task
from django_scopes import scopes_disabled

from analytics import results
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
