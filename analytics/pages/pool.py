"""The pool's list: each rater's standing and work, the filters, and what can be done with a selection."""

import json
from datetime import timedelta
from typing import Any

import django_filters
from django import forms
from django.contrib import messages
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from analytics.operations.workforce import PeriodQuery, scorecards_file
from analytics.workforce import pool
from juryroom.core.database.ordering import NaturalOrder
from juryroom.core.errors import Refusal
from raters.models import Credential, Invitation, Rater, Team
from raters.pool import people
from raters.pool.teams import group_name
from raters.terms.language_names import language_name
from studies.enrollment import pool_list
from studies.enrollment.lists import read_invitees
from studies.models import Study
from studies.operations.pool import BulkChanges, describe_edit
from studies.pages.raters import invite_and_show
from studies.work.access import study_or_404
from studies.workforce import bulk_edits
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page, refusals_as_messages
from tenancy.pages.lists import ListFilters, ListTable, SearchFilter, SelectColumn, cell, selected_rows

ACTIVITY = [
    ("active-1", _("Active in the last day")),
    ("active-7", _("Active in the last 7 days")),
    ("idle-1", _("Idle for a day")),
    ("idle-7", _("Idle for 7 days")),
    ("idle-30", _("Idle for 30 days")),
]


class PoolFilters(ListFilters):
    q = SearchFilter(label=_("Search raters"), method="search")
    team = django_filters.ChoiceFilter(label=_("Team"), empty_label=_("Any team"), method="narrow")
    population = django_filters.ChoiceFilter(
        label=_("Kind of rater"), empty_label=_("Any kind"), choices=Rater.Population.choices
    )
    language = django_filters.ChoiceFilter(label=_("Language"), empty_label=_("Any language"), method="narrow")
    credential = django_filters.ChoiceFilter(label=_("Credential"), empty_label=_("Any credential"), method="narrow")
    activity = django_filters.ChoiceFilter(
        label=_("Activity"), empty_label=_("Active or idle"), choices=ACTIVITY, method="by_activity"
    )
    invited_to = django_filters.ChoiceFilter(label=_("Study"), empty_label=_("In any study"), method="in_study")
    reviewers = django_filters.BooleanFilter(
        label=_("Reviewers only"), widget=forms.CheckboxInput, method="only_reviewers"
    )
    # It reads each rater who is left, so it comes last.
    qualified_for = django_filters.ChoiceFilter(
        label=_("Qualified for"), empty_label=_("Qualified or not"), method="by_qualification"
    )

    def __init__(self, request: MemberRequest) -> None:
        self.reveal = request.member.can_manage
        self.studies = list(Study.objects.order_by("-created_at").only("title", "state"))
        self.teams = list(Team.objects.order_by("key"))
        raters = Rater.objects.annotate(shown_name=pool_list.shown_name(reveal=self.reveal))
        asked = request.GET.copy()
        if "team" in asked:
            asked["team"] = group_name(request.GET.get("team", ""))
        super().__init__(asked, raters.alias(sort_name=NaturalOrder("shown_name")))
        spoken = Rater.objects.values_list(Cast("languages", TextField()), flat=True).distinct()
        languages = {code for codes in spoken for code in json.loads(codes)}
        credentials = Credential.objects.order_by("name").values_list("name", flat=True).distinct()
        choices = {
            "team": [(team.key, team.name) for team in self.teams],
            "language": sorted(((code, language_name(code)) for code in languages), key=lambda choice: choice[1]),
            "credential": [(name, name) for name in credentials],
            "invited_to": [(study.pk, _("In {study}").format(study=study.title)) for study in self.studies],
            "qualified_for": [
                (study.pk, _("Qualified for {study}").format(study=study.title)) for study in self.studies
            ],
        }
        for name, offered in choices.items():
            self.filters[name].extra["choices"] = offered
            if not (offered or request.GET.get(name)):
                del self.filters[name]

    def search(self, raters: QuerySet[Rater], name: str, text: str) -> QuerySet[Rater]:
        return raters.filter(pool_list.matching(text, reveal=self.reveal))

    def narrow(self, raters: QuerySet[Rater], name: str, value: Any) -> QuerySet[Rater]:
        return pool_list.narrowed(raters, **{name: value})

    def by_activity(self, raters: QuerySet[Rater], name: str, choice: str) -> QuerySet[Rater]:
        state, days = choice.split("-")
        return self.narrow(raters, f"{state}_since", timezone.now() - timedelta(days=int(days)))

    def by_qualification(self, raters: QuerySet[Rater], name: str, study_id: str) -> QuerySet[Rater]:
        return self.narrow(raters, name, study_or_404(study_id))

    def in_study(self, raters: QuerySet[Rater], name: str, study_id: str) -> QuerySet[Rater]:
        return raters.filter(pk__in=Invitation.objects.filter(study_id=study_id).values("rater"))

    def only_reviewers(self, raters: QuerySet[Rater], name: str, is_ticked: bool) -> QuerySet[Rater]:
        return raters.filter(is_reviewer=True) if is_ticked else raters


