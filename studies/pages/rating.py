"""The rater's one address. GET shows the current step; POST acts, then leads back to it."""

import math
import uuid
from dataclasses import replace
from datetime import datetime

from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone

from raters.models import Invitation
from studies import journey, participants, timekeeping
from studies.journey import Step
from studies.models import Participant, Study, Task
from studies.pages.answer_form import MAX_RATIONALE, AnswerForm
from studies.pages.consent_form import ConsentForm
from studies.pages.rater_link import rater_page
from studies.pages.step_pages import consent_page, step_page
from studies.people import joining, places, standing
from studies.protocol import Protocol
from studies.showing import Shown, shown_in
from studies.submission import locked_task, skipping, store
from tenancy.stated import as_typed


@rater_page
def rate(request: HttpRequest, invitation: Invitation, participant: Participant | None) -> HttpResponse:
    now = timezone.now()
    study = participant.study if participant else Study.objects.get(pk=invitation.study_id)
    if request.method == "GET":
        step = (
            journey.current_step(participant, now)
            if participant
            else journey.step_before_joining(invitation, study, now)
        )
        return step_page(request, invitation, study, step)
    if "_consent" in request.POST:
        page = _consent(request, invitation, study, participant, now)
    elif participant:
        page = _act(request, invitation, participant, now)
    elif "_decline" in request.POST:
        with transaction.atomic():
            places.give_back(invitation, now)
        page = step_page(request, invitation, study, Step("stopped", "no_consent"))
    else:
        page = None
    return page or HttpResponseRedirect(request.path, status=303)


def _consent(
    request: HttpRequest, invitation: Invitation, study: Study, participant: Participant | None, now: datetime
) -> HttpResponse | None:
    if participant is None and journey.step_before_joining(invitation, study, now).name != "consent":
        return None
    form = ConsentForm(study, invitation, participant, request.POST)
    if (agreement := form.agreement(getattr(request.user, "email", ""), _reported_seconds(request))) is None:
        return consent_page(request, study, form)
    joining.agree(invitation, study, agreement, now)
    return None


def _act(request: HttpRequest, invitation: Invitation, participant: Participant, now: datetime) -> HttpResponse | None:
    """Returns a page only where a redirect would not do."""
    posted, seconds = request.POST, _reported_seconds(request)
    if task_id := _posted_id(request, "_beat"):
        # Time that is not counted now stays on the page, and comes with its answer.
        return HttpResponse(status=204 if timekeeping.heartbeat(participant, task_id, seconds or 0, now) else 202)
    if task_id := _posted_id(request, "_task") or _posted_id(request, "_skip"):
        return _answer(request, invitation, participant, task_id, now)
    if task_id := _posted_id(request, "_reviewed"):
        journey.finish_review(participant, task_id, now, seconds)
    elif "_retrain" in posted:
        standing.retrain(participant, now)
    elif "_leave" in posted or "_decline" in posted:
        joining.leave(participant, now)
    elif "_come_back" in posted:
        joining.come_back(participant)
    return None


@transaction.atomic
def _answer(
    request: HttpRequest, invitation: Invitation, participant: Participant, task_id: uuid.UUID, now: datetime
) -> HttpResponse | None:
    if (task := locked_task(participant, task_id)) is None:
        return None
    participant, seconds = task.participant, _reported_seconds(request)
    protocol = participant.study.protocol
    if "_skip" in request.POST:
        note = as_typed(request.POST.get("_note", ""))[:MAX_RATIONALE]
        report = note if note or "_report" in request.POST else None
        store(task, skipping(protocol, len(task.order), report), now, seconds)
        return None
    form = AnswerForm(protocol.criteria, _to_check_against(request, task, protocol), request.POST)
    if answers := form.answers():
        store(task, answers, now, seconds)
        return None
    form.shown = shown_in(task, protocol)
    if seconds:
        timekeeping.heartbeat(participant, task.pk, seconds, now)
    step = replace(journey.showing(task), participant=participants.fresh(participant))
    return step_page(request, invitation, participant.study, step, form)


def _to_check_against(request: HttpRequest, task: Task, protocol: Protocol) -> Shown:
    """Only a quote or a case's own checklist needs the texts read again. Other answers need their number."""
    if protocol.needs_case_checklists or any(request.POST.get(f"{key}.quote") for key in protocol.keys):
        return shown_in(task, protocol)
    return Shown("", {}, [""] * len(task.order))


def _posted_id(request: HttpRequest, name: str) -> uuid.UUID | None:
    try:
        return uuid.UUID(request.POST.get(name, ""))
    except ValueError:
        return None


def _reported_seconds(request: HttpRequest) -> float | None:
    try:
        seconds = float(request.POST.get("_active", ""))
    except ValueError:
        return None
    return max(0, seconds) if math.isfinite(seconds) else None
