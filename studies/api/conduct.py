"""Calls for what surrounds the judging: pilots, amendments, the seal, review, and the further use of a study."""

import uuid
from itertools import islice

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response

from juryroom.core.files.downloads import file_download
from studies.api import conduct_serializers as shapes
from studies.api.serializers import StoredSerializer, StudySerializer
from studies.exchange import label_uses
from studies.exchange.exports import file_name
from studies.exchange.uploads import adopted_gold
from studies.lifecycle import amendments, cloning, pilots, unsealing
from studies.models import Adjudication, Amendment, Exclusion, LabelUse, Study
from studies.operations.editables import PROTOCOL
from studies.review import adjudication, disputes, exclusions
from studies.work import sealing
from studies.work.access import study_or_404
from studies.work.rubrics import revisions_of
from tenancy.api.base import MemberView, job_started
from tenancy.background import jobs
from tenancy.models import Role
from tenancy.operations.actions import ReasonInput

DISPUTES_AT_ONCE = 50


class Pilots(MemberView):
    serializer_class = StudySerializer
    ordering = ("pilot_round",)

    @extend_schema(responses=StudySerializer(many=True))
    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        return self.page_of(Study.objects.filter(pilot_of=study_or_404(study_id)))

    @extend_schema(request=shapes.PilotInput, responses={201: StudySerializer})
    def post(self, request: Request, study_id: uuid.UUID) -> Response:
        """Opens a pilot round of a draft. It is a study of its own: invite its raters under its id."""
        pilot = pilots.start_pilot(study_or_404(study_id), **self.body(shapes.PilotInput), actor=str(self.member))
        return Response(StudySerializer(pilot).data, status=201)


class Findings(MemberView):
    serializer_class = shapes.FindingsSerializer

    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        """Of a pilot: how its raters read each criterion, and where they were confused or split."""
        sealing.require_done_rating(study := study_or_404(study_id), str(self.member))
        return Response(self.get_serializer(pilots.findings_of(study)).data)


class Rubrics(MemberView):
    @extend_schema(responses=shapes.RevisionSerializer(many=True))
    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        """Each revision of the rubric, with its diff."""
        revisions = shapes.RevisionSerializer(revisions_of(study_or_404(study_id)), many=True)
        return Response({"next": None, "results": revisions.data})


class Amendments(MemberView):
    editable = PROTOCOL
    serializer_class = shapes.AmendmentSerializer
    parser_classes = [JSONParser]

    @extend_schema(responses=shapes.AmendmentSerializer(many=True))
    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        return self.page_of(Amendment.objects.filter(study=study_or_404(study_id)))

    @extend_schema(request=shapes.AmendmentInput, responses={201: shapes.AmendmentSerializer})
    def post(self, request: Request, study_id: uuid.UUID) -> Response:
        """`protocol` is merged into the frozen one, as in editing a draft."""
        study, body = study_or_404(study_id), self.body(shapes.AmendmentInput)
        amendment = amendments.amend(study, body.pop("protocol"), **body, actor=str(self.member))
        return Response(self.get_serializer(amendment).data, status=201)


class Unseal(MemberView):
    @extend_schema(request=ReasonInput, responses=StudySerializer)
    def post(self, request: Request, study_id: uuid.UUID) -> Response:
        """Shows a sealed study's results before it closes. The report will say so."""
        study = unsealing.unseal(study_or_404(study_id), **self.body(ReasonInput), actor=str(self.member))
        return Response(StudySerializer(study).data)


class StopRating(MemberView):
    role_to_write = Role.VIEWER

    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, study_id: uuid.UUID) -> Response:
        """Ends the member's own rating in this study, after which they may see its results."""
        unsealing.stop_rating(study_or_404(study_id), str(self.member))
        return Response(status=204)


