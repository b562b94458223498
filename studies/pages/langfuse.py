"""A study's page for Langfuse."""

import uuid
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from juryroom.core.typed_numbers import typed_number
from studies.exchange.langfuse import connection, reading
from studies.operations.langfuse import connection_status
from studies.work import sealing
from studies.work.access import study_or_404
from tenancy.background import jobs
from tenancy.models import Job, Role
from tenancy.pages.access import MemberRequest, member_page


@member_page(Role.MANAGER)
def langfuse_page(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    job = connection.langfuse_jobs(study := study_or_404(study_id)).last()
    counts: dict[str, Any] = (job and job.result) or {}
    context = {
        "study": study,
        "tab": "langfuse",
        "status": (status := connection_status(study, job)),
        "percent_sampled": typed_number(f"{100 * status.schedule.rate:g}") if status.schedule else "10",
        "seal": sealing.seal_on(study, str(request.member)),
        "job": job,
        "running": job and job.state in jobs.UNFINISHED,
        "may_connect": connection.may_connect(study),
        "trace_fields": [(name, label) for name, label in reading.SOURCES.items() if name != "experiment"],
        "sources": reading.SOURCES.items(),
        "systems": "\n".join(job.arguments.get("systems", ())) if job and job.state == Job.State.FAILED else "",
        "left_out": [(why, counts[name]) for name, why in reading.LEFT_OUT.items() if counts.get(name)],
    }
    return render(request, "studies/langfuse.html", context)
