"""Writing and reading a study's protocol, as a form or as YAML."""

import uuid

from django.http import HttpResponse
from django.shortcuts import redirect, render

from studies.content.text_changes import describe_change
from studies.lifecycle import amendments, drafts
from studies.models import Study
from studies.operations.editables import PROTOCOL
from studies.pages.protocol_form import ProtocolForm, blank_protocol
from studies.protocol.schema import Protocol
from studies.protocol.yaml_text import as_yaml, from_yaml, parse_protocol
from studies.work.access import study_or_404
from studies.work.rubrics import revisions_of
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page, refusals_as_messages
from tenancy.pages.edit_forms import editing

STARTER = """title: Support replies
instructions: |
  Prefer the reply that is correct. If both are, prefer the clearer one.
criteria:
  - key: overall
    form: pairwise
    question: Which reply serves the customer better?
"""


@member_page(Role.MANAGER)
def edit_as_form(request: MemberRequest, study_id: uuid.UUID | None = None) -> HttpResponse:
    study = study_or_404(study_id) if study_id else None
    form = ProtocolForm(study.document if study else blank_protocol(), request.POST or None)
    if form.is_bound and "add_criterion" not in request.POST and (protocol := form.protocol()):
        with refusals_as_messages(request):
            return _save(request, study, protocol)
    return render(request, "studies/protocol_form.html", {"study": study, "form": form, "tab": "protocol"})


@member_page(Role.MANAGER)
def edit_as_yaml(request: MemberRequest, study_id: uuid.UUID | None = None) -> HttpResponse:
    study = study_or_404(study_id) if study_id else None
    text = request.POST.get("protocol", as_yaml(study.protocol.document()) if study else STARTER)
    if request.method == "POST":
        with refusals_as_messages(request):
            return _save(request, study, parse_protocol(text))
    return render(request, "studies/protocol_yaml.html", {"study": study, "text": text, "tab": "protocol"})


@member_page(Role.VIEWER)
def protocol_page(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study = study_or_404(study_id)
    amended = study.amendments.order_by("pk")
    context = {
        "study": study,
        "tab": "protocol",
        "text": as_yaml(study.protocol.document()),
        "amendments": [(amendment, list(map(describe_change, amendment.changes))) for amendment in amended],
        "revisions": revisions_of(study)[1:],
    }
    return render(request, "studies/protocol.html", context)


@member_page(Role.MANAGER)
def amend(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study = study_or_404(study_id)
    text, reason = request.POST.get("protocol", as_yaml(study.protocol.document())), request.POST.get("reason", "")
    if request.method == "POST":
        with refusals_as_messages(request), editing(request, PROTOCOL, study_id=study.pk):
            set_aside = "set_aside" in request.POST
            amendments.amend(
                study, from_yaml(text), reason, replace=True, set_aside=set_aside, actor=str(request.member)
            )
            return redirect("protocol", request.organization.slug, study.pk)
    return render(request, "studies/amend.html", {"study": study, "tab": "protocol", "text": text, "reason": reason})


def _save(request: MemberRequest, study: Study | None, protocol: Protocol) -> HttpResponse:
    if study:
        with editing(request, PROTOCOL, study_id=study.pk):
            drafts.edit_protocol(study, protocol.document(), replace=True, actor=str(request.member))
    else:
        study = drafts.create_study(request.organization.pk, protocol, actor=str(request.member))
    return redirect("study", request.organization.slug, study.pk)
