"""The list of a study's raters, and pausing or resuming the ticked ones."""

import uuid
from collections.abc import Callable
from typing import Any

import django_filters
import django_tables2
from django.contrib import messages
from django.db.models import F, QuerySet
from django.db.models.functions import Coalesce
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext_lazy
from django.views.decorators.http import require_POST

from juryroom.core.database.ordering import NaturalOrder
from juryroom.core.errors import Refusal
from juryroom.core.messages import duration
from raters.models import Invitation
from studies.enrollment import pool_list, roster
from studies.enrollment.inviting import invitations_to
from studies.models import Participant, Study
from studies.review import standing
from studies.work.access import study_or_404
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page, refusals_as_messages
from tenancy.pages.lists import ListFilters, ListTable, SearchFilter, SelectColumn, cell, selected_rows, styled

PER_PAGE = 200
PAUSED = ngettext_lazy("{count} rater is paused.", "{count} raters are paused.", "count")
RESUMED = ngettext_lazy("{count} rater can rate again.", "{count} raters can rate again.", "count")


class RosterFilters(ListFilters):
    q = SearchFilter(label=_("Search raters"), method="search")
    stage = django_filters.ChoiceFilter(
        label=_("Status"), empty_label=_("Any status"), choices=list(roster.STAGES.items())
    )

    def __init__(self, request: MemberRequest, study: Study) -> None:
        self.reveal = request.member.can_manage
        invitations = invitations_to(study).annotate(
            shown_name=pool_list.shown_name("rater__", reveal=self.reveal),
            stage=roster.STAGE_OF_INVITATION,
            tasks=Coalesce("participant__worked", 0),
            active_ms=Coalesce("participant__active_ms", 0),
            earned=Coalesce(F("participant__earned") + F("participant__topped_up") + F("participant__extras"), 0),
        )
        super().__init__(request.GET, invitations.alias(sort_name=NaturalOrder("shown_name")))

    def search(self, invitations: QuerySet[Invitation], name: str, text: str) -> QuerySet[Invitation]:
        raters = pool_list.search(text, reveal=self.reveal)
        return invitations.filter(rater__in=raters) | invitations.filter(group__contains=text.lower())


class RosterTable(ListTable):
    """Its cells read `standing`, which `roster_table` puts on each invitation of the page."""

    label = _("Raters")
    select = SelectColumn("raters", accessor="rater__pseudonym", name="shown_name", form="selection")
    rater = cell("studies/people/roster_rater.html", _("Rater"), "main", order_by="sort_name")
    stage = cell("studies/people/roster_stage.html", _("Status"), "key", order_by="stage")
    tasks = cell("studies/people/roster_tasks.html", _("Tasks"), "number", order_by="tasks")
    active_ms = django_tables2.Column(_("Active time"), attrs=styled("number wide-only"))
    earned = cell("studies/people/roster_pay.html", _("Earned"), "number plain", order_by="earned")
    actions = cell("studies/people/roster_actions.html", _("Personal link"), "row-actions")

    def render_active_ms(self, value: int) -> Any:
        return duration(round(value / 1000)) if value else "–"


def roster_table(request: MemberRequest, study: Study, filters: RosterFilters) -> ListTable:
    can_manage = request.member.can_manage
    is_shown = {"select": can_manage and study.is_running, "earned": study.protocol.pay, "actions": can_manage}
    table = RosterTable(filters.qs, exclude=[column for column, shown in is_shown.items() if not shown])
    invitations = table.shown_for(request, PER_PAGE).shown_records
    for invitation, row in zip(invitations, roster.standings(study, invitations, reveal=can_manage), strict=True):
        invitation.standing = row
    return table


@member_page(Role.MANAGER)
@require_POST
def pause_raters(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    def pause(participant: Participant, reason: str) -> None:
        standing.pause(participant, reason, actor=str(request.member))

    nobody = _("Nobody was paused, because none of the ticked raters is rating at present.")
    return _change_ticked(request, study_or_404(study_id), "work", pause, PAUSED, nobody)


@member_page(Role.MANAGER)
@require_POST
def resume_raters(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    def resume(participant: Participant, reason: str) -> None:
        assert participant.pause
        standing.lift(participant.pause, reason, timezone.now(), actor=str(request.member))

    nobody = _("Nobody was resumed, because none of the ticked raters is paused.")
    return _change_ticked(request, study_or_404(study_id), "paused", resume, RESUMED, nobody)


def _change_ticked(
    request: MemberRequest, study: Study, stage: str, change: Callable[[Participant, str], None], done: Any, nobody: Any
) -> HttpResponse:
    """Changes those of the ticked raters who are at this stage. Each change stands by itself."""
    ticked = selected_rows(request, RosterFilters(request, study), "raters", "rater__pseudonym").filter(stage=stage)
    participants = list(study.participants.filter(invitation__in=ticked.values("pk")).select_related("pause"))
    changed = 0
    with refusals_as_messages(request):
        if not participants:
            raise Refusal(str(nobody))
        if len(participants) > PER_PAGE:
            raise Refusal(_("Tick at most {count} raters at a time.").format(count=PER_PAGE))
        for participant in participants:
            change(participant, request.POST.get("reason", ""))
            changed += 1
    if changed:
        messages.success(request, done.format(count=changed))
    return redirect(reverse("raters", args=[request.organization.slug, study.pk], query=request.GET))