class Clone(MemberView):
    @extend_schema(request=shapes.CloneInput, responses={201: StudySerializer, 202: shapes.CloningSerializer})
    def post(self, request: Request, study_id: uuid.UUID) -> Response:
        """A new draft with the same protocol, cases and gold. Past 10,000 outputs, a job copies them."""
        copy = cloning.clone_study(study_or_404(study_id), **self.body(shapes.CloneInput), actor=str(self.member))
        if job := jobs.unfinished_jobs(copy.pk).first():
            return Response({**job_started(job).data, "id": copy.pk}, status=202)
        return Response(StudySerializer(copy).data, status=201)


class Disputes(MemberView):
    @extend_schema(responses=shapes.QueueSerializer)
    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        """The first 50 units that wait to be adjudicated, with no system and no rater named."""
        study = study_or_404(study_id)
        queue = adjudication.queue_of(study, str(self.member))
        units = [disputes.blind_view(study, *entry) for entry in islice(queue, DISPUTES_AT_ONCE)]
        return Response(shapes.QueueSerializer({"results": units, "waiting": len(units) + sum(1 for _ in queue)}).data)


class Adjudications(MemberView):
    serializer_class = shapes.AdjudicationSerializer
    parser_classes = [JSONParser]

    @extend_schema(responses=shapes.AdjudicationSerializer(many=True))
    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        sealing.require_unsealed(study := study_or_404(study_id), str(self.member))
        return self.page_of(Adjudication.objects.filter(study=study))

    @extend_schema(request=shapes.AdjudicationInput, responses={201: shapes.AdjudicatedSerializer})
    def post(self, request: Request, study_id: uuid.UUID) -> Response:
        """The answer names no system, so that the adjudicator stays blind."""
        study, body = study_or_404(study_id), self.body(shapes.AdjudicationInput)
        row = adjudication.adjudicate(study, body.pop("unit"), **body, actor=str(self.member))
        return Response(shapes.AdjudicatedSerializer(row).data, status=201)


class Exclusions(MemberView):
    serializer_class = shapes.ExclusionSerializer

    @extend_schema(responses=shapes.ExclusionSerializer(many=True))
    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        return self.page_of(Exclusion.objects.filter(study=study_or_404(study_id)).select_related("sanction"))

    @extend_schema(request=shapes.ExclusionInput, responses={201: shapes.ExcludedSerializer})
    def post(self, request: Request, study_id: uuid.UUID) -> Response:
        """Excludes some judgments, or all of a rater's. Their pay stays."""
        new = exclusions.exclude(study_or_404(study_id), **self.body(shapes.ExclusionInput), actor=str(self.member))
        return Response({"excluded": len(new), "replaced": sum(one.replaced for one in new)}, status=201)


class AdoptGold(MemberView):
    @extend_schema(request=shapes.SourceInput, responses={201: StoredSerializer})
    def post(self, request: Request, study_id: uuid.UUID) -> Response:
        """Adds another study's adjudicated and unanimous units to this draft's gold."""
        study = study_or_404(study_id)
        source = study_or_404(self.body(shapes.SourceInput)["study"])
        return Response(adopted_gold.adopt_gold(study, source, actor=str(self.member)), status=201)


class Uses(MemberView):
    serializer_class = shapes.UseSerializer

    @extend_schema(responses=shapes.UseSerializer(many=True))
    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        return self.page_of(LabelUse.objects.filter(study=study_or_404(study_id)))

    @extend_schema(request=shapes.UseInput, responses={(200, "application/jsonl"): OpenApiTypes.BINARY})
    def post(self, request: Request, study_id: uuid.UUID) -> HttpResponseBase:
        """Records a use of the labels, and answers with them as preference pairs."""
        study, body = study_or_404(study_id), self.body(shapes.UseInput)
        file = label_uses.use_labels(
            study, body["purpose"], body["artifact"], body["criterion"], actor=str(self.member)
        )
        return file_download(file_name(study, "preferences.jsonl"), file, "application/jsonl")
