"""The page that lists the studies of a series: one for each version of a model."""

import uuid

import django_tables2
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from analytics.report.answer.chart import charts_of_ranking
from analytics.report.figures import figure
from analytics.report.markup import show_estimate, status_badge
from analytics.report.questions import with_questions
from analytics.results.types.base import Estimate
from analytics.results.types.gate import HistoryEntry
from analytics.stored.gate import history_of
from analytics.stored.series_board import series_board
from juryroom.core.messages import paragraph
from studies.models import Study
from studies.models.value_words import value_in_words
from studies.work.access import study_or_404
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page
from tenancy.pages.lists import ListTable, explained, styled


class HistoryTable(ListTable):
    label = _("Versions")
    title = django_tables2.Column(_("Study"), attrs=styled("main"))
    gate = explained(django_tables2.Column(_("Release gate"), attrs=styled("key")), "gate")
    lead = django_tables2.Column(_("Lead over its baseline"), order_by="lead__value", attrs=styled("number"))
    judgments = django_tables2.Column(_("Judgments"), attrs=styled("number wide-only"))
    state = django_tables2.Column(_("State"), attrs=styled("wide-only"))
    created_at = django_tables2.DateColumn(verbose_name=_("Created"), format=_("j M Y"), attrs=styled("plain"))

    class Meta(ListTable.Meta):
        order_by = "-created_at"
        row_attrs = {"data-version": lambda record: record.id}

    def __init__(self, study: Study, slug: str, versions: list[HistoryEntry]) -> None:
        super().__init__(versions)
        self.study, self.slug = study, slug
        self.questions = {criterion.key: criterion.question for criterion in study.protocol.criteria}

    def render_title(self, record: HistoryEntry) -> str:
        name, notes = record.title, []
        if record.candidate:
            name = _("{system} against {other}").format(system=record.candidate, other=record.baseline)
        if name in record.title:
            name = record.title
        if record.judgments and record.verdict:
            notes.append(with_questions(record.verdict, self.questions) if record.same_rubric else record.verdict)
        if not record.same_rubric:
            notes.append(str(_("Its questions or instructions differ from this study’s.")))
        return format_html(
            '<a href="{}" dir="auto">{}</a> {}<span class="detail" dir="auto">{}</span><span class="detail">{}</span>',
            reverse("results", args=[self.slug, record.id]),
            name,
            format_html('<span class="badge">{}</span>', _("This study")) if record.id == str(self.study.pk) else "",
            record.title if name != record.title else "",
            paragraph(notes),
        )

    def render_gate(self, record: HistoryEntry, value: str) -> str:
        return "–" if record.state == Study.State.DRAFT else status_badge(value)

    def render_lead(self, value: Estimate) -> str:
        protocol = self.study.protocol
        if value.value is None:
            return show_estimate(value)
        if protocol.by_key[protocol.primary].is_in_points:
            lead, unit = show_estimate(value, "+.2f"), _("points on the scale")
        else:
            ends = {"value": value.value, "low": value.low, "high": value.high}
            in_points = value.replace(**{name: 100 * share for name, share in ends.items() if share is not None})
            lead, unit = show_estimate(in_points, "+.0f"), _("percentage points")
        return format_html('{} <span class="detail">{}</span>', lead, unit)

    def render_judgments(self, value: int) -> str:
        return figure(value, ",.0f")

    def render_state(self, value: str) -> str:
        return format_html('<span class="badge {}">{}</span>', value, value_in_words(value))


@member_page(Role.VIEWER)
def history_page(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study = study_or_404(study_id)
    table = HistoryTable(study, request.organization.slug, history_of(study, str(request.member)))
    context = {"study": study, "tab": "history", "table": table.shown_for(request)}
    if board := series_board(study, str(request.member)):
        context |= {"board": board, "charts": charts_of_ranking(board.ranking)}
    return render(request, "analytics/history.html", context)
