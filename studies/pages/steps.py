"""The buttons that move a study along."""

import uuid
from collections.abc import Callable

from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from juryroom.core.files.downloads import file_download
from juryroom.core.typed_numbers import read_number
from juryroom.core.wording import say
from studies.exchange import exports, label_uses
from studies.lifecycle import cloning, pilots, states, unsealing
from studies.models import Study
from studies.work.access import study_or_404
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, View, member_page, refusals_as_messages

Step = Callable[[MemberRequest, Study, str], HttpResponseBase | None]


def button(step: Step, role: Role = Role.MANAGER) -> View:
    """Unless the step says where to go, it leads back to the study's home, with any refusal."""

    @member_page(role)
    @require_POST
    def view(request: MemberRequest, study_id: uuid.UUID) -> HttpResponseBase:
        study = study_or_404(study_id)
        with refusals_as_messages(request):
            if response := step(request, study, str(request.member)):
                return response
        return redirect("study", request.organization.slug, study_id)

    return view


@button
def open_study(request: MemberRequest, study: Study, actor: str) -> HttpResponseBase | None:
    if not isinstance(states.request_opening(study, shorter_exam="shorter_exam" in request.POST, actor=actor), Study):
        return None
    messages.success(request, say("The study is open. Make a link for each rater."))
    return redirect("raters", request.organization.slug, study.pk)


@button
def pause(request: MemberRequest, study: Study, actor: str) -> None:
    states.pause_study(study, actor=actor)


@button
def resume(request: MemberRequest, study: Study, actor: str) -> None:
    states.resume_study(study, actor=actor)


@button
def close(request: MemberRequest, study: Study, actor: str) -> None:
    states.close_study(study, actor=actor)


@button
def unseal(request: MemberRequest, study: Study, actor: str) -> None:
    unsealing.unseal(study, request.POST.get("reason", ""), actor=actor)


@button
def delete_draft(request: MemberRequest, study: Study, actor: str) -> HttpResponseBase:
    states.delete_draft(study, actor=actor)
    return redirect("studies", request.organization.slug)


@button
def clone(request: MemberRequest, study: Study, actor: str) -> HttpResponseBase:
    copy = cloning.clone_study(study, request.POST.get("title", ""), request.POST.getlist("systems"), actor=actor)
    messages.success(request, say("This is the copy. Upload the next system’s outputs for the same cases."))
    return redirect("study", request.organization.slug, copy.pk)


@button
def start_pilot(request: MemberRequest, study: Study, actor: str) -> HttpResponseBase:
    cases = read_number(request.POST.get("cases", ""), whole=True)
    pilot = pilots.start_pilot(study, int(cases) if cases.isdecimal() and len(cases) < 9 else 0, actor=actor)
    messages.success(request, say("The pilot is open. Make links for a few raters, then read its findings."))
    return redirect("raters", request.organization.slug, pilot.pk)


@button
def use_labels(request: MemberRequest, study: Study, actor: str) -> HttpResponseBase:
    purpose, artifact, key = (request.POST.get(name, "") for name in ("purpose", "artifact", "criterion"))
    file = label_uses.use_labels(study, purpose, artifact, key, actor=actor)
    return file_download(exports.file_name(study, "preferences.jsonl"), file, "application/jsonl")


stop_rating = button(lambda request, study, actor: unsealing.stop_rating(study, actor), Role.VIEWER)
