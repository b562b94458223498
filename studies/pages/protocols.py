"""Reading a study's protocol, and writing a draft's as a form or as YAML."""

import uuid
from itertools import pairwise
from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render

from juryroom.core.errors import Refusal
from juryroom.core.messages import Message
from studies.lifecycle import drafts
from studies.models import Gold, Study
from studies.operations.editables import PROTOCOL
from studies.pages.protocol_editor.form import ProtocolForm, YamlForm, editor_for
from studies.pages.protocol_editor.menus import earlier_studies
from studies.pages.protocol_editor.words import changes_between, summarize
from studies.protocol.forms.base import Criterion
from studies.protocol.schema import Protocol
from studies.protocol.yaml_text import as_yaml
from studies.work.access import study_or_404
from studies.work.rubrics import revisions_of
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page
from tenancy.pages.edit_forms import editing


@member_page(Role.VIEWER)
def protocol_page(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study, menus = study_or_404(study_id), earlier_studies()
    amendments = list(study.amendments.order_by("pk"))
    documents = [study.preregistration["protocol"], *(row.document for row in amendments)] if amendments else []
    changes = [changes_between(*pair, menus) for pair in pairwise(map(Protocol.model_validate, documents))]
    context = {
        "study": study,
        "tab": "protocol",
        "summary": summarize(study.protocol, menus, _settings_without_gold(study)),
        "shown": what_raters_see(study.protocol.criteria),
        "text": as_yaml(study.protocol.document()),
        "amendments": list(zip(amendments, changes, strict=True))[::-1],
        "revisions": revisions_of(study)[1:],
    }
    return render(request, "studies/protocol/summary.html", context)


@member_page(Role.MANAGER)
def edit_as_form(request: MemberRequest, study_id: uuid.UUID | None = None) -> HttpResponse:
    study = study_or_404(study_id) if study_id else None
    return _edit(request, study, editor_for(study, request.POST, starts_as_yaml=False))


@member_page(Role.MANAGER)
def edit_as_yaml(request: MemberRequest, study_id: uuid.UUID | None = None) -> HttpResponse:
    study = study_or_404(study_id) if study_id else None
    return _edit(request, study, editor_for(study, request.POST, starts_as_yaml=True))


def what_raters_see(criteria: list[Criterion]) -> Message:
    if any(criterion.is_done_elsewhere for criterion in criteria):
        return Message("one system to try")
    size = max(criterion.unit_size for criterion in criteria)
    if size > 2:
        return Message("up to {count} outputs at once", count=size)
    return Message("two outputs side by side") if size == 2 else Message("one output at a time")


def render_step(request: MemberRequest, template: str, study: Study | None, **context: Any) -> HttpResponse:
    """Every step of one edit keeps its first CSRF token, by which the server tells a page's own edits from others'."""
    if token := request.POST.get("csrfmiddlewaretoken"):
        context["csrf_token"] = token
    return render(request, template, {"study": study, "tab": "protocol", **context})


def _settings_without_gold(study: Study) -> list[str]:
    """Returns the settings that do nothing in this study, as it lacks the gold that they need."""
    if study.is_draft:
        has_exam_gold = has_hidden_gold = Gold.objects.filter(study=study).exists()
    else:
        has_exam_gold, has_hidden_gold = bool(study.plan.exam_gold), bool(study.plan.hidden_gold)
    idle = []
    if study.protocol.exam.items and not has_exam_gold:
        idle.append("exam.items")
    if study.protocol.checks.hidden_gold and not has_hidden_gold:
        idle.append("checks.hidden_gold")
    return idle


def _edit(request: MemberRequest, study: Study | None, form: ProtocolForm | YamlForm) -> HttpResponse:
    if study and not study.is_draft and request.method == "GET":
        return redirect("amend", request.organization.slug, study.pk)
    showing = None
    if form.is_sent and (protocol := form.protocol()):
        showing = _change_in_showing(study, protocol, form)
        if showing is None or request.POST.get("_showing") == showing["after"].english:
            try:
                return _save(request, study, protocol)
            except Refusal as refusal:
                form.refuse(refusal)
    return render_step(request, form.template, study, form=form, showing=showing)


def _change_in_showing(
    study: Study | None, protocol: Protocol, form: ProtocolForm | YamlForm
) -> dict[str, Message] | None:
    """One question that compares outputs changes the page for all. In a new form, the first sets what is expected."""
    if study is None and isinstance(form, YamlForm):
        return None
    before = what_raters_see(study.protocol.criteria if study else protocol.criteria[:1])
    after = what_raters_see(protocol.criteria)
    return None if before == after else {"before": before, "after": after}


def _save(request: MemberRequest, study: Study | None, protocol: Protocol) -> HttpResponse:
    if study:
        with editing(request, PROTOCOL, study_id=study.pk):
            drafts.edit_protocol(study, protocol.document(), replace=True, actor=str(request.member))
    else:
        study = drafts.create_study(request.organization.pk, protocol, actor=str(request.member))
    return redirect("study", request.organization.slug, study.pk)
