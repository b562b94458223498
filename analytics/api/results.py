"""Reading a study's results, its report, its gate and its history."""

from typing import Annotated

from django.http import HttpRequest, HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request

from analytics.pages.study_report import report_download
from analytics.results.study.answers import IMPORTED, LIVE
from analytics.results.types.gate import GateAnswer, StudyHistory
from analytics.results.types.served import ServedResults
from analytics.stored.gate import gate_for, history_of
from analytics.stored.results import served_results
from studies.models import Study
from studies.operations.base import study_actions
from tenancy.models import Member
from tenancy.operations.actions import Button

SOURCE = OpenApiParameter("source", enum=[LIVE, IMPORTED])
actions = study_actions()


@actions.get("results/", "results")
@extend_schema(parameters=[SOURCE])
def read_results(member: Member, study: Study, request: Request) -> ServedResults:
    """The latest results. `current` says whether they include every judgment so far."""
    return served_results(study, str(member), request.query_params.get("source"))


@actions.get("report/", "report", button=Button("report", "results"))
@extend_schema(parameters=[SOURCE])
def download_report(member: Member, study: Study, request: HttpRequest) -> Annotated[HttpResponseBase, "text/html"]:
    """The latest results as one self-contained HTML file."""
    return report_download(study, str(member), request.GET.get("source"))


@actions.get("gate/", "gate")
def read_gate(member: Member, study: Study) -> GateAnswer:
    """`pass`, `fail` or `undecided`. It is undecided until the study ends or stops at a declared look."""
    return gate_for(study, str(member))


@actions.get("history/", "history")
def list_history(member: Member, study: Study) -> StudyHistory:
    """The studies of its series, the oldest first."""
    return StudyHistory(next=None, results=history_of(study, str(member)))
