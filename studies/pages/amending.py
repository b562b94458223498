"""Amending an opened study: the editor, then a review of what changes and what that does."""

import uuid
from collections.abc import Iterator

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from juryroom.core.errors import Refusal
from juryroom.core.fingerprint import fingerprint
from juryroom.core.messages import Text, paragraph
from studies.lifecycle import amendments
from studies.lifecycle.additions.asking import cautions_on_asking, cost_of, describe_asking
from studies.lifecycle.amendments import Proposal, UnconfirmedRewording, Wording
from studies.models import Study
from studies.operations.editables import PROTOCOL
from studies.pages.protocol_editor.form import editor_for
from studies.pages.protocol_editor.menus import earlier_studies
from studies.pages.protocol_editor.words import changes_between
from studies.pages.protocols import render_step
from studies.work.access import study_or_404
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page
from tenancy.pages.edit_forms import PLUMBING, editing, require_current

# It holds a digest of the changes that were shown, so that no others are recorded.
REVIEWED = "_reviewed"
REVIEW_FIELDS = (*PLUMBING, REVIEWED, "reason", "wording")


@member_page(Role.MANAGER)
def amend(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study = study_or_404(study_id)
    if study.is_draft and request.method == "GET":
        return redirect("edit-protocol", request.organization.slug, study.pk)
    form = editor_for(study, request.POST, starts_as_yaml=request.GET.get("as") == "yaml", is_amendment=True)
    if form.is_sent and (protocol := form.protocol()):
        form.is_changed = protocol != study.protocol
        try:
            require_current(request, PROTOCOL, study_id=study.pk)
            return _review(request, study, amendments.propose(study, protocol.document()))
        except Refusal as refusal:
            form.refuse(refusal)
    return render_step(request, form.template, study, form=form)


def _review(request: MemberRequest, study: Study, proposal: Proposal) -> HttpResponse:
    digest, errors = fingerprint(proposal.changes), {}
    if request.POST.get(REVIEWED) == digest and not (errors := _record(request, study, proposal)):
        messages.success(request, _("The amendment is recorded."))
        return redirect("protocol", request.organization.slug, study.pk)
    return render_step(
        request,
        "studies/protocol/review.html",
        study,
        changes=changes_between(study.protocol, proposal.protocol, earlier_studies()),
        effects=list(_effects(study, proposal)),
        proposal=proposal,
        wordings=list(_wording_choices(study, proposal)) if proposal.reworded else [],
        digest=digest,
        errors=errors,
        typed=[(name, value) for name, value in request.POST.items() if name not in REVIEW_FIELDS],
    )


def _record(request: MemberRequest, study: Study, proposal: Proposal) -> dict[str, Text]:
    """Records the amendment, or returns what is wrong with the review's own fields."""
    reason, offered = request.POST.get("reason", ""), amendments.wordings_on_offer(study, proposal)
    wording = next((choice for choice in offered if choice == request.POST.get("wording")), None)
    unconfirmed: dict[str, Text] = {"wording": _("Say what the new wording means for the answers so far.")}
    must_choose = proposal.reworded and (proposal.judgments_set_aside or Wording.SET_ASIDE not in offered)
    errors = dict(unconfirmed) if must_choose and not wording else {}
    if not reason.strip():
        errors["reason"] = _("Say why you are making this change.")
    if errors:
        return errors
    try:
        with editing(request, PROTOCOL, study_id=study.pk):
            document, actor = proposal.protocol.document(), str(request.member)
            amendments.amend(study, document, reason, replace=True, wording=wording, actor=actor)
    except UnconfirmedRewording:  # The first judgment came in just now.
        return unconfirmed
    except Refusal as refusal:
        if refusal.problems[0].field != "reason":
            raise
        return {"reason": refusal.problems[0].message}
    return {}


def _wording_choices(study: Study, proposal: Proposal) -> Iterator[tuple[str, str, Text]]:
    """Yields the value, the label and the consequences of each choice."""
    set_aside = ngettext(
        "{count:,} judgment leaves the results of the reworded questions, and is reported apart.",
        "{count:,} judgments leave the results of the reworded questions, and are reported apart.",
        proposal.judgments_set_aside,
    ).format(count=proposal.judgments_set_aside)
    left = ngettext(
        "{count:,} task is left for the new wording.",
        "{count:,} tasks are left for the new wording.",
        proposal.tasks_left,
    ).format(count=proposal.tasks_left)
    choices: dict[Wording, tuple[str, Text]] = {
        Wording.CORRECTION: (
            _("It is a correction: raters are asked the same"),
            _("Every judgment and qualification is kept. The report shows it, and says if answers then differ."),
        ),
        Wording.JUDGE_AGAIN: (
            _("It asks something else: judge the items again"),
            paragraph([set_aside, _asks_for(study, proposal, proposal.judgments_to_replace)]),
        ),
        Wording.SET_ASIDE: (_("It asks something else: go on with what is left"), paragraph([set_aside, left])),
    }
    for wording in amendments.wordings_on_offer(study, proposal):
        yield wording.value, *choices[wording]


def _asks_for(study: Study, proposal: Proposal, judgments: int) -> Text:
    study = amendments.as_amended(study, proposal.protocol)
    return paragraph([describe_asking(judgments, cost_of(study, judgments)), *cautions_on_asking(study, judgments)])


def _effects(study: Study, proposal: Proposal) -> Iterator[Text]:
    keys = [change["key"] for change in proposal.changes]
    if proposal.judgments_raised:
        yield _asks_for(study, proposal, proposal.judgments_raised)
        if study.is_closed:
            yield _("The study is opened again.")
    if proposal.reworded:
        yield _("Raters are told that the wording has changed.")
    else:
        yield _("No judgment is set aside.")
    if study.plan.exam_gold:
        yield _("Whoever passed the exam stays qualified.")
    if proposal.needs_new_consent:
        yield _("The terms change, so raters are asked to agree again before their next task.")
    if any(key.startswith(("analysis.", "design.cluster")) for key in keys):
        yield _("The results are computed again. The report also shows the result as it was first planned.")
