"""A study's plan, its gate and its history: in the console, and by the API."""

import uuid
from typing import Any

from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from analytics.planning.study_plan import Asked, plan_of_study
from analytics.report import charts
from analytics.results.types.gate import GateAnswer, StudyHistory
from analytics.stats.loads import MOST_SKEW
from analytics.stored.gate import gate_for, history_of
from juryroom.core.errors import Refusal
from juryroom.core.wording import say
from studies.models import Study
from studies.work.access import study_or_404
from tenancy.api.base import MemberView, problems_in
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page
from tenancy.pages.number_fields import with_numbers_read

MOST_OFFERED = 50
MOST_CLUSTER_SIZE = 100_000


class PlanInput(serializers.Serializer):
    criterion = serializers.CharField(required=False, help_text="By default the primary one.")
    win_rate = serializers.FloatField(required=False, min_value=0.5, max_value=1, help_text="A tie counts half.")
    difference = serializers.FloatField(required=False, min_value=0, max_value=2000, help_text="In a margin's terms.")
    power = serializers.FloatField(required=False, min_value=0.5, max_value=0.99)
    raters = serializers.IntegerField(required=False, min_value=1, max_value=20_000)
    seconds = serializers.FloatField(required=False, min_value=1, max_value=86_400, help_text="For one task.")
    load_skew = serializers.FloatField(
        required=False, min_value=0, max_value=MOST_SKEW, help_text="0 for even loads, 1 if the k-th busiest does 1/k."
    )
    cluster_size = serializers.FloatField(
        required=False, min_value=1, max_value=MOST_CLUSTER_SIZE, help_text="By default that of the study's cases."
    )
    cluster_share = serializers.FloatField(
        required=False, min_value=0, max_value=0.95, help_text="Of the variance: a whole cluster favouring one system."
    )
    like = serializers.UUIDField(required=False, help_text="A study to take the likeness of answers from.")


def _asked(query: QueryDict) -> Asked:
    given = PlanInput(
        data={name: text for name, text in query.dict().items() if isinstance(text, str) and text.strip()}
    )
    if not given.is_valid():
        raise Refusal(*problems_in(given.errors))
    if any(value != value for value in given.validated_data.values()):
        raise Refusal(say("Give plain numbers."))
    return Asked(**given.validated_data)


class PlanView(MemberView):
    @extend_schema(parameters=[PlanInput], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        """The power of the study's design, the size that it would take, and what is still needed."""
        return Response(plan_of_study(study_or_404(study_id), str(self.member), _asked(request.query_params)))


class GateView(MemberView):
    @extend_schema(responses=GateAnswer)
    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        """`pass`, `fail` or `undecided`. It is undecided until the study ends or stops at a declared look."""
        return Response(gate_for(study_or_404(study_id), str(self.member)).as_json())


class HistoryView(MemberView):
    @extend_schema(responses=StudyHistory)
    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        """The studies of its series, the oldest first."""
        history = history_of(study_or_404(study_id), str(self.member))
        return Response(StudyHistory(next=None, results=history).as_json())


@member_page(Role.VIEWER)
def plan_page(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study = study_or_404(study_id)
    criterion = study.protocol.by_key.get(
        request.GET.get("criterion", ""), study.protocol.by_key[study.protocol.primary]
    )
    others = Study.objects.exclude(pk=study.pk).order_by("-created_at").only("title")[:MOST_OFFERED]
    context: dict[str, Any] = {"study": study, "tab": "plan", "criterion": criterion, "others": others}
    try:
        found = plan_of_study(study, str(request.member), _asked(with_numbers_read(request.GET, PlanInput)))
        context |= {"plan": found, "chart": charts.power_curves(found["curves"], found["design"], found["target"])}
        context["assumed"] = {entry["name"]: entry["value"] for entry in found["needed"]["assumptions"]}
    except Refusal as refusal:
        context["problems"] = refusal.problems
    return render(request, "analytics/plan.html", context)


@member_page(Role.VIEWER)
def history_page(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study = study_or_404(study_id)
    versions = [entry.as_legacy() for entry in history_of(study, str(request.member))]
    style = "+.2f" if study.protocol.by_key[study.protocol.primary].is_in_points else "+.1%"
    context = {"study": study, "tab": "history", "versions": versions[::-1], "style": style}
    return render(request, "analytics/history.html", context)
