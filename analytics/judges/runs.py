"""Starting, continuing and ending a judge's run. It is a job that goes in turns, and may be cut off at any point."""

from dataclasses import asdict
from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from analytics.judges import metrics, rereading, workload
from analytics.judges.asking import Tally, Turn
from analytics.judges.completion import read_completion
from juryroom.core.chunks import batched
from juryroom.core.errors import Conflict, Problem, Refusal
from juryroom.core.messages import Message, Text, paragraph
from studies.judges import referrals
from studies.judges.doubts import doubts_in
from studies.judges.records import current_labels, rows_of
from studies.models import Judge, JudgeLabel, Study
from studies.protocol.judge_settings import Metric, ModelJudge, dollars
from studies.work.locking import change_study
from tenancy.background import jobs
from tenancy.models import Job

TASK = "analytics.tasks.run_judge"
LEASE = timedelta(seconds=20)
AT_ONCE = 1000
MOST_SILENT_TURNS = 12
LONGEST_BACKOFF = 60


def start_run(judge: Judge, scope: str, cap: Decimal | None, refer: int | None, *, actor: str) -> Job:
    """Queues a run. `refer` is the most units that it may send to people: by default, as many as their sample has."""
    study, settings = judge.study, judge.settings
    scope = "all" if isinstance(settings, Metric) else scope
    estimate = workload.estimate_of(judge, scope, workload.layout_for_judges(study))
    if not settings.asked(study.protocol):
        raise Conflict(Message("The study no longer has any of this judge's questions. Change the judge."))
    if isinstance(settings, Metric):
        metrics.require_library(settings)
        if metrics.needs_reference(settings) and not study.cases.filter(materials__has_key="reference").exists():
            raise Conflict(
                Message("This metric compares each output with its case's `reference`, and the outputs had none.")
            )
    elif cap is None and (settings.input_price or settings.output_price):
        message = Message(
            "Give the most that it may spend, in dollars. It is likely to cost {cost:f}.",
            cost=estimate.likely_cost.normalize(),
        )
        raise Refusal(Problem(message, field="cap"))
    with change_study(study, "judge.run", actor=actor, judge=judge.name, scope=scope, cap=str(cap or 0)):
        if jobs.unfinished_jobs(judge.pk).exists():
            raise Conflict(Message("This judge is running already."))
        return jobs.start_job(
            study.organization_id,
            TASK,
            judge.pk,
            title=Message("Running {judge}", judge=judge),
            actor=actor,
            refer=study.plan.units if refer is None else refer,
            scope=scope,
            cap=int((cap or 0) * 10**9),
            rubric=judge.rubric_hash,
        )


@transaction.atomic
def stop_run(judge: Judge, *, actor: str) -> None:
    if not (job := jobs.unfinished_jobs(judge.pk).first()):
        raise Conflict(Message("This judge is not running."))
    with change_study(judge.study, "judge.stop", actor=actor, judge=judge.name):
        why = Message(
            "{actor} stopped it. Its labels so far are kept, and the next run goes on from there.", actor=actor
        )
        jobs.stop_job(job, why)


def last_run(judge: Judge) -> Job | None:
    return Job.objects.filter(subject=judge.pk).order_by("created_at").last()


