"""Making Langfuse's scores match the judgments that count: each is sent once, and withdrawn if it stops counting."""

import time
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from django.db import transaction

from juryroom.core.errors import Conflict
from juryroom.core.messages import Message
from raters.models import Rater
from studies.exchange import judgment_records
from studies.exchange.langfuse import connection, sources
from studies.exchange.langfuse.client import Langfuse, RateLimited
from studies.exchange.langfuse.scores import scores_in
from studies.formats.dossier import Row
from studies.models import LangfuseProject, LangfuseScore, LangfuseTrace, Output, Study
from studies.work import sealing
from studies.work.locking import lock_study
from studies.work.rubrics import as_asked_now
from tenancy.background import jobs
from tenancy.models import Job
from tenancy.records import audit

State = LangfuseScore.State
TURN_SECONDS = 30
AT_ONCE = 20
ScoreKey = tuple[int, str, str]  # The judgment, the score's name and the system.


@transaction.atomic
def request(study: Study, *, actor: str) -> Job:
    """Starts a job that sends the study's scores to Langfuse."""
    project = connection.connected_project(study := lock_study(study))
    if study.is_draft:
        raise Conflict(Message("A draft has no judgments to send. Open the study first."))
    sealing.require_unsealed(study, actor)
    connection.require_idle(study)
    audit.record(study.organization_id, "langfuse.send", study.pk, actor=actor)
    title = Message("Sending scores to Langfuse")
    return jobs.start_job(study.organization_id, connection.SENDING, project.pk, title=title, actor=actor, after=0)


def scores_to_withdraw(project: LangfuseProject) -> int:
    """Counts the scores whose judgment was excluded, or became surplus, after they were sent."""
    remote = LangfuseScore.objects.filter(project=project).exclude(state=State.WITHDRAWN)
    return remote.exclude(judgment__in=project.study.judgments.counted()).count()


def send(job: Job) -> dict[str, Any]:
    """Does one turn of the job. The job's arguments say how far it has come.

    Langfuse Cloud allows few deletions a day. So a first pass sends every score and only counts those to withdraw,
    and a second pass withdraws as many as Langfuse allows.
    """
    study = LangfuseProject.objects.get(pk=job.subject).study
    sealing.require_unsealed(study, job.actor)
    project, counts = connection.connected_project(study), Counter(job.result or {"sent": 0, "withdrawn": 0})
    langfuse, deadline = connection.client_for(project, job, lambda: counts), time.monotonic() + TURN_SECONDS
    work = judgment_records.record_rows(study.judgments.work().exclude(population=Rater.Population.SIMULATED))
    cursor = job.arguments
    total, done = work.count(), work.filter(pk__lte=cursor["after"]).count()
    while batch := [vars(judgment_records.record_of(row)) for row in work.filter(pk__gt=cursor["after"])[:AT_ONCE]]:
        due = dict(_scores_due(project, study, batch))
        scores = LangfuseScore.objects.filter(judgment__in=[judgment["id"] for judgment in batch])
        stored = {(score.judgment_id, score.name, score.system): score for score in scores}
        stale = [score for key, score in stored.items() if _is_stale(score, is_due=key in due)]
        if cursor.get("withdrawing"):
            try:
                for score in stale:
                    _withdraw(study, score, langfuse)
                    counts["withdrawn"] += 1
            except RateLimited:
                counts["left_to_withdraw"] = max(cursor["to_withdraw"] - counts["withdrawn"], 1)
        else:
            cursor["to_withdraw"] = cursor.get("to_withdraw", 0) + len(stale)
        for _ in _send_missing(project, study, due, stored, langfuse):
            counts["sent"] += 1
        if "left_to_withdraw" in counts:
            return counts
        done += len(batch)
        cursor["after"], job.progress = batch[-1]["id"], min(done / max(total, 1), 1)
        if time.monotonic() > deadline:
            langfuse.alive()
            raise jobs.Again
    if cursor.get("to_withdraw") and not cursor.get("withdrawing"):
        cursor.update(after=0, withdrawing=True)
        langfuse.alive()
        raise jobs.Again
    return counts


