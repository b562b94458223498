"""Judges, their labels and their disagreements, by the API."""

import uuid
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response

from analytics.judges import disagreements, guide, runs, workload
from analytics.pages.results import SOURCE
from juryroom.core.errors import Problem, Refusal
from studies.api.serializers import Record
from studies.judges import records, roster
from studies.models import Judge
from studies.operations.editables import JUDGE
from studies.work import sealing
from studies.work.access import study_or_404
from tenancy import links
from tenancy.api.base import MemberView


@dataclass(frozen=True)
class JudgeRecord:
    name: str
    version: int
    settings: dict[str, Any]
    has_key: bool
    fingerprint: str
    variant_of: str | None
    created_at: datetime
    last_run: str | None


class JudgeSerializer(Record):
    class Meta:
        dataclass = JudgeRecord


class LabelSerializer(Record):
    class Meta:
        dataclass = records.LabelRecord


class DisagreementSerializer(Record):
    class Meta:
        dataclass = disagreements.Disagreement


class AdviceSerializer(Record):
    class Meta:
        dataclass = guide.Advice


class CostSerializer(Record):
    likely_cost = serializers.DecimalField(None, 6)

    class Meta:
        dataclass = workload.Estimate


def _described(judge: Judge) -> Any:
    run = runs.last_run(judge)
    standing = bool(judge.encrypted_key), judge.fingerprint, judge.variant_of or None, judge.created_at
    record = JudgeRecord(
        judge.name, judge.version, judge.document, *standing, links.absolute_url("api-job", run.pk) if run else None
    )
    return JudgeSerializer(record).data


class Judges(MemberView):
    parser_classes = [JSONParser]

    @extend_schema(responses=JudgeSerializer(many=True))
    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        return Response({"next": None, "results": list(map(_described, roster.judges_of(study_or_404(study_id))))})

    @extend_schema(request=OpenApiTypes.OBJECT, responses={201: JudgeSerializer})
    def post(self, request: Request, study_id: uuid.UUID) -> Response:
        """The body is the settings of a model judge, with any `api_key`, or of a metric."""
        return Response(_described(roster.add_judge(study_or_404(study_id), request.data, actor=str(self.member))), 201)


class OneJudge(MemberView):
    editable = JUDGE
    parser_classes = [JSONParser]

    @extend_schema(operation_id="judge_retrieve", responses=JudgeSerializer)
    def get(self, request: Request, study_id: uuid.UUID, judge: str) -> Response:
        return Response(_described(roster.judge_or_404(study_or_404(study_id), judge)))

    @extend_schema(request=OpenApiTypes.OBJECT, responses=JudgeSerializer)
    def patch(self, request: Request, study_id: uuid.UUID, judge: str) -> Response:
        """A change to what it is asked makes a new version, which has no labels and no verdict."""
        own = roster.judge_or_404(study_or_404(study_id), judge)
        return Response(_described(roster.change_judge(own, request.data, actor=str(self.member))))


class Cost(MemberView):
    @extend_schema(parameters=[OpenApiParameter("scope", enum=workload.SCOPES)], responses=CostSerializer)
    def get(self, request: Request, study_id: uuid.UUID, judge: str) -> Response:
        """What a run would still have to ask, and its likely cost in dollars."""
        own = roster.judge_or_404(study_or_404(study_id), judge)
        if (scope := request.query_params.get("scope", "sample")) not in workload.SCOPES:
            raise Refusal(Problem("Give sample or all.", field="scope"))
        return Response(CostSerializer(workload.estimate_of(own, scope, workload.layout_for_judges(own.study))).data)


class Labels(MemberView):
    serializer_class = LabelSerializer

    @extend_schema(responses=LabelSerializer(many=True))
    def get(self, request: Request, study_id: uuid.UUID, judge: str) -> Response:
        """Of every version of the judge, failures included."""
        own = roster.judge_or_404(study := study_or_404(study_id), judge)
        sealing.require_unsealed(study, str(self.member))
        labels = records.labels_of(study).filter(judge__name=own.name)
        return self.page_of(labels, lambda page: list(map(records.label_record, page)))


class Disagreements(MemberView):
    @extend_schema(parameters=[SOURCE], responses=DisagreementSerializer(many=True))
    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        """On the tuning cases, as of the latest results."""
        found = disagreements.disagreements_in(
            study_or_404(study_id), str(self.member), request.query_params.get("source")
        )
        return Response({"next": None, "results": DisagreementSerializer(found, many=True).data})


class GuideInput(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {name: serializers.BooleanField(help_text=asked) for name, (asked, _) in guide.QUESTIONS.items()}


class Guide(MemberView):
    @extend_schema(parameters=[GuideInput], responses=AdviceSerializer)
    def get(self, request: Request) -> Response:
        """Recommends rules, a judge or people."""
        (answers := GuideInput(data=request.query_params.dict())).is_valid(raise_exception=True)
        return Response(AdviceSerializer(guide.advice_for(**answers.validated_data)).data)
