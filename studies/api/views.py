import uuid
from typing import IO, Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.parsers import BaseParser, JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from juryroom.core.errors import Refusal
from juryroom.core.typed_text import stated
from raters.models import LedgerEntry
from raters.pool.invitations import invitation_url
from studies.api import serializers as shapes
from studies.api.people import StudyFilter, study_in
from studies.enrollment.inviting import invitations_to, invite
from studies.enrollment.lists import people_in
from studies.enrollment.progress import progress_of
from studies.enrollment.roster import standings
from studies.exchange import exports, judgment_records
from studies.exchange.uploads import intake
from studies.lifecycle import drafts, states
from studies.lifecycle.readiness.check import check_readiness
from studies.models import Rating, Study
from studies.operations.editables import PROTOCOL
from studies.protocol.checks import validate_protocol
from studies.protocol.schema import Protocol
from studies.protocol.yaml_text import MAX_TEXT_LENGTH, from_yaml
from studies.work import sealing
from studies.work.access import study_or_404
from studies.work.showing import random_preview
from tenancy.api.base import JobStartedSerializer, MemberView, job_started
from tenancy.models import Job

SERIES = OpenApiParameter("series", description="The name of the history that it joins.")
KEY = OpenApiParameter("Idempotency-Key", location="header", description="Sent again, it gives the same study.")


class YamlParser(BaseParser):
    media_type = "application/yaml"

    def parse(self, stream: IO[bytes], media_type: str | None = None, parser_context: Any = None) -> Any:
        return from_yaml(stream.read(MAX_TEXT_LENGTH + 1))


class StudyView(MemberView):
    serializer_class = shapes.StudySerializer


