"""Langfuse, in the console and by the API."""

import uuid
from dataclasses import dataclass
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from juryroom.core.wording import say
from studies.api.people import ManagersView
from studies.api.serializers import Record
from studies.exchange.langfuse import connection, reading, sending
from studies.formats.limits import MAX_SYSTEMS
from studies.models import LangfuseScore, Study
from studies.operations.editables import study_row
from studies.protocol.forms.base import lines_of
from studies.work import sealing
from studies.work.access import study_or_404
from tenancy import links
from tenancy.api.base import Input
from tenancy.background import jobs
from tenancy.guards.edits import Editable
from tenancy.models import Job, Member, Role
from tenancy.operations.actions import Actions, Done
from tenancy.pages.access import MemberRequest, member_page

actions = Actions()
LANGFUSE = "studies/<uuid:study_id>/langfuse/"


class LangfuseKeysInput(Input):
    address = serializers.CharField(max_length=500, help_text="Such as https://cloud.langfuse.com.")
    public_key = serializers.CharField(max_length=200)
    secret_key = serializers.CharField(
        max_length=200, default="", allow_blank=True, help_text="If empty, the stored one is kept."
    )


class LangfuseReadInput(Input):
    by = serializers.ChoiceField(
        list(reading.SOURCES), default="experiment", help_text="What names a system: an experiment, or a trace's field."
    )
    systems = serializers.ListField(child=serializers.CharField(), min_length=1, max_length=MAX_SYSTEMS)
    days = serializers.IntegerField(default=30, min_value=1, max_value=3650, help_text="How far back to read.")

    def validate_systems(self, given: list[str]) -> list[str]:
        """The console's form sends them as the lines of one text."""
        return list(dict.fromkeys(name for text in given for name in lines_of(text)))


@dataclass(frozen=True)
class LangfuseStatus:
    connected: bool = False
    address: str | None = None
    public_key: str | None = None
    project: str | None = None
    scores: int = 0
    scores_to_withdraw: int = 0
    job: str | None = None


class LangfuseStatusSerializer(Record):
    class Meta:
        dataclass = LangfuseStatus


def status_of(study: Study, job: Job | None) -> LangfuseStatus:
    if (project := connection.project_of(study)) is None:
        return LangfuseStatus()
    return LangfuseStatus(
        connected=bool(project.encrypted_secret),
        address=project.address,
        public_key=project.public_key,
        project=project.name,
        scores=LangfuseScore.objects.filter(project=project, state=LangfuseScore.State.SENT).count(),
        scores_to_withdraw=sending.scores_to_withdraw(project),
        job=links.absolute_url("api-job", job.pk) if job else None,
    )


CONNECTION = Editable(
    "langfuse",
    ("connected", "address", "public_key"),
    load=lambda member, study_id: status_of(study_or_404(study_id), None),
    lock=study_row,
    labels={"address": say("Langfuse’s address"), "public_key": say("Public key")},
)


@member_page(Role.MANAGER)
def page(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    job = connection.jobs_of(study := study_or_404(study_id)).last()
    counts: dict[str, Any] = (job and job.result) or {}
    context = {
        "study": study,
        "tab": "overview",
        "status": status_of(study, job),
        "seal": sealing.seal_on(study, str(request.member)),
        "job": job,
        "running": job and job.state in jobs.UNFINISHED,
        "sources": reading.SOURCES.items(),
        "systems": "\n".join(job.arguments.get("systems", ())) if job and job.state == Job.State.FAILED else "",
        "left_out": [(why, counts[name]) for name, why in reading.LEFT_OUT.items() if counts.get(name)],
    }
    return render(request, "studies/langfuse.html", context)


class Status(ManagersView):
    serializer_class = LangfuseStatusSerializer

    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        """The connection, the scores that were sent, and the latest job. It never gives the secret key."""
        study = study_or_404(study_id)
        return Response(self.get_serializer(status_of(study, connection.jobs_of(study).last())).data)


@actions.add(f"{LANGFUSE}connect/", LangfuseKeysInput, edits=CONNECTION)
def connect_langfuse(member: Member, study_id: uuid.UUID, **keys: str) -> Done:
    """Checks the keys with Langfuse, and stores the secret one encrypted."""
    project = connection.connect(study_or_404(study_id), **keys, actor=str(member))
    return Done(say("The study is connected to the project “{name}”.", name=project.name))


@actions.add(f"{LANGFUSE}disconnect/")
def disconnect_langfuse(member: Member, study_id: uuid.UUID) -> Done:
    """Forgets the secret key. Outputs stay here, and scores stay there."""
    connection.disconnect(study_or_404(study_id), actor=str(member))
    return Done(say("The study is disconnected, and the secret key is forgotten."))


@actions.add(f"{LANGFUSE}read/", LangfuseReadInput)
def read_from_langfuse(member: Member, study_id: uuid.UUID, by: str, systems: list[str], days: int) -> Job:
    """Adds outputs to a draft. Experiments are joined on the dataset item, and traces on the input."""
    return reading.request(study_or_404(study_id), by, systems, days, actor=str(member))


@actions.add(f"{LANGFUSE}send/")
def send_to_langfuse(member: Member, study_id: uuid.UUID) -> Job:
    """Sends the scores that Langfuse lacks, and deletes those whose judgment no longer counts."""
    return sending.request(study_or_404(study_id), actor=str(member))


urlpatterns = [
    path(f"o/<slug:slug>/{LANGFUSE}", page, name="langfuse"),
    path(f"api/v1/{LANGFUSE}", Status.as_view(), name="api-langfuse"),
    *actions.routes,
]
