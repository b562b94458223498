"""Reading a study's results, its report, its gate and its history."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from django.http import HttpRequest, HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request

from analytics.report import notes
from analytics.report.examples import Example, examples_in
from analytics.report.gate import gate_markdown
from analytics.report.study_report import report_download
from analytics.results.study.answers import IMPORTED, LIVE
from analytics.results.types.gate import GateAnswer, StudyHistory
from analytics.results.types.served import ServedResults
from analytics.stored.gate import current_gate, history_of
from analytics.stored.results import served_results
from juryroom.core.errors import Conflict
from juryroom.core.messages import Message
from studies.models import Study
from studies.operations.base import study_actions
from studies.protocol.schema import Protocol
from studies.work import sealing
from tenancy import links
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
@extend_schema(parameters=[SOURCE, OpenApiParameter("examples", bool)])
def download_report(member: Member, study: Study, request: HttpRequest) -> Annotated[HttpResponseBase, "text/html"]:
    """The latest results as one self-contained HTML file. Only with `examples` does it hold prompts and outputs."""
    with_examples = request.GET.get("examples", "").lower() in ("true", "1")
    return report_download(study, str(member), request.GET.get("source"), with_examples=with_examples)


@dataclass(frozen=True)
class LeadsNote:
    text: str
    written_at: datetime | None


@actions.get("examples/", "examples")
@extend_schema(parameters=[SOURCE])
def list_examples(member: Member, study: Study, request: Request) -> list[Example]:
    """Up to three telling wins and three losses on the deciding criterion. A shared link takes their ids."""
    sealing.require_unsealed(study, str(member))
    return examples_in(study, served_results(study, str(member), request.query_params.get("source"), brief=True))


@actions.get("note/", "note")
def read_note(member: Member, study: Study) -> LeadsNote:
    """The lead's note on the results. Its text is empty if there is none."""
    note = notes.note_of(study, str(member))
    return LeadsNote(note.text, note.written_at) if note else LeadsNote("", None)


@actions.get("gate/", "gate")
def read_gate(member: Member, study: Study) -> GateAnswer:
    """`pass`, `fail` or `undecided`. It is undecided until the study ends or stops at a declared look."""
    analysis = Protocol.model_validate(study.preregistration.get("protocol", study.document)).analysis
    if not (analysis.candidate and analysis.baseline):
        raise Conflict(
            Message("The gate needs `analysis.candidate` and `analysis.baseline` in the protocol when the study opens.")
        )
    results = served_results(study, str(member), LIVE, brief=True)
    gate = current_gate(results)
    page = links.absolute_url("results", study.organization.slug, study.pk)
    return GateAnswer(
        **vars(gate),
        candidate=analysis.candidate,
        baseline=analysis.baseline,
        current=results.current,
        protocol_hash=study.preregistration.get("hash"),
        markdown=gate_markdown(study.title, gate, analysis.candidate, analysis.baseline, results, page),
    )


@actions.get("history/", "history")
def list_history(member: Member, study: Study) -> StudyHistory:
    """The studies of its series, the oldest first."""
    return StudyHistory(next=None, results=history_of(study, str(member)))
