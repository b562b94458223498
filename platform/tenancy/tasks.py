from celery import shared_task

from tenancy import jobs


@shared_task
def sweep_jobs() -> None:
    jobs.wake_unattended_jobs()
