from celery import shared_task

from raters.pool import mail
from tenancy.background import jobs


@shared_task
def send_invitations(organization_id: int, job_id: str) -> None:
    jobs.run_job(organization_id, job_id, mail.send_queued)


@shared_task
def send_notice(organization_id: int, job_id: str) -> None:
    jobs.run_job(organization_id, job_id, mail.send_notice)
