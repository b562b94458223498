"""The pages of a study's plan and of its history."""

import uuid
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from analytics.operations.planning import PlanQuery
from analytics.planning.study_plan import Asked, plan_of_study
from analytics.report import charts
from analytics.stored.gate import history_of
from juryroom.core.errors import Refusal
from studies.models import Study
from studies.work.access import study_or_404
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page

MOST_OFFERED = 50


@member_page(Role.VIEWER)
def plan_page(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study = study_or_404(study_id)
    criterion = study.protocol.by_key.get(
        request.GET.get("criterion", ""), study.protocol.by_key[study.protocol.primary]
    )
    others = Study.objects.exclude(pk=study.pk).order_by("-created_at").only("title")[:MOST_OFFERED]
    context: dict[str, Any] = {"study": study, "tab": "plan", "criterion": criterion, "others": others}
    try:
        asked = Asked(**PlanQuery.validated(PlanQuery.from_form(request.GET)))
        plan = plan_of_study(study, str(request.member), asked)
        context |= {"plan": plan, "chart": charts.power_chart(plan)}
        context["assumed"] = {assumption.name: assumption.value for assumption in plan.needed.assumptions}
    except Refusal as refusal:
        context["problems"] = refusal.problems
    return render(request, "analytics/plan.html", context)


@member_page(Role.VIEWER)
def history_page(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study = study_or_404(study_id)
    versions = history_of(study, str(request.member))
    style = "+.2f" if study.protocol.by_key[study.protocol.primary].is_in_points else "+.1%"
    context = {"study": study, "tab": "history", "versions": versions[::-1], "style": style}
    return render(request, "analytics/history.html", context)
