"""A study's connection to Prolific, and the submissions that came through it."""

import uuid

import django_tables2
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from raters.models import ProlificSubmission
from raters.terms.money import format_money
from studies.enrollment import prolific
from studies.enrollment.prolific_view import Submission, connection_view
from studies.work.access import study_or_404
from tenancy.background import jobs
from tenancy.models import Job, Role
from tenancy.pages.access import MemberRequest, member_page
from tenancy.pages.lists import ListFilters, ListTable, SearchFilter, cell, styled


class SubmissionFilters(ListFilters):
    """The rows are computed, so it filters a list and no query."""

    q = SearchFilter(label=_("Search by Prolific id"))

    def matching(self, submissions: list[Submission]) -> list[Submission]:
        text = self.data.get("q", "").strip().casefold()
        return [row for row in submissions if text in f"{row.prolific_id} {row.rater}".casefold()]


class SubmissionTable(ListTable):
    label = _("Submissions")
    rater = cell("studies/people/submission_rater.html", _("Rater"), "main", order_by="rater")
    status = cell("studies/people/submission_status.html", _("On Prolific"), order_by="status")
    stage = cell("studies/people/submission_stage.html", _("In this study"), order_by="stage")
    answers = django_tables2.Column(_("Answers"), attrs=styled("number"))
    earned = django_tables2.Column(_("Earned"), attrs=styled("number"))
    bonus_due = django_tables2.Column(_("Bonus due"), attrs=styled("number"))
    currency: str

    def render_earned(self, record: Submission) -> str:
        return format_money(record.earned, self.currency)

    def render_bonus_due(self, record: Submission) -> str:
        return format_money(record.bonus_due, self.currency)


@member_page(Role.MANAGER)
def prolific_page(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    connection = connection_view(study := study_or_404(study_id))
    codes = connection.codes if connection else {}
    context = {
        "study": study,
        "tab": "prolific",
        "connection": connection,
        "endings": [(name, who, codes.get(name, "")) for name, who in prolific.ENDINGS.items()],
    }
    if connection:
        filters = SubmissionFilters(request.GET, ProlificSubmission.objects.none())
        table = SubmissionTable(filters.matching(connection.submissions))
        table.currency = connection.currency
        context |= {
            "filters": filters,
            "table": table.shown_for(request),
            "running": jobs.unfinished_jobs(connection.id).first(),
            "last_job": Job.objects.filter(subject=connection.id).order_by("created_at").last(),
        }
    return render(request, "studies/prolific.html", context)