class Studies(StudyView):
    parser_classes = [JSONParser, YamlParser]
    ordering = ("created_at",)
    uses_receipts = False  # The key is stored with the study, so it finds that for good, and with any token.

    @extend_schema(operation_id="studies_list", responses=shapes.StudySerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page_of(Study.objects.all())

    @extend_schema(
        parameters=[SERIES, KEY], request=Protocol, responses=dict.fromkeys((200, 201), shapes.StudySerializer)
    )
    def post(self, request: Request) -> Response:
        """Creates a draft. The body is the protocol, as JSON or YAML."""
        series, protocol = request.query_params.get("series", "").strip(), validate_protocol(request.data)
        given: dict[str, Any] = {"actor": str(self.member), "series": series and stated(series, "series", 200)}
        if key := request.headers.get("Idempotency-Key"):
            study, is_new = drafts.create_once(self.member.organization_id, protocol, key, **given)
        else:
            study, is_new = drafts.create_study(self.member.organization_id, protocol, **given), True
        return Response(shapes.StudySerializer(study).data, status=201 if is_new else 200)


class OneStudy(StudyView):
    editable = PROTOCOL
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
        states.delete_draft(study_or_404(study_id), actor=str(self.member))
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
        """Votes and labels that were collected elsewhere."""
        sealing.require_unsealed(study := study_or_404(study_id), str(self.member))
        return self.page_of(Rating.objects.filter(study=study))


class Checklist(MemberView):
    serializer_class = shapes.ReadinessSerializer

    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        """What opening would do, and what stands in its way."""
        study = study_or_404(study_id)
        if not study.is_draft:  # The lead must be able to check a draft, as the console lets them.
            sealing.require_no_seal_on_systems(study)
        return Response(self.get_serializer(check_readiness(study)).data)


class Preview(MemberView):
    serializer_class = shapes.PreviewSerializer

    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        """A random unit, as a rater would get it. It counts toward nothing."""
        return Response(self.get_serializer(random_preview(study_or_404(study_id))).data)


class Open(StudyView):
    @extend_schema(request=shapes.OpenInput, responses={200: shapes.StudySerializer, 202: JobStartedSerializer})
    def post(self, request: Request, study_id: uuid.UUID) -> Response:
        """Freezes the protocol, cases and gold. A study of over 20,000 judgments is opened by a job."""
        outcome = states.request_opening(study_or_404(study_id), **self.body(shapes.OpenInput), actor=str(self.member))
        return job_started(outcome) if isinstance(outcome, Job) else Response(shapes.StudySerializer(outcome).data)


class Close(StudyView):
    @extend_schema(request=None)
    def post(self, request: Request, study_id: uuid.UUID) -> Response:
        study = states.close_study(study_or_404(study_id), actor=str(self.member))
        return Response(shapes.StudySerializer(study).data)


class Pause(StudyView):
    @extend_schema(request=None)
    def post(self, request: Request, study_id: uuid.UUID) -> Response:
        """No new task is handed out. Answers that are on their way still count."""
        study = states.pause_study(study_or_404(study_id), actor=str(self.member))
        return Response(shapes.StudySerializer(study).data)


class Resume(StudyView):
    @extend_schema(request=None)
    def post(self, request: Request, study_id: uuid.UUID) -> Response:
        study = states.resume_study(study_or_404(study_id), actor=str(self.member))
        return Response(shapes.StudySerializer(study).data)


class Invitations(MemberView):
    @extend_schema(request=shapes.InvitationsInput, responses={201: shapes.InvitationsSerializer})
    def post(self, request: Request, study_id: uuid.UUID) -> Response:
        """Makes one link for each new rater. With a mail server, those with an address are sent theirs."""
        study, body = study_or_404(study_id), self.body(shapes.InvitationsInput)
        people = people_in(body["names"], body["file"], body["raters"], body["count"], body["encoding"])
        if len(people) != (body["count"] or len(people)):
            raise Refusal("Give either `count`, or the people.")
        invited = invite(study, people, body["population"], body["group"], send=body["send"], actor=str(self.member))
        made = {
            "urls": map(invitation_url, invited.invitations),
            "raters": [str(one.rater) for one in invited.invitations],
        }
        return Response(made | {"mailed": invited.mailed, "notes": invited.notes}, status=201)


class Raters(MemberView):
    serializer_class = shapes.RaterSerializer

    @extend_schema(responses=shapes.RaterSerializer(many=True))
    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        """Each invited rater's stage, time and pay. A viewer gets no names or links, a read-only token no links."""
        study = study_or_404(study_id)
        return self.page_of(
            invitations_to(study),
            lambda page: standings(study, page, reveal=self.member.can_manage, links=not self.token.read_only),
        )


class StudyProgress(MemberView):
    serializer_class = shapes.ProgressSerializer

    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        return Response(self.get_serializer(progress_of(study_or_404(study_id))).data)


class Judgments(MemberView):
    serializer_class = shapes.JudgmentSerializer

    @extend_schema(responses=shapes.JudgmentSerializer(many=True))
    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        """Every answer given in this study, gold included."""
        sealed = bool(sealing.seal_on(study := study_or_404(study_id), str(self.member)))
        return self.page_of(
            judgment_records.judgments_of(study), lambda page: judgment_records.records_of(page, sealed=sealed)
        )


class Download(MemberView):
    @extend_schema(
        parameters=[OpenApiParameter("name", location="path", enum=list(exports.DOWNLOADS))],
        responses={(200, "text/csv"): OpenApiTypes.BINARY, (200, "application/jsonl"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, study_id: uuid.UUID, name: str) -> HttpResponseBase:
        return exports.download(study_or_404(study_id), name, str(self.member))


class Bundle(MemberView):
    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, study_id: uuid.UUID) -> HttpResponseBase:
        """The zip from which `juryroom analyze` rebuilds the results. It names no rater."""
        return exports.download(study_or_404(study_id), "bundle.zip", str(self.member))


class Ledger(MemberView):
    serializer_class = shapes.LedgerEntrySerializer

    @extend_schema(parameters=[StudyFilter], responses=shapes.LedgerEntrySerializer(many=True))
    def get(self, request: Request) -> Response:
        """What raters have earned, in one study or in all."""
        entries = LedgerEntry.objects.select_related("rater")
        return self.page_of(entries.filter(study_id=study.pk) if (study := study_in(request)) else entries)
