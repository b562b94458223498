"""Reading judges, their labels and their disagreements."""

from dataclasses import replace
from decimal import Decimal
from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from analytics.api.results import SOURCE
from analytics.browsing import disagreements
from analytics.judges import guide, workload
from analytics.operations.judges import JUDGE_ROUTE, JudgeRecord, record_of
from juryroom.core.errors import Problem, Refusal
from studies.judges import records, roster
from studies.models import Study
from studies.operations.base import study_actions
from studies.work import sealing
from tenancy.models import Member
from tenancy.operations.actions import Actions
from tenancy.operations.answers import Page
from tenancy.operations.inputs import Query

organization_actions, actions = Actions(), study_actions()


class GuideQuery(Query):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {name: serializers.BooleanField(help_text=asked) for name, (asked, _) in guide.QUESTIONS.items()}

    @classmethod
    def validated(cls, data: Any) -> dict[str, Any]:
        """In a QueryDict, DRF would take a missing answer for a box that was not ticked."""
        return super().validated(data.dict())


@organization_actions.get("guide/", "guide", GuideQuery)
def advise(member: Member, **answers: bool) -> guide.Advice:
    """Recommends rules, a judge or people."""
    return guide.advice_for(**answers)


@actions.get("judges/", "judges")
def list_judges(member: Member, study: Study) -> list[JudgeRecord]:
    return [record_of(judge) for judge in roster.judges_of(study)]


@actions.get(JUDGE_ROUTE, "judge", operation_id="judge_retrieve")
def read_judge(member: Member, study: Study, name: str) -> JudgeRecord:
    return record_of(roster.judge_or_404(study, name))


@actions.get(f"{JUDGE_ROUTE}cost/", "judge-cost")
@extend_schema(parameters=[OpenApiParameter("scope", enum=workload.SCOPES)])
def estimate_cost(member: Member, study: Study, name: str, request: Request) -> workload.Estimate:
    """What a run would still have to ask, and its likely cost in dollars."""
    judge, scope = roster.judge_or_404(study, name), request.query_params.get("scope", "sample")
    if scope not in workload.SCOPES:
        raise Refusal(Problem("Give sample or all.", field="scope"))
    estimate = workload.estimate_of(judge, scope, workload.layout_for_judges(study))
    return replace(estimate, likely_cost=estimate.likely_cost.quantize(Decimal("0.000001")))


@actions.get(f"{JUDGE_ROUTE}labels/", "judge-labels")
def list_labels(member: Member, study: Study, name: str) -> Page[records.LabelRecord]:
    """Of every version of the judge, failures included."""
    judge = roster.judge_or_404(study, name)
    sealing.require_unsealed(study, str(member))
    labels = records.labels_of(study).filter(judge__name=judge.name)
    return Page(labels, prepare=lambda page: map(records.label_record, page))


@actions.get("disagreements/", "disagreements")
@extend_schema(parameters=[SOURCE])
def list_disagreements(member: Member, study: Study, request: Request) -> list[disagreements.Disagreement]:
    """On the tuning cases, as of the latest results."""
    return disagreements.disagreements_in(study, str(member), request.query_params.get("source"))
