"""Connecting a study to a Langfuse project."""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from django.db import transaction
from django.db.models import QuerySet

from juryroom.core.encryption import decrypted, encrypted
from juryroom.core.errors import Conflict, Problem, Refusal
from juryroom.core.messages import Message
from studies.exchange.langfuse.client import NOT_LANGFUSE, Langfuse
from studies.models import LangfuseProject, LangfuseTrace, Study
from studies.work.locking import lock_study
from tenancy.background import jobs
from tenancy.models import Job
from tenancy.records import audit

READING, SENDING = "studies.tasks.read_from_langfuse", "studies.tasks.send_to_langfuse"
PULLING = "studies.tasks.pull_from_langfuse"
LEASE = timedelta(minutes=5)  # Longer than one call and the longest wait after it.


def may_connect(study: Study) -> bool:
    """Says whether the study can still take outputs from a project."""
    return study.is_draft or study.protocol.is_queue


def find_project(study: Study) -> LangfuseProject | None:
    return LangfuseProject.objects.filter(study=study).first()


def connected_project(study: Study) -> LangfuseProject:
    if (project := find_project(study)) is None or not project.encrypted_secret:
        raise Conflict(Message("Connect the study to Langfuse first."))
    return project


def langfuse_jobs(study: Study) -> QuerySet[Job]:
    """A read's subject is the study, which then cannot open. A send's is the project, so it holds nothing up."""
    subjects = [study.pk, *LangfuseProject.objects.filter(study=study).values_list("pk", flat=True)]
    return Job.objects.filter(subject__in=subjects, task__in=(READING, SENDING, PULLING)).order_by("created_at")


def require_idle(study: Study) -> None:
    """Raises if a Langfuse job is unfinished. The caller holds the study's lock."""
    if langfuse_jobs(study).filter(state__in=jobs.UNFINISHED).exists():
        raise Conflict(Message("Juryroom is still talking to Langfuse. Try again when that is done."))


def connect(study: Study, address: str, public_key: str, secret_key: str, *, actor: str) -> LangfuseProject:
    """Checks and stores the keys. An empty secret keeps the stored one, which never goes to another address."""
    address, existing = _clean_address(address), find_project(study)
    if existing is None and not may_connect(study):
        raise Conflict(Message("Only a draft can take outputs from Langfuse. Clone this study, and connect the copy."))
    if not secret_key and existing and existing.encrypted_secret and existing.address == address:
        secret_key = decrypted(existing.encrypted_secret)
    if not secret_key:
        raise Refusal(Problem(Message("Give the project’s secret key."), field="secret_key"))
    projects, _ = Langfuse(address, public_key, secret_key, tries=1, seconds=15).page("projects")
    identity = {"remote_id": projects[0].get("id"), "name": projects[0].get("name")} if projects else {}
    if not identity or not all(isinstance(text, str) and text.isprintable() for text in identity.values()):
        raise Refusal(NOT_LANGFUSE)
    values = {name: str(text)[:200] for name, text in identity.items()}
    values |= {"address": address, "public_key": public_key, "encrypted_secret": encrypted(secret_key)}
    with transaction.atomic():
        require_idle(study := lock_study(study))
        if (existing := find_project(study)) and existing.remote_id != values["remote_id"]:
            if not study.is_draft:
                raise Conflict(
                    Message("The outputs came from the project “{name}”. Give its keys.", name=existing.name)
                )
            LangfuseTrace.objects.filter(project=existing).delete()
        owner: dict[str, Any] = {"organization_id": study.organization_id, "study": study}
        project, _ = LangfuseProject.objects.update_or_create(**owner, defaults=values)
        audit.record(study.organization_id, "langfuse.connect", study.pk, actor=actor, project=project.name)
    return project


@transaction.atomic
def disconnect(study: Study, *, actor: str) -> None:
    """Forgets the secret, and stops any work. What was read and sent is remembered, for a later connection."""
    connected_project(study := lock_study(study))
    for job in langfuse_jobs(study).filter(state__in=jobs.UNFINISHED):
        jobs.stop_job(job, Message("The study was disconnected from Langfuse."))
    LangfuseProject.objects.filter(study=study).update(encrypted_secret="", schedule={}, next_pull_at=None)
    audit.record(study.organization_id, "langfuse.disconnect", study.pk, actor=actor)


def client_for(project: LangfuseProject, job: Job, counts: Callable[[], dict[str, Any]]) -> Langfuse:
    """Returns a client that stores the job's progress at each call, and stops if another worker has the job."""

    def alive() -> None:
        if not jobs.save_checkpoint(job, job.progress, counts(), LEASE):
            raise jobs.Again

    return Langfuse(project.address, project.public_key, decrypted(project.encrypted_secret), alive=alive)


def _clean_address(address: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(address)
        if parts.scheme in ("http", "https") and parts.hostname and not set("@?# ") & set(address):
            return address.rstrip("/").removesuffix("/api/public")
    raise Refusal(Problem(Message("Give Langfuse’s address, such as https://cloud.langfuse.com."), field="address"))
