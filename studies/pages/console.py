"""A study's home in the console, and what a member does from there."""

import uuid
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from studies import drafts, exports, lifecycle
from studies.access import study_or_404
from studies.models import Rating, Study
from studies.pages.answer_form import AnswerForm
from studies.progress import progress_of
from studies.readiness import check_readiness
from studies.showing import random_preview
from studies.uploads import intake
from studies.wording import counted, listed
from tenancy import jobs
from tenancy.models import Job, Role
from tenancy.pages.access import MemberRequest, member_page, refusals_as_messages
from tenancy.refusals import Refusal

ENCODINGS = {
    "cp1252": "Western European (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "mac_roman": "Western European (Mac)",
    "gb18030": "Simplified Chinese (GB18030)",
    "big5": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (EUC-KR)",
}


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
        "encodings": ENCODINGS,
    }
    if study.is_draft:
        return render(request, "studies/draft.html", context | {"readiness": check_readiness(study)})
    return render(request, "studies/running.html", context | {"progress": progress_of(study)})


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


@member_page(Role.MANAGER)
@require_POST
def upload(request: MemberRequest, study_id: uuid.UUID, kind: str) -> HttpResponse:
    study, file = study_or_404(study_id), request.FILES.get("file")
    try:
        if file is None:
            raise Refusal("Choose a file first.")
        outcome = intake.accept_upload(study, kind, file, request.POST.get("encoding", ""), actor=str(request.member))
    except Refusal as refusal:
        messages.error(request, f"Nothing was stored.\n{refusal}")
    else:
        if not isinstance(outcome, Job):
            messages.success(request, _summary(kind, outcome))
    return _home(request, study)


@member_page(Role.MANAGER)
@require_POST
def clear(request: MemberRequest, study_id: uuid.UUID, kind: str) -> HttpResponse:
    study = study_or_404(study_id)
    with refusals_as_messages(request):
        intake.clear_upload(study, kind, actor=str(request.member))
    return _home(request, study)


@member_page(Role.VIEWER)
def preview(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study = study_or_404(study_id)
    with refusals_as_messages(request):
        context = {
            "study": study,
            "shown": random_preview(study),
            "form": AnswerForm(study.protocol),
            "instructions": study.protocol.instructions,
            "step": {"name": "task"},
        }
        return render(request, "studies/preview.html", context)
    return _home(request, study)


@member_page(Role.MANAGER)
@require_POST
def open_study(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study = study_or_404(study_id)
    with refusals_as_messages(request):
        opened = lifecycle.request_opening(
            study, shorter_exam="shorter_exam" in request.POST, actor=str(request.member)
        )
        if isinstance(opened, Study):
            messages.success(request, "The study is open. Make a link for each rater.")
            return redirect("raters", request.organization.slug, study.pk)
    return _home(request, study)


@member_page(Role.MANAGER)
@require_POST
def close_study(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study = study_or_404(study_id)
    with refusals_as_messages(request):
        lifecycle.close_study(study, actor=str(request.member))
    return _home(request, study)


@member_page(Role.MANAGER)
@require_POST
def delete_draft(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    with refusals_as_messages(request):
        drafts.delete_draft(study_or_404(study_id), actor=str(request.member))
    return redirect("studies", request.organization.slug)


@member_page(Role.VIEWER)
def download(request: MemberRequest, study_id: uuid.UUID, name: str) -> HttpResponseBase:
    return exports.download(study_or_404(study_id), name)


def _home(request: MemberRequest, study: Study) -> HttpResponse:
    return redirect("study", request.organization.slug, study.pk)


def _job_summary(job: Job) -> str:
    return _summary(job.arguments["kind"], job.result) if job.result and "kind" in job.arguments else ""


def _summary(kind: str, stored: dict[str, Any]) -> str:
    noun = {"outputs": "case", "gold": "gold item", "ratings": "vote"}[kind]
    sentences = [f"{counted(stored['added'], noun)} added, {stored['already_present']:,} already present."]
    if kind == "outputs":
        sentences.append(f"{counted(stored['outputs_added'], 'output')} added.")
    if renamed := [f"“{title}” as {field}" for field, title in stored["columns"].items() if title.lower() != field]:
        sentences.append(f"Read {listed(renamed)}.")
    if stored["unread"]:
        sentences.append(f"Not read: {listed([f'“{title}”' for title in stored['unread'][:12]])}.")
    return " ".join([*sentences, stored["encoding_note"]]).strip()
