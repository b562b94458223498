"""The results, as a page and through the API. Both serve the same document."""

import uuid
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from analytics.chart import strengths_chart
from analytics.evidence import IMPORTED, LIVE
from analytics.results import served_results
from studies.access import study_or_404
from studies.protocol import Criterion
from studies.questions import pairwise
from tenancy.api.base import MemberView
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page

ROWS_ON_PAGE = 50


class ResultsView(MemberView):
    @extend_schema(parameters=[OpenApiParameter("source", enum=[LIVE, IMPORTED])], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        """The latest results. `current` says whether they include every judgment so far."""
        return Response(served_results(study_or_404(study_id), request.query_params.get("source")))


@member_page(Role.VIEWER)
def results_page(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study, source = study_or_404(study_id), request.GET.get("source")
    results = served_results(study, source if source in (LIVE, IMPORTED) else None)
    sections = [
        _section(criterion, results["criteria"][criterion.key])
        for criterion in study.protocol.criteria
        if results["sources"] and criterion.key in results["criteria"]
    ]
    caveats = {caveat["code"] for caveat in results["caveats"]}
    context = {
        "study": study,
        "tab": "results",
        "results": results,
        "sections": sections,
        "raters": sorted(results["raters"], key=_most_notable_first)[:ROWS_ON_PAGE],
        "simulated": "simulated_raters" in caveats,
        "one_rater": "one_rater" in caveats,
    }
    return render(request, "analytics/results.html", context)


def _most_notable_first(rater: dict[str, Any]) -> tuple[bool, int]:
    return not (rater["drift"] and rater["drift"]["alarm"]), -rater["counts"]["judgments"]


def _section(criterion: Criterion, results: dict[str, Any]) -> dict[str, Any]:
    kappas = sorted(results["agreement"]["cohen_kappa"], key=lambda kappa: -kappa["n"])
    return {
        "criterion": criterion,
        "results": results,
        "charts": [strengths_chart(list(group)) for _, group in groupby(results["ranking"], itemgetter("group"))],
        "differences": results["differences"][:ROWS_ON_PAGE],
        "kappas": kappas[:ROWS_ON_PAGE],
        "answers": [(answer.label, results["counts"][answer.value]) for answer in pairwise.ANSWERS],
    }
