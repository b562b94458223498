"""The page that says how large a study must be."""

import uuid
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from analytics.pages.plan_form import PlanForm
from analytics.planning.study_plan import plan_of_study
from analytics.planning.types import StudyPlan
from analytics.report import charts
from juryroom.core.counts import counted
from juryroom.core.errors import Conflict, Refusal
from juryroom.core.messages import Text, listed
from studies.work.access import study_or_404
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page


@member_page(Role.VIEWER)
def plan_page(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study = study_or_404(study_id)
    by_key = study.protocol.by_key
    criterion = by_key.get(request.GET.get("criterion", ""), by_key[study.protocol.primary])
    form = PlanForm(study, criterion, request.GET)
    context: dict[str, Any] = {"study": study, "tab": "plan", "criterion": criterion, "form": form}
    if form.is_valid():
        try:
            plan = plan_of_study(study, str(request.member), form.asked())
        except Refusal as refusal:
            for problem in refusal.problems:
                if problem.field == "criterion" or (isinstance(refusal, Conflict) and not problem.field):
                    context["nothing_to_plan"] = problem.message
                else:
                    form.add_error(problem.field if problem.field in form.fields else None, str(problem.message))
        else:
            form.show_defaults(plan)
            context |= {"plan": plan, "chart": charts.power_chart(plan), "to_add": _what_to_add(plan)}
            context["guardrails"] = [(by_key[guardrail.criterion].question, guardrail) for guardrail in plan.guardrails]
    return render(request, "analytics/plan.html", context)


def _what_to_add(plan: StudyPlan) -> Text:
    """Lists the cases and raters that the design lacks."""
    lacking = {"case": plan.needed.cases - plan.design.cases, "rater": plan.needed.raters - plan.design.raters}
    parts = [counted(number, noun) for noun, number in lacking.items() if number > 0]
    return listed(parts) if parts else ""
