"""Making a study, and moving it from draft to closed."""

import uuid
from collections.abc import Mapping
from typing import IO, Any

from django.http import QueryDict
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.parsers import BaseParser, JSONParser
from rest_framework.request import Request

from juryroom.core.typed_text import required_text
from studies.lifecycle import amendments, cloning, drafts, pilots, states, unsealing
from studies.lifecycle.amendments import Wording
from studies.models import Study
from studies.operations.base import study_actions
from studies.operations.editables import PROTOCOL
from studies.operations.serializers import AmendmentSerializer, StudySerializer
from studies.protocol.checks import validate_protocol
from studies.protocol.schema import Protocol
from studies.protocol.yaml_text import MAX_TEXT_LENGTH, from_yaml
from tenancy.background import jobs
from tenancy.models import Job, Member, Role
from tenancy.operations.actions import Actions, Button
from tenancy.operations.answers import Accepted, Answer, Created, JobStarted, job_url
from tenancy.operations.inputs import Input, ReasonInput

organization_actions, actions = Actions(), study_actions()
JSON_ONLY = {"parser_classes": [JSONParser]}
SERIES = OpenApiParameter("series", description="The name of the history that it joins.")
KEY = OpenApiParameter("Idempotency-Key", location="header", description="Sent again, it gives the same study.")


class YamlParser(BaseParser):
    media_type = "application/yaml"

    def parse(self, stream: IO[bytes], media_type: str | None = None, parser_context: Any = None) -> Any:
        return from_yaml(stream.read(MAX_TEXT_LENGTH + 1))


class OpenInput(Input):
    shorter_exam = serializers.BooleanField(default=False, help_text="Shorten the exam to the gold that there is.")


class PilotInput(Input):
    cases = serializers.IntegerField(default=pilots.CASES)

    @classmethod
    def from_form(cls, typed: QueryDict) -> Mapping[str, Any]:
        """Turns anything but a whole number into 0, whose refusal says how many cases a pilot takes."""
        cases = super().from_form(typed).get("cases", "")
        return {"cases": cases if cases.isdecimal() and len(cases) < 9 else 0}