class PoolTable(ListTable):
    """Its cells read `profile`, which the page puts on each rater that it shows."""

    label = _("Raters")
    select = SelectColumn("raters", accessor="pseudonym", name="shown_name")
    rater = cell("analytics/pool/cells/rater.html", _("Rater"), "main", order_by="sort_name")
    skills = cell("analytics/pool/cells/skills.html", _("Qualifications"), "wide-only skills")
    accuracy = cell("analytics/pool/cells/accuracy.html", _("Right on gold"), "number", order_by="sort_accuracy")
    pace = cell("analytics/pool/cells/pace.html", _("Pace"), "number wide-only", order_by="sort_pace")
    hours = cell("analytics/pool/cells/hours.html", _("Active time"), "number", order_by="sort_time")
    earned = cell("analytics/pool/cells/earned.html", _("Earned"), "number wide-only", order_by="sort_earned")
    activity = cell("analytics/pool/cells/activity.html", _("Last answer"), "number", order_by="sort_activity")

    class Meta(ListTable.Meta):
        order_by = "rater"


@member_page(Role.VIEWER)
def pool_page(request: MemberRequest) -> HttpResponse:
    filters, can_manage = PoolFilters(request), request.member.can_manage
    table = PoolTable(pool.with_sort_keys(filters.qs), exclude=() if can_manage else ("select",)).shown_for(request)
    raters = table.shown_records
    for rater, profile in zip(raters, pool.profiles(raters, reveal=can_manage), strict=True):
        rater.profile = profile
    recruiting = [study for study in filters.studies if can_manage and not study.is_closed]
    context = {"filters": filters, "table": table, "studies": recruiting, "populations": Rater.KINDS_OF_PEOPLE}
    return render(request, "analytics/pool/raters.html", context)


@member_page(Role.MANAGER)
@require_POST
def invite_from_pool(request: MemberRequest) -> HttpResponse:
    study, ticked = study_or_404(request.POST.get("study", "")), list(_ticked(request).order_by("sort_name"))
    chosen = [rater.pseudonym for rater in ticked if not rater.erasure_asked_at]
    if len(chosen) < len(ticked):
        messages.warning(request, _("Raters who have asked to be erased cannot be invited, and were left out."))
    with refusals_as_messages(request):
        if not chosen:
            raise Refusal(str(_("Tick the raters to invite.")))
        return invite_and_show(request, study, read_invitees(raters=chosen))
    return _back_to_the_pool(request)


@member_page(Role.MANAGER)
@require_POST
def edit_ticked(request: MemberRequest) -> HttpResponse:
    typed = request.POST.copy()
    for name in set(typed) - set(BulkChanges().fields):
        del typed[name]
    with refusals_as_messages(request):
        changes = BulkChanges.validated(typed)
        edited = bulk_edits.edit_raters(request.organization.pk, _ticked(request), **changes, actor=str(request.member))
        messages.success(request, describe_edit(edited))
    if rater := request.POST.get("rater_page"):
        return redirect("rater", request.organization.slug, people.rater_or_404(rater).pseudonym)
    return _back_to_the_pool(request)


@member_page(Role.MANAGER)
@require_POST
def export_ticked(request: MemberRequest) -> HttpResponseBase:
    with refusals_as_messages(request):
        if not (raters := list(_ticked(request).order_by("pseudonym"))):
            raise Refusal(str(_("Tick the raters whose scorecards you want.")))
        return scorecards_file(request.member, raters, **PeriodQuery.validated(request.POST))
    return _back_to_the_pool(request)


def _ticked(request: MemberRequest) -> QuerySet[Any]:
    return selected_rows(request, PoolFilters(request), "raters", "pseudonym")


def _back_to_the_pool(request: MemberRequest) -> HttpResponse:
    return redirect(reverse("pool", args=[request.organization.slug], query=request.GET))