def take_a_turn(job: Job) -> dict[str, Any]:
    """Asks for some seconds. Returns the run's summary if it is over, and otherwise raises `jobs.Again`."""
    judge, asked = Judge.objects.select_related("study").get(pk=job.subject), job.arguments
    if judge.rubric_hash != asked["rubric"]:
        raise Refusal(Message("The rubric was reworded during the run. Run the judge again, under the new wording."))
    tally = Tally.from_json(asked["tally"]) if "tally" in asked else _first_tally(job, judge)

    def keep_going(waiting_because: Text | None = None) -> bool:
        job.arguments["tally"] = asdict(tally)
        summary = _summary(tally) | {"waiting_because": waiting_because}
        return jobs.save_checkpoint(job, min(1, tally.done / max(tally.calls, 1)), summary, LEASE)

    turn, before = Turn(judge, tally, asked["cap"], keep_going), (tally.done, tally.spent)
    if keep_going():
        turn.take(list(_waiting_labels(judge, asked["scope"]).order_by("pk")[:AT_ONCE]))
    is_over = turn.capped or not _waiting_labels(judge, asked["scope"]).exists()
    if (tally.done, tally.spent) != before or is_over:
        Study.objects.filter(pk=judge.study_id).update(revision=F("revision") + 1, changed_at=timezone.now())
    tally.silent_turns += bool(turn.later)
    wanted = keep_going(turn.later[-1].why if turn.later else None)
    if turn.stop:
        raise Refusal(turn.stop[0].why)
    if turn.capped and not (tally.done or tally.spent):
        raise Refusal(
            Message(
                "The cap is below the ${cost:f} that one call could cost. Raise it.",
                cost=dollars(turn.capped).normalize(),
            )
        )
    if is_over and wanted:
        return _summary(tally) | {"stopped_at_cap": bool(turn.capped), "referred": _refer_doubts(job, judge)}
    if turn.later and not (turn.later[-1].reached or tally.done or tally.spent):
        raise Refusal(paragraph([turn.later[-1].why, Message("Check the address.")]))
    if tally.silent_turns > MOST_SILENT_TURNS:
        raise Refusal(paragraph([turn.later[-1].why, Message("That has gone on too long. Run the judge again later.")]))
    backoff = min(2 ** (tally.silent_turns - 1), LONGEST_BACKOFF)
    raise jobs.Again(max((delay.seconds or backoff for delay in turn.later), default=0))


def _summary(tally: Tally) -> dict[str, Any]:
    return {
        "calls": tally.calls,
        "answered": tally.answered,
        "failures": tally.failures,
        "spent": str(dollars(tally.spent)),
    }


def _waiting_labels(judge: Judge, scope: str) -> QuerySet[JudgeLabel]:
    waiting = current_labels(judge).filter(state=JudgeLabel.State.WAITING)
    return waiting if scope == "all" else waiting.filter(sampled=True)


def _first_tally(job: Job, judge: Judge) -> Tally:
    """A run starts from what the judge's earlier replies show of a call's cost."""
    for label in rereading.unreadable_labels(judge).iterator():
        rereading.read_again(judge, label)
        jobs.report_progress(job, 0)
    tally = Tally(calls=_queue_labels(job, judge))
    by_length = current_labels(judge).filter(output_tokens__gt=0).order_by("output_tokens")
    for label in filter(None, [by_length.first(), by_length.last()]):
        usage = read_completion(label.reply).usage
        tokens = usage.output_tokens or label.output_tokens
        tally.replies = tally.replies.with_one_more(tokens, reasons_apart=usage.reasons_apart)
    return tally


def _queue_labels(job: Job, judge: Judge) -> int:
    """Creates a waiting label for each call that has none yet, and returns how many wait."""
    scope = job.arguments["scope"]
    for batch in batched(workload.planned_labels(judge, workload.layout_for_judges(judge.study), scope), 500):
        JudgeLabel.objects.bulk_create(batch, ignore_conflicts=True)
        jobs.report_progress(job, 0)
    again = current_labels(judge).filter(failure__in=workload.PASSING_FAILURES)
    again = again if scope == "all" else again.filter(sampled=True)
    again.update(state=JudgeLabel.State.WAITING, failure="")
    _waiting_labels(judge, scope).filter(attempts__gt=0).update(attempts=0)
    return _waiting_labels(judge, scope).count()


def _refer_doubts(job: Job, judge: Judge) -> int:
    settings, study = judge.settings, judge.study
    if not (isinstance(settings, ModelJudge) and job.arguments["scope"] == "all" and referrals.may_refer(judge)):
        return 0
    jobs.report_progress(job, 1)
    doubts = set(doubts_in(rows_of(judge), settings.asked(study.protocol)))
    keys = dict(study.cases.values_list("pk", "key"))
    beyond = workload.units_in(study, workload.layout_for_judges(study), sampled=False)
    doubted = (
        unit for unit in beyond if (keys[unit.case.id], *sorted(output.system for output in unit.outputs)) in doubts
    )
    return referrals.refer(judge, doubted, job.arguments["refer"], actor=job.actor)
