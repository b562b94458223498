from celery import shared_task

from tenancy.background import jobs


@shared_task
def finish_demo(organization_id: int, job_id: str) -> None:
    # Only a worker that builds the demo needs to load it.
    from juryroom.demo.build import add_remaining_studies

    jobs.run_job(organization_id, job_id, add_remaining_studies)
