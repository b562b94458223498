"""The list of studies, a study's home, and its downloads."""

import uuid
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from studies.exchange import exports
from studies.formats.gold_file import advice_for
from studies.lifecycle.readiness.check import check_readiness
from studies.models import LabelUse, Rating, Study, System
from studies.pages.answer_form import AnswerForm
from studies.pages.uploads import summary
from studies.review import settled_gold
from studies.work import sealing
from studies.work.access import study_or_404
from studies.work.progress import progress_of
from studies.work.showing import random_preview
from tenancy.background import jobs
from tenancy.models import Job, Role
from tenancy.pages.access import MemberRequest, member_page, refusals_as_messages


@member_page(Role.VIEWER)
def studies(request: MemberRequest) -> HttpResponse:
    page = Paginator(Study.objects.order_by("-created_at"), 50).get_page(request.GET.get("page"))
    return render(request, "studies/list.html", {"page": page})


@member_page(Role.VIEWER)
def overview(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study = study_or_404(study_id)
    # A job's outcome stays on the page until the next change to the study.
    last_job = Job.objects.filter(subject=study.pk, finished_at__gte=study.changed_at).order_by("finished_at").last()
    context: dict[str, Any] = {
        "study": study,
        "tab": "overview",
        "jobs": jobs.unfinished_jobs(study.pk),
        "last_job": last_job,
        "last_job_summary": _job_summary(last_job) if last_job else "",
        "ratings": Rating.objects.filter(study=study).count(),
        "systems": System.objects.filter(study=study).order_by("name"),
    }
    if study.is_draft:
        context |= {
            "readiness": check_readiness(study),
            "gold_columns": advice_for(study.protocol),
            "earlier": Study.objects.exclude(state=Study.State.DRAFT).order_by("-created_at").only("title")[:100],
            "pilots": Study.objects.filter(pilot_of=study).order_by("pilot_round"),
        }
        return render(request, "studies/draft.html", context)
    context |= {
        "progress": progress_of(study),
        "seal": sealing.seal_on(study, str(request.member)),
        "uses": LabelUse.objects.filter(study=study).order_by("pk"),
        "purposes": LabelUse.Purpose.choices,
        "has_labels": not all(criterion.compares for criterion in study.protocol.criteria),
    }
    return render(request, "studies/running.html", context)


@member_page(Role.VIEWER)
def progress_panel(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study = study_or_404(study_id)
    return render(request, "studies/parts/progress.html", {"study": study, "progress": progress_of(study)})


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
    return _home(request, study)


@member_page(Role.MANAGER)
@require_POST
def adopt_gold(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study = study_or_404(study_id)
    with refusals_as_messages(request):
        stored = settled_gold.adopt_gold(study, study_or_404(request.POST.get("study", "")), actor=str(request.member))
        messages.success(request, summary("gold", stored))
    return _home(request, study)


@member_page(Role.VIEWER)
def download(request: MemberRequest, study_id: uuid.UUID, name: str) -> HttpResponseBase:
    study = study_or_404(study_id)
    with refusals_as_messages(request):
        return exports.download(study, name, str(request.member))
    return _home(request, study)


def _home(request: MemberRequest, study: Study) -> HttpResponse:
    return redirect("study", request.organization.slug, study.pk)


def _job_summary(job: Job) -> str:
    return summary(job.arguments["kind"], job.worded["result"]) if job.result and "kind" in job.arguments else ""
