import uuid

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from raters.invitations import invitation_url
from raters.models import LedgerEntry
from studies import drafts, exports, lifecycle
from studies.access import study_or_404
from studies.api import serializers as shapes
from studies.inviting import invite
from studies.models import Rating, Study
from studies.progress import invitations_to, progress_of, standings
from studies.protocol import Protocol, validate_protocol
from studies.readiness import check_readiness
from studies.showing import random_preview
from studies.uploads import intake
from tenancy.api.base import JobStartedSerializer, MemberView, job_started
from tenancy.models import Job


class StudyView(MemberView):
    serializer_class = shapes.StudySerializer


class Studies(StudyView):
    parser_classes = [JSONParser]
    ordering = ("created_at",)

    @extend_schema(operation_id="studies_list", responses=shapes.StudySerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page_of(Study.objects.all())

    @extend_schema(request=Protocol, responses={201: shapes.StudySerializer})
    def post(self, request: Request) -> Response:
        """Creates a draft. The body is the protocol."""
        study = drafts.create_study(
            self.member.organization_id, validate_protocol(request.data), actor=str(self.member)
        )
        return Response(shapes.StudySerializer(study).data, status=201)


class OneStudy(StudyView):
    parser_classes = [JSONParser]

    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        return Response(shapes.StudySerializer(study_or_404(study_id)).data)

    @extend_schema(request=OpenApiTypes.OBJECT)
    def patch(self, request: Request, study_id: uuid.UUID) -> Response:
        """Edits a draft's protocol. Sections merge, `criteria` is replaced, and null restores a default."""
        study = drafts.edit_protocol(study_or_404(study_id), request.data, actor=str(self.member))
        return Response(shapes.StudySerializer(study).data)

    def delete(self, request: Request, study_id: uuid.UUID) -> Response:
        """Deletes a draft."""
        drafts.delete_draft(study_or_404(study_id), actor=str(self.member))
        return Response(status=204)


class Upload(StudyView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=shapes.UploadInput, responses={201: shapes.StoredSerializer, 202: JobStartedSerializer})
    def post(self, request: Request, study_id: uuid.UUID, kind: str) -> Response:
        """Stores all of a CSV, xlsx, JSON or Parquet file, or none of it. A file over 1 MB becomes a job."""
        outcome = intake.accept_upload(
            study_or_404(study_id), kind, **self.body(shapes.UploadInput), actor=str(self.member)
        )
        return job_started(outcome) if isinstance(outcome, Job) else Response(outcome, status=201)

    def delete(self, request: Request, study_id: uuid.UUID, kind: str) -> Response:
        """Removes all that was uploaded here. Outputs and gold can be removed only from a draft."""
        intake.clear_upload(study_or_404(study_id), kind, actor=str(self.member))
        return Response(status=204)


class Ratings(Upload):
    serializer_class = shapes.RatingSerializer  # type: ignore[assignment]

    @extend_schema(responses=shapes.RatingSerializer(many=True))
    def get(self, request: Request, study_id: uuid.UUID, kind: str) -> Response:
        """Votes that were collected elsewhere."""
        return self.page_of(Rating.objects.filter(study=study_or_404(study_id)))


class Checklist(MemberView):
    serializer_class = shapes.ChecklistSerializer

    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        """What opening would do, and what stands in its way."""
        return Response(self.get_serializer(check_readiness(study_or_404(study_id))).data)


class Preview(MemberView):
    serializer_class = shapes.PreviewSerializer

    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        """A random pair, as a rater would get it. It counts toward nothing."""
        return Response(self.get_serializer(random_preview(study_or_404(study_id))).data)


class Open(StudyView):
    @extend_schema(request=shapes.OpenInput, responses={200: shapes.StudySerializer, 202: JobStartedSerializer})
    def post(self, request: Request, study_id: uuid.UUID) -> Response:
        """Freezes the protocol, cases and gold. A study of over 20,000 judgments is opened by a job."""
        outcome = lifecycle.request_opening(
            study_or_404(study_id), **self.body(shapes.OpenInput), actor=str(self.member)
        )
        return job_started(outcome) if isinstance(outcome, Job) else Response(shapes.StudySerializer(outcome).data)


class Close(StudyView):
    @extend_schema(request=None)
    def post(self, request: Request, study_id: uuid.UUID) -> Response:
        study = lifecycle.close_study(study_or_404(study_id), actor=str(self.member))
        return Response(shapes.StudySerializer(study).data)


class Invitations(MemberView):
    @extend_schema(request=shapes.InvitationsInput, responses={201: shapes.InvitationsSerializer})
    def post(self, request: Request, study_id: uuid.UUID) -> Response:
        """Makes one link for each new rater."""
        study, body = study_or_404(study_id), self.body(shapes.InvitationsInput)
        made = invite(study, body["names"], body["population"], actor=str(self.member))
        return Response({"urls": map(invitation_url, made), "raters": [str(link.rater) for link in made]}, status=201)


class Raters(MemberView):
    serializer_class = shapes.RaterSerializer

    @extend_schema(responses=shapes.RaterSerializer(many=True))
    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        """Each invited rater's stage, time and pay. A viewer gets no names and no links."""
        study = study_or_404(study_id)
        return self.page_of(invitations_to(study), lambda page: standings(study, page, reveal=self.member.can_manage))


class StudyProgress(MemberView):
    serializer_class = shapes.ProgressSerializer

    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        return Response(self.get_serializer(progress_of(study_or_404(study_id))).data)


class Judgments(MemberView):
    serializer_class = shapes.JudgmentSerializer

    @extend_schema(responses=shapes.JudgmentSerializer(many=True))
    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        """Every answer given in this study, gold included."""
        return self.page_of(
            exports.judgments_of(study_or_404(study_id)), lambda page: list(map(exports.record_of, page))
        )


class Download(MemberView):
    @extend_schema(
        parameters=[OpenApiParameter("name", location="path", enum=list(exports.DOWNLOADS))],
        responses={(200, "text/csv"): OpenApiTypes.BINARY, (200, "application/jsonl"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, study_id: uuid.UUID, name: str) -> HttpResponseBase:
        return exports.download(study_or_404(study_id), name)


class Ledger(MemberView):
    serializer_class = shapes.LedgerEntrySerializer

    @extend_schema(parameters=[shapes.LedgerFilter], responses=shapes.LedgerEntrySerializer(many=True))
    def get(self, request: Request) -> Response:
        """What raters have earned, in one study or in all."""
        wanted = shapes.LedgerFilter(data=request.query_params)
        wanted.is_valid(raise_exception=True)
        entries = LedgerEntry.objects.select_related("rater")
        if study_id := wanted.validated_data.get("study"):
            entries = entries.filter(study_id=study_or_404(study_id).pk)
        return self.page_of(entries)
