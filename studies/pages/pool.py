"""The pool's page. It is here since it shows each rater's work in studies."""

from typing import Any

import django_filters
import django_tables2
from django import forms
from django.contrib import messages
from django.db.models import Count, QuerySet, Sum
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from juryroom.core.database.ordering import NaturalOrder
from juryroom.core.errors import Refusal
from juryroom.core.messages import duration
from raters.models import Invitation, Rater
from raters.terms.language_names import language_name
from studies.enrollment import pool_list
from studies.enrollment.lists import read_invitees
from studies.models import Study
from studies.pages.raters import invite_and_show
from studies.work.access import study_or_404
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page, refusals_as_messages
from tenancy.pages.lists import ListFilters, ListTable, SearchFilter, SelectColumn, cell, selected_rows, styled


class PoolFilters(ListFilters):
    q = SearchFilter(label=_("Search raters"), method="search")
    population = django_filters.ChoiceFilter(
        label=_("Kind of rater"), empty_label=_("Any kind"), choices=Rater.Population.choices
    )
    invited_to = django_filters.ChoiceFilter(label=_("Study"), empty_label=_("Any study"), method="in_study")
    reviewers = django_filters.BooleanFilter(
        label=_("Reviewers only"), widget=forms.CheckboxInput, method="only_reviewers"
    )

    def __init__(self, request: MemberRequest) -> None:
        self.reveal = request.member.can_manage
        self.studies = list(Study.objects.order_by("-created_at").only("title", "state"))
        raters = Rater.objects.annotate(shown_name=pool_list.shown_name(reveal=self.reveal))
        super().__init__(request.GET, raters.alias(sort_name=NaturalOrder("shown_name")))
        self.filters["invited_to"].extra["choices"] = [(study.pk, study.title) for study in self.studies]

    def search(self, raters: QuerySet[Rater], name: str, text: str) -> QuerySet[Rater]:
        return raters.filter(pool_list.matching(text, reveal=self.reveal))

    def in_study(self, raters: QuerySet[Rater], name: str, study_id: str) -> QuerySet[Rater]:
        return raters.filter(pk__in=Invitation.objects.filter(study_id=study_id).values("rater"))

    def only_reviewers(self, raters: QuerySet[Rater], name: str, is_ticked: bool) -> QuerySet[Rater]:
        return raters.filter(is_reviewer=True) if is_ticked else raters


class PoolTable(ListTable):
    label = _("Raters")
    select = SelectColumn("raters", accessor="pseudonym", name="shown_name")
    rater = cell("studies/people/rater.html", _("Rater"), "main", order_by="sort_name")
    population = cell("studies/people/pool_kind.html", _("Kind"), "plain", order_by="population")
    skills = django_tables2.Column(
        _("Languages and credentials"), orderable=False, empty_values=(), attrs=styled("wide-only skills")
    )
    studies = django_tables2.Column(_("Studies"), attrs=styled("number wide-only"))
    worked = django_tables2.Column(_("Tasks"), attrs=styled("number"))
    active_ms = django_tables2.Column(_("Active time"), attrs=styled("number wide-only"))

    class Meta(ListTable.Meta):
        order_by = "rater"

    def render_skills(self, record: Rater) -> str:
        credentials = sorted(credential.name for credential in record.credentials.all())
        return ", ".join([*map(language_name, record.languages), *credentials]) or "–"

    def render_worked(self, value: int) -> str:
        return f"{value:,}"

    def render_active_ms(self, value: int) -> Any:
        return duration(round(value / 1000)) if value else "–"


@member_page(Role.VIEWER)
def pool_page(request: MemberRequest) -> HttpResponse:
    filters = PoolFilters(request)
    raters = filters.qs.prefetch_related("credentials").annotate(
        studies=Count("participants"),
        worked=Sum("participants__worked", default=0),
        active_ms=Sum("participants__active_ms", default=0),
    )
    recruiting = [study for study in filters.studies if request.member.can_manage and not study.is_closed]
    table = PoolTable(raters, exclude=() if recruiting else ("select",)).shown_for(request)
    context = {"filters": filters, "table": table, "studies": recruiting}
    return render(request, "studies/pool.html", context)


@member_page(Role.MANAGER)
@require_POST
def invite_from_pool(request: MemberRequest) -> HttpResponse:
    study = study_or_404(request.POST.get("study", ""))
    ticked = list(selected_rows(request, PoolFilters(request), "raters", "pseudonym").order_by("sort_name"))
    chosen = [rater.pseudonym for rater in ticked if not rater.erasure_asked_at]
    if len(chosen) < len(ticked):
        messages.warning(request, _("Raters who have asked to be erased cannot be invited, and were left out."))
    with refusals_as_messages(request):
        if not chosen:
            raise Refusal(str(_("Tick the raters to invite.")))
        return invite_and_show(request, study, read_invitees(raters=chosen))
    return redirect(reverse("pool", args=[request.organization.slug], query=request.GET))
