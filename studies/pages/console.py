"""A study's preview and running jobs."""

import uuid

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRefresh

from studies.pages.answer_form import AnswerForm
from studies.work.access import study_or_404
from studies.work.showing import random_preview
from tenancy.background import jobs
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page, refusals_as_messages


@member_page(Role.VIEWER)
def jobs_panel(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study = study_or_404(study_id)
    if unfinished := jobs.unfinished_jobs(study.pk):
        return render(request, "studies/parts/jobs.html", {"study": study, "jobs": unfinished})
    return HttpResponseClientRefresh()


@member_page(Role.VIEWER)
def preview(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study = study_or_404(study_id)
    with refusals_as_messages(request):
        context = {
            "study": study,
            "form": AnswerForm(study.protocol.criteria, random_preview(study)),
            "instructions": study.protocol.instructions,
            "step": {"name": "task"},
        }
        return render(request, "studies/preview.html", context)
    return redirect("study", request.organization.slug, study.pk)
