"""The rater's one address. GET shows the current step; POST acts, then leads back to it."""

import logging
import uuid
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from raters.invitations import find_invitation
from raters.models import Invitation
from raters.money import format_money, major_units
from studies import consent, journey
from studies.feedback import feedback_for
from studies.journey import Step
from studies.models import Participant, Purpose, Study, Task
from studies.pages.answer_form import MAX_RATIONALE, AnswerForm
from studies.showing import shown_in
from studies.submission import submit
from tenancy.models import Member
from tenancy.scoping import within

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Meter:
    label: str
    done: int
    total: int
    note: str = ""


# No cookie is involved: only someone who has the link can send this form. So there is no session to expire either.
@csrf_exempt
@never_cache
@require_http_methods(["GET", "POST"])
def rate(request: HttpRequest, secret: str) -> HttpResponse:
    try:
        return _rate(request, secret)
    except OperationalError:
        logger.exception("The database is busy or away.")
        # The page carries whatever was posted, so that one click sends it again.
        context = {"step": Step("wait", "busy"), "posted": list(request.POST.items())}
        return render(request, "rater/notice.html", context, status=503)


def _rate(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = find_invitation(secret)
    if invitation is None:
        return render(request, "rater/notice.html", {"step": Step("stopped", "unknown_link")}, status=404)
    with within(invitation.organization_id):
        participant, now = journey.find_participant(invitation), timezone.now()
        if request.method == "POST":
            return _act(request, invitation, participant, now) or HttpResponseRedirect(request.path, status=303)
        if participant:
            return _page(request, participant.study, journey.current_step(participant, now))
        study = Study.objects.get(pk=invitation.study_id)
        return _page(request, study, journey.step_before_joining(study))


def _act(
    request: HttpRequest, invitation: Invitation, participant: Participant | None, now: datetime
) -> HttpResponse | None:
    """Returns a page only when an answer needs mending."""
    if participant is None:
        study = Study.objects.get(pk=invitation.study_id)
        if "_consent" in request.POST and study.is_open:
            asked = study.protocol.keys if study.pilot_round else []
            readings = {key: request.POST.get(f"{key}.reading", "").replace("\0", "").strip() for key in asked}
            if not all(0 < len(text) <= MAX_RATIONALE for text in readings.values()):
                return _consent_page(request, study, readings)
            journey.join(invitation, study, now, _member_behind(request, invitation), readings)
    elif reviewed := _posted_id(request, "_reviewed"):
        journey.finish_review(participant, reviewed, now)
    elif task_id := _posted_id(request, "_task"):
        task = Task.objects.filter(pk=task_id, participant=participant).exclude(state=Task.State.ANSWERED).first()
        if task is None:
            return None
        protocol = participant.study.protocol
        form = AnswerForm(protocol.criteria, shown_in(task, protocol), request.POST)
        if (answers := form.answers()) is None:
            return _page(request, participant.study, replace(journey.showing(task), participant=participant), form)
        submit(participant, task.pk, answers, now)
    return None


def _member_behind(request: HttpRequest, invitation: Invitation) -> str:
    """The address of the member whom the link is named after, or who is signed in on this browser."""
    for address in (invitation.rater.name, getattr(request.user, "email", "")):
        if member := Member.objects.filter(user__email__iexact=address).first():
            return str(member)
    return ""


def _consent_page(request: HttpRequest, study: Study, readings: dict[str, str] | None = None) -> HttpResponse:
    """`readings` are a pilot's, sent back to be completed."""
    context = {
        "step": Step("consent"),
        "terms": consent.terms_of(study),
        "organization": study.organization.name,
        "instructions": study.protocol.instructions,
        "criteria": [(one, (readings or {}).get(one.key, "")) for one in study.protocol.criteria],
        "pilot": bool(study.pilot_round),
        "incomplete": bool(readings),
        "longest": MAX_RATIONALE,
    }
    return render(request, "rater/consent.html", context, status=400 if readings else 200)


def _posted_id(request: HttpRequest, name: str) -> uuid.UUID | None:
    try:
        return uuid.UUID(request.POST.get(name, ""))
    except ValueError:
        return None


def _page(request: HttpRequest, study: Study, step: Step, form: AnswerForm | None = None) -> HttpResponse:
    """The study's title is never shown, as titles tend to name the systems."""
    participant, protocol, template = step.participant, study.protocol, "notice"
    context: dict[str, Any] = {"step": step, "instructions": protocol.instructions}
    if participant and protocol.pay:
        context["earned"] = format_money(major_units(participant.earned, protocol.pay.currency), protocol.pay.currency)
    if step.name == "consent":
        return _consent_page(request, study)
    if participant and step.task:
        template = "task"
        context |= {
            "task_id": step.task.pk,
            "form": form or AnswerForm(protocol.criteria, shown_in(step.task, protocol)),
            "pilot": bool(study.pilot_round),
            "reworded": participant.rubric_hash != study.rubric_hash,
            "meter": _meter(participant, step.task),
        }
    elif participant and step.name == "review":
        template = "review"
        context |= {"feedback": feedback_for(participant), "exam": protocol.exam}
        context["without"] = "checklist" if protocol.needs_case_checklists else ""
    elif step.rest:
        template = "break"
        context["seconds_left"] = (step.rest.until - timezone.now()).total_seconds()
    return render(request, f"rater/{template}.html", context, status=400 if form else 200)


def _meter(participant: Participant, task: Task) -> Meter:
    study, protocol = participant.study, participant.study.protocol
    if not task.looks_like_work:
        practising = task.purpose == Purpose.TRAINING
        total = study.plan.training_gold if practising else protocol.exam.items
        done = total - len(participant.queue)
        return Meter(f"{'Practice' if practising else 'Exam item'} {done + 1} of {total}", done, total)
    done = participant.worked
    total = max(consent.most_tasks(study), done + 1)
    until_break = protocol.breaks.batch_size - participant.rater.batch_answers
    note = f"break after {until_break} more" if protocol.breaks.minutes and 0 < until_break < total - done else ""
    return Meter(f"Task {done + 1:,} of at most {total:,}", done, total, note)
