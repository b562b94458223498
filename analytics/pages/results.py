"""The results as a page, through the API, and as a report. All three serve the same document."""

import uuid

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import RootModel
from rest_framework.request import Request
from rest_framework.response import Response

from analytics.pages.study_report import facts_of, report_download
from analytics.report.parts import results_context
from analytics.report.shared_links import links_to
from analytics.results.study.answers import IMPORTED, LIVE
from analytics.results.types.served import ServedResults
from analytics.stored.results import served_results
from studies.work.access import study_or_404
from tenancy.api.base import MemberView
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page, refusals_as_messages

SOURCE = OpenApiParameter("source", enum=[LIVE, IMPORTED])


class ResultsAnswer(RootModel[ServedResults]):
    """The results of live judgments or of imported ratings, their sealed view, or none yet."""


class ResultsView(MemberView):
    @extend_schema(parameters=[SOURCE], responses=ResultsAnswer)
    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        """The latest results. `current` says whether they include every judgment so far."""
        return Response(
            served_results(study_or_404(study_id), str(self.member), request.query_params.get("source")).as_json()
        )


class ReportView(MemberView):
    @extend_schema(parameters=[SOURCE], responses={(200, "text/html"): OpenApiTypes.STR})
    def get(self, request: Request, study_id: uuid.UUID) -> HttpResponse:
        """The latest results as one self-contained HTML file."""
        return report_download(study_or_404(study_id), str(self.member), request.query_params.get("source"))


@member_page(Role.VIEWER)
def results_page(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study, source = study_or_404(study_id), request.GET.get("source")
    results = served_results(study, str(request.member), source if source in (LIVE, IMPORTED) else None)
    context = {"study": study, "tab": "results", "results": results, "facts": facts_of(results)}
    if not results.seal:
        where = [request.organization.slug, study.pk]
        context |= {"browse": reverse("cases", args=where), "read": reverse("case", args=where)}
    if request.member.can_manage:
        context["shared_links"] = links_to(study)
    return render(request, "analytics/results.html", context | results_context(results))


@member_page(Role.VIEWER)
def report(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study = study_or_404(study_id)
    with refusals_as_messages(request):
        return report_download(study, str(request.member), request.GET.get("source"))
    return redirect("results", request.organization.slug, study.pk)