class AmendmentInput(ReasonInput):
    protocol = serializers.DictField(help_text="The keys that change.")
    set_aside = serializers.BooleanField(default=False, help_text="Reword, though judgments then leave the results.")
    judge_again = serializers.BooleanField(
        default=False, help_text="Set them aside, and have their units judged again."
    )
    correction = serializers.BooleanField(default=False, help_text="The new wording asks the same, so they stay.")
    dry_run = serializers.BooleanField(default=False, help_text="Say what it would do, and change nothing.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Turns the three ways to treat a new wording into one `wording`."""
        attrs = super().validate(attrs)
        chosen = [wording for wording in Wording if attrs.pop(wording.value)]
        if Wording.CORRECTION in chosen and chosen[1:]:
            raise serializers.ValidationError({"correction": "A correction sets nothing aside. Send one or the other."})
        return attrs | {"wording": chosen[-1] if chosen else None}


class CloneInput(Input):
    title = serializers.CharField(default="", allow_blank=True)
    systems = serializers.ListField(child=serializers.CharField(), required=False, help_text="Whose outputs to keep.")

    @classmethod
    def from_form(cls, typed: QueryDict) -> Mapping[str, Any]:
        """With no system ticked, the form asks for none, and not for all."""
        return {"title": typed.get("title", ""), "systems": typed.getlist("systems")}


class CloningStarted(JobStarted):
    id: uuid.UUID


# The Idempotency-Key is stored with the study, so it finds that for good, and with any token.
@organization_actions.post(
    "studies/", "studies", view_options={"parser_classes": [JSONParser, YamlParser], "uses_receipts": False}
)
@extend_schema(parameters=[SERIES, KEY], request=Protocol)
def create_study(member: Member, request: Request) -> Created[StudySerializer] | StudySerializer:
    """Creates a draft. The body is the protocol, as JSON or YAML."""
    series, protocol = request.query_params.get("series", "").strip(), validate_protocol(request.data)
    series = series and required_text(series, "series", 200)
    if key := request.headers.get("Idempotency-Key"):
        study, is_new = drafts.create_once(member.organization_id, protocol, key, series=series, actor=str(member))
    else:
        study, is_new = drafts.create_study(member.organization_id, protocol, series=series, actor=str(member)), True
    return Created(StudySerializer(study)) if is_new else StudySerializer(study)


@actions.patch("", "study", edits=PROTOCOL, view_options=JSON_ONLY)
@extend_schema(request=OpenApiTypes.OBJECT)
def edit_draft(member: Member, study: Study, request: Request) -> StudySerializer:
    """Edits a draft's protocol. Sections merge, `criteria` is replaced, and null restores a default."""
    return StudySerializer(drafts.edit_protocol(study, request.data, actor=str(member)))


@actions.delete("", "study", button=Button("delete-study", "study", "delete/"))
def delete_draft(member: Member, study: Study) -> Answer[None]:
    """Deletes a draft."""
    states.delete_draft(study, actor=str(member))
    return Answer(None, page=("studies",))


@actions.post("pilots/", "pilots", PilotInput, button=Button("start-pilot", "study"))
def start_pilot(member: Member, study: Study, cases: int) -> Created[StudySerializer]:
    """Opens a pilot round of a draft. It is a study of its own: invite its raters under its id."""
    pilot = pilots.start_pilot(study, cases, actor=str(member))
    message = _("The pilot is open. Make links for a few raters, then read its findings.")
    return Created(StudySerializer(pilot), message, ("raters", pilot.pk))


@actions.post("open/", "open", OpenInput, button=Button("open-study", "study"))
def open_study(member: Member, study: Study, shorter_exam: bool) -> Answer[StudySerializer] | Job:
    """Freezes the protocol, cases and gold. A study of over 20,000 judgments is opened by a job."""
    outcome = states.request_opening(study, shorter_exam=shorter_exam, actor=str(member))
    if isinstance(outcome, Job):
        return outcome
    return Answer(StudySerializer(outcome), _("The study is open. Make a link for each rater."), ("raters", study.pk))


@actions.post("pause/", "pause", button=Button("pause-study", "study"))
def pause_study(member: Member, study: Study) -> StudySerializer:
    """No new task is handed out. Answers that are on their way still count."""
    return StudySerializer(states.pause_study(study, actor=str(member)))


@actions.post("resume/", "resume", button=Button("resume-study", "study"))
def resume_study(member: Member, study: Study) -> StudySerializer:
    return StudySerializer(states.resume_study(study, actor=str(member)))


@actions.post("close/", "close", button=Button("close-study", "study"))
def close_study(member: Member, study: Study) -> StudySerializer:
    return StudySerializer(states.close_study(study, actor=str(member)))


@actions.post("amendments/", "amendments", AmendmentInput, edits=PROTOCOL, view_options=JSON_ONLY)
def amend_protocol(
    member: Member, study: Study, protocol: dict[str, Any], reason: str, wording: Wording | None, dry_run: bool
) -> Created[AmendmentSerializer] | amendments.Preview:
    """`protocol` is merged into the frozen one, as in editing a draft."""
    if dry_run:
        return amendments.preview(study, protocol, wording)
    amendment = amendments.amend(study, protocol, reason, wording=wording, actor=str(member))
    return Created(AmendmentSerializer(amendments.with_links(study).get(pk=amendment.pk)))


@actions.post("unseal/", "unseal", ReasonInput, button=Button("unseal", "study"))
def unseal_study(member: Member, study: Study, reason: str) -> StudySerializer:
    """Shows a sealed study's results before it closes. The report will say so."""
    return StudySerializer(unsealing.unseal(study, reason, actor=str(member)))


@actions.post("raters/me/stop/", "stop-rating", role=Role.VIEWER, button=Button("stop-rating", "study"))
def stop_rating(member: Member, study: Study) -> None:
    """Ends the member's own rating in this study, after which they may see its results."""
    unsealing.stop_rating(study, str(member))


@actions.post("clone/", "clone", CloneInput, button=Button("clone-study", "study"))
def clone_study(
    member: Member, study: Study, title: str, systems: list[str] | None = None
) -> Created[StudySerializer] | Accepted[CloningStarted]:
    """A new draft with the same protocol, cases and gold. Past 10,000 outputs, a job copies them."""
    copy = cloning.clone_study(study, title, systems, actor=str(member))
    message, page = _("This is the copy. Upload the next system’s outputs for the same cases."), ("study", copy.pk)
    if job := jobs.unfinished_jobs(copy.pk).first():
        return Accepted(CloningStarted(job=job_url(job), id=copy.pk), message, page)
    return Created(StudySerializer(copy), message, page)
