"""Starting and running jobs. A job may be woken any number of times, and its work may run twice."""

import logging
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import IO, Any

from celery import current_app
from django.conf import settings
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django_scopes import scopes_disabled

from juryroom.core.database import prepared
from juryroom.core.errors import Refusal
from juryroom.core.messages import Message, Text
from tenancy.background import fair_share, leases
from tenancy.models import Job, JobChunk
from tenancy.models.scoping import within

logger = logging.getLogger(__name__)

LEASE = timedelta(minutes=2)
HOLD = timedelta(days=1)
MAX_ATTEMPTS = 5
UNFINISHED = (Job.State.QUEUED, Job.State.RUNNING)
# The subject of a job that is about no one study. The organization's home shows it.
WHOLE_ORGANIZATION = uuid.UUID(int=0)


class Again(Exception):
    """Raised by a job to be run again later, so that it holds no thread while it waits, and a worker can stop."""

    def __init__(self, seconds: float = 0) -> None:
        self.seconds = seconds


@transaction.atomic
def start_job(
    organization_id: int,
    task: str,
    subject: uuid.UUID,
    *,
    title: Text,
    actor: str,
    chunks: Iterable[bytes] = (),
    held: bool = False,
    **arguments: Any,
) -> Job:
    job = Job.objects.create(
        organization_id=organization_id,
        task=task,
        subject=subject,
        title=title,
        actor=actor,
        arguments=arguments,
        state=Job.State.HELD if held else Job.State.QUEUED,
    )
    for content in chunks:
        # `save` would send it as text, at twice the size.
        prepared.insert(JobChunk(organization_id=organization_id, job=job, content=content))
    if not held:
        _wake_soon(job)
    return job


def release(job: Job) -> None:
    """Starts a held job, with the arguments that it has now."""
    if Job.objects.filter(pk=job.pk, state=Job.State.HELD).update(state=Job.State.QUEUED, arguments=job.arguments):
        _wake_soon(job)


def _wake_soon(job: Job) -> None:
    # Without a broker, or when it is down, the worker's next sweep finds the row.
    if settings.REDIS_URL:
        transaction.on_commit(lambda: wake(job), robust=True)


def wake(job: Job) -> None:
    current_app.send_task(job.task, [job.organization_id, str(job.pk)], expires=30, retry=False)


def unfinished_jobs(subject: uuid.UUID) -> QuerySet[Job]:
    return Job.objects.filter(subject=subject, state__in=UNFINISHED).order_by("created_at")


def unattended_jobs() -> QuerySet[Job]:
    """Returns the unfinished jobs that no worker has leased."""
    return leases.unleased(Job.objects.filter(state__in=UNFINISHED))


def wake_unattended_jobs() -> None:
    # The sweep serves every organization; each job then runs within its own.
    with scopes_disabled():
        for job in unattended_jobs():
            wake(job)
        if (forgotten := Job.objects.filter(state=Job.State.HELD, created_at__lt=timezone.now() - HOLD)).exists():
            forgotten.delete()


def run_job(organization_id: int, job_id: str, work: Callable[[Job], dict[str, Any]], kind: str = "job") -> None:
    """Runs `work` and stores its outcome, unless another worker has the job or the organization has no free slot."""
    with fair_share.turn(organization_id, kind) as allowed, within(organization_id):
        unfinished = Job.objects.filter(pk=job_id, state__in=UNFINISHED)
        if not (allowed and leases.take(unfinished, LEASE, state=Job.State.RUNNING, attempts=F("attempts") + 1)):
            return
        job = Job.objects.get(pk=job_id)
        try:
            if job.attempts > MAX_ATTEMPTS:
                raise Refusal(
                    Message(
                        "This work was interrupted {times} times. Ask the operator to check the worker.",
                        times=MAX_ATTEMPTS,
                    )
                )
            _finish(job, state=Job.State.DONE, progress=1, result=work(job))
        except Again as again:
            this_attempt = Job.objects.filter(pk=job.pk, attempts=job.attempts)
            leases.extend(this_attempt, timedelta(seconds=again.seconds), attempts=0)
        except Refusal as refusal:
            _finish(job, state=Job.State.FAILED, errors=_errors_of(refusal))
        except (OperationalError, InterfaceError):
            logger.exception("The database failed during job %s, which runs again when its lease ends.", job.pk)
        except Exception:
            logger.exception("Job %s failed.", job.pk)
            fault = Refusal(
                Message("Juryroom failed at this work, and stored none of it. The worker's log has the cause.")
            )
            _finish(job, state=Job.State.FAILED, errors=_errors_of(fault))


def report_progress(job: Job, share: float) -> None:
    """Saves the share and renews the lease. In a transaction, the row's lock keeps other workers off instead."""
    leases.extend(Job.objects.filter(pk=job.pk), LEASE, progress=share)


def save_checkpoint(job: Job, share: float, result: dict[str, Any], lease: timedelta) -> bool:
    """Saves its progress and arguments, and renews its lease. Returns False if it was stopped or taken over."""
    this_attempt = Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempts=job.attempts)
    return leases.extend(this_attempt, lease, progress=share, result=result, arguments=job.arguments)


def stop_job(job: Job, reason: Text) -> None:
    outcome = {"state": Job.State.FAILED, "errors": _errors_of(Refusal(reason)), "finished_at": timezone.now()}
    Job.objects.filter(pk=job.pk, state__in=UNFINISHED).update(**outcome)


@contextmanager
def job_file(job: Job) -> Iterator[IO[bytes]]:
    """Yields the job's stored chunks as one temporary file."""
    chunks = JobChunk.objects.filter(job=job).order_by("pk").values_list("content", flat=True)
    with tempfile.TemporaryFile() as file:
        file.writelines(chunks.iterator(chunk_size=4))
        file.seek(0)
        yield file


def _errors_of(refusal: Refusal) -> list[dict[str, Any]]:
    return [vars(problem) for problem in refusal.problems]


@transaction.atomic
def _finish(job: Job, **outcome: Any) -> None:
    Job.objects.filter(pk=job.pk, state=Job.State.RUNNING).update(finished_at=timezone.now(), **outcome)
    JobChunk.objects.filter(job=job).delete()