def _is_stale(score: LangfuseScore, *, is_due: bool) -> bool:
    """A withdrawal that may have reached Langfuse is finished even if the score counts again."""
    return score.state == State.WITHDRAWING or not (is_due or score.state == State.WITHDRAWN)


def _withdraw(study: Study, score: LangfuseScore, langfuse: Langfuse) -> None:
    state_before = State(score.state)
    _set_state(score, State.WITHDRAWING)
    try:
        langfuse.delete_score(_remote_id(study, score))
    except RateLimited:
        _set_state(score, state_before)
        raise
    score.withdrawals += 1
    _set_state(score, State.WITHDRAWN)


def _send_missing(
    project: LangfuseProject,
    study: Study,
    due: dict[ScoreKey, tuple[LangfuseTrace, dict[str, Any]]],
    stored: dict[ScoreKey, LangfuseScore],
    langfuse: Langfuse,
) -> Iterator[LangfuseScore]:
    """Yields each score once Langfuse has it."""
    for key, (trace, body) in due.items():
        lookup: dict[str, Any] = dict(zip(("judgment_id", "name", "system"), key, strict=True), project=project)
        score = stored.get(key) or LangfuseScore.objects.get_or_create(organization=project.organization, **lookup)[0]
        if score.state in (State.SENT, State.WITHDRAWING):
            continue
        if not trace.environment:
            trace.environment = sources.fetch_environment(langfuse, trace.trace_id)
            trace.save(update_fields=["environment"])
        _set_state(score, State.SENDING)
        langfuse.put_score({"id": _remote_id(study, score), "environment": trace.environment, **body})
        _set_state(score, State.SENT)
        yield score


def _set_state(score: LangfuseScore, state: State) -> None:
    if score.state != state:
        score.state = state
        score.save(update_fields=["state", "withdrawals"])


def _remote_id(study: Study, score: LangfuseScore) -> str:
    """Langfuse deletes some time after it is asked, so a score that comes back must not take its old id."""
    return str(uuid.uuid5(study.pk, f"{score.judgment_id}/{score.name}/{score.withdrawals}/{score.system}"))


def _scores_due(
    project: LangfuseProject, study: Study, judgments: Sequence[Row]
) -> Iterator[tuple[ScoreKey, tuple[LangfuseTrace, dict[str, Any]]]]:
    """Yields the scores of the answers that count. A rationale may identify its writer, so none is sent."""
    traces, current = _traces_by_output(project, judgments), as_asked_now(study)
    counted = study.judgments.counted().filter(pk__in=[judgment["id"] for judgment in judgments])
    counted_ids = set(counted.values_list("pk", flat=True))
    for judgment in (judgment for judgment in judgments if judgment["id"] in counted_ids):
        criteria = (
            criterion for criterion in study.protocol.criteria if judgment["rubric_revision"] in current[criterion.key]
        )
        for score in (score for criterion in criteria for score in scores_in(judgment, criterion)):
            if trace := traces.get((judgment["case"], score.system)):
                metadata = {"study": str(study.pk), "judgment": judgment["id"], "rater": judgment["rater"]}
                body = {
                    "name": score.name,
                    **score.typed,
                    "timestamp": judgment["submitted_at"].isoformat(timespec="milliseconds"),
                    "traceId": trace.trace_id,
                    **({"observationId": trace.observation_id} if trace.observation_id else {}),
                    "metadata": metadata | {"shown_with": sorted(set(judgment["systems"]) - {score.system})},
                }
                yield (judgment["id"], score.name, score.system), (trace, body)


def _traces_by_output(project: LangfuseProject, judgments: Sequence[Row]) -> dict[tuple[str, str], LangfuseTrace]:
    """Returns the traces by case and system. An output that came from a file has none."""
    outputs = Output.objects.filter(pk__in={pk for judgment in judgments for pk in judgment["outputs"]})
    shown = set(outputs.values_list("case__key", "system__name", "digest"))
    traces = LangfuseTrace.objects.filter(project=project, case__in={case for case, _, _ in shown})
    return {(trace.case, trace.system): trace for trace in traces if (trace.case, trace.system, trace.digest) in shown}
