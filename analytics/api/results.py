"""Reading a study's results, its report, its gate and its history."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from django.http import HttpRequest, HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from analytics.report import notes
from analytics.report.examples import Example, examples_in
from analytics.report.gate import gate_markdown
from analytics.report.study_report import report_download
from analytics.results.study.answers import IMPORTED, LIVE
from analytics.results.types.board import SeriesBoard
from analytics.results.types.gate import GateAnswer, StudyHistory
from analytics.results.types.served import ServedResults
from analytics.stored.board_gate import gate_on_board, pair_to_hold
from analytics.stored.gate import current_gate, declared_pair, history_of
from analytics.stored.results import served_results
from analytics.stored.series_board import series_board
from juryroom.core.errors import Conflict
from juryroom.core.messages import Message
from studies.models import Study
from studies.operations.base import study_actions
from studies.work import sealing
from tenancy import links
from tenancy.models import Member
from tenancy.operations.actions import Button
from tenancy.operations.inputs import Query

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


class GateQuery(Query):
    candidate = serializers.CharField(default="", allow_blank=True, help_text="On a leaderboard, any entrant.")
    baseline = serializers.CharField(default="", allow_blank=True, help_text="On a leaderboard, any other system.")


@actions.get("gate/", "gate", GateQuery)
def read_gate(member: Member, study: Study, candidate: str, baseline: str) -> GateAnswer:
    """`pass`, `fail` or `undecided`. A study with an end is undecided until then, or until it stops at a look."""
    is_board = study.protocol.is_leaderboard
    candidate, against = (pair_to_hold if is_board else declared_pair)(study, candidate, baseline)
    results = served_results(study, str(member), LIVE, brief=not is_board)
    gate = gate_on_board(study, results, candidate, against) if is_board else current_gate(results)
    candidate = candidate or ", ".join(row.system for row in gate.thresholds)
    page = links.absolute_url("results", study.organization.slug, study.pk)
    return GateAnswer(
        **vars(gate),
        candidate=candidate,
        baseline=against or None,
        current=results.current,
        protocol_hash=study.preregistration.get("hash"),
        markdown=gate_markdown(study.title, gate, candidate, against, results, page),
    )


@actions.get("history/board/", "series-board")
def read_series_board(member: Member, study: Study) -> SeriesBoard:
    """One ranking from the votes of all the studies of its series that share its rubric."""
    if board := series_board(study, str(member)):
        return board
    raise Conflict(Message("A board needs votes from two studies of this series that ask the same questions."))


@actions.get("history/", "history")
def list_history(member: Member, study: Study) -> StudyHistory:
    """The studies of its series, the oldest first."""
    return StudyHistory(next=None, results=history_of(study, str(member)))
