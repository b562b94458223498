"""Running a study through Prolific: the connection, completion codes, approvals and bonuses."""

from collections.abc import Collection, Mapping
from datetime import datetime
from decimal import Decimal
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from rest_framework.generics import get_object_or_404

from juryroom.core.chunks import batched
from juryroom.core.encryption import decrypted, encrypted
from juryroom.core.errors import Conflict, Problem, Refusal
from juryroom.core.messages import Message, listed
from raters.models import Invitation, Payout, ProlificStudy, ProlificSubmission
from raters.pay import payouts
from raters.pay.overpayments import overpaying_payouts
from raters.pool import people
from raters.prolific import bonuses
from raters.prolific.client import BONUSES_AT_ONCE, Prolific, Refused, status_of
from raters.prolific.entry import ID
from raters.prolific.statuses import ACTIVE, APPROVED, AWAITING_REVIEW, DROPPED, PAID_IN_PART
from studies.enrollment import joining, paying
from studies.enrollment.prolific_rewards import (
    bonuses_due,
    record_rewards,
    reduced_reward_in,
    submissions_of,
    unearned_repeats,
    unrecorded_reward,
)
from studies.models import Participant, Study
from studies.work.journey import Step
from tenancy.background import jobs
from tenancy.models import Job
from tenancy.records import audit

ENDINGS = {
    "completed": Message("Did all that there was"),
    "failed_exam": Message("Failed the exam"),
    "stopped": Message("Was paused or excluded"),
    "left": Message("Chose to leave"),
    "no_work": Message("Found no work left"),
    "not_eligible": Message("Lacked a requirement"),
    "no_consent": Message("Did not consent"),
}
BY_CODE_TYPE = {"COMPLETED": "completed", "NO_CONSENT": "no_consent", "FAILED_ATTENTION_CHECK": "failed_exam"}
BY_REASON = {
    **dict.fromkeys(("failed", "unexamined"), "failed_exam"),
    **dict.fromkeys(("suspended", "excluded"), "stopped"),
    **dict.fromkeys(("left", "erasing"), "left"),
    "ineligible": "not_eligible",
    "no_consent": "no_consent",
}
JOB_TITLES = {
    "sync": Message("Reading submissions"),
    "approve": Message("Approving submissions"),
    "pay": Message("Paying bonuses"),
}
# The least that Prolific allows for an hour.
MINIMUM_HOURLY = {"GBP": 6, "USD": 8}


def connection_of(study: Study) -> ProlificStudy | None:
    return ProlificStudy.objects.filter(study_id=study.pk).first()


def connect(study: Study, remote_id: str, token: str, currency: str, codes: Mapping[str, str], *, actor: str) -> None:
    """Connects a study to Prolific. An empty token keeps the stored one, and missing codes come from Prolific."""
    pay, before = study.protocol.pay, connection_of(study)
    if pay is None or pay.currency not in MINIMUM_HOURLY:
        raise Conflict(
            Message(
                "Prolific pays in {names}. Set the protocol’s pay in one of them.",
                names=listed(list(MINIMUM_HOURLY), "or"),
            )
        )
    if not ID.fullmatch(remote_id):
        raise Refusal(
            Problem(Message("Give the study's id, as it stands in its address on Prolific."), field="prolific_study")
        )
    token = token or (decrypted(before.encrypted_token) if before else "")
    if not (token.isascii() and token.isprintable() and token):
        raise Refusal(Problem(Message("Give an API token from Prolific."), field="token"))
    try:
        remote = Prolific(token, retries=2).study(remote_id)
    except Refused as refused:
        raise Refusal(Message("{reason} Check the token and the study's id.", reason=refused.sentence)) from None
    if {currency.upper(), remote.get("currency_code") or pay.currency} != {pay.currency}:
        raise Conflict(
            Message(
                "This study pays in {currency}, and so must the one on Prolific: amounts are sent as they are.",
                currency=pay.currency,
            )
        )
    values = {"remote_id": remote_id, "encrypted_token": encrypted(token), "codes": _completion_codes(remote, codes)}
    with transaction.atomic():
        people.lock_pool(study.organization_id)
        if ProlificStudy.objects.filter(remote_id=remote_id).exclude(study_id=study.pk).exists():
            raise Conflict(Message("Another study is connected to that one. Make a new study on Prolific."))
        if ProlificSubmission.objects.filter(study__study_id=study.pk).exclude(study__remote_id=remote_id).exists():
            raise Conflict(
                Message("People have come through the connected study, so it cannot be exchanged for another.")
            )
        owner: dict[str, Any] = {"organization_id": study.organization_id, "study_id": study.pk}
        ProlificStudy.objects.update_or_create(**owner, defaults=values | _remote_settings(remote))
        audit.record(study.organization_id, "prolific.connect", study.pk, actor=actor, prolific_study=remote_id)


def completion_code(invitation: Invitation, step: Step) -> dict[str, str] | None:
    """Returns the completion code for a page that ends a visit. An empty one means: return the submission."""
    if invitation.source != Invitation.Source.PROLIFIC or step.name not in ("done", "stopped"):
        return None
    ending = BY_REASON.get(step.reason) or (
        "completed" if step.participant and step.participant.answered else "no_work"
    )
    connection = ProlificStudy.objects.get(study_id=invitation.study_id)
    submissions = submissions_of(connection).filter(invitation=invitation)
    visits = [submission.pk for submission in submissions]
    # A code can make Prolific pay by itself, so a further visit gets one only if it has earned a further reward.
    if len(visits) > 1 and visits[-1] in unearned_repeats(connection, submissions, (ACTIVE, AWAITING_REVIEW)):
        return {"code": ""}
    return {"code": connection.codes.get(ending, "")}


@transaction.atomic
def request_job(study: Study, doing: str, raters: Collection[str] = (), *, actor: str) -> Job:
    """Starts a job to sync, approve or pay. One runs at a time, as Prolific refuses payments side by side."""
    people.lock_pool(study.organization_id)
    if (connection := connection_of(study)) is None:
        raise Conflict(Message("Connect the study to Prolific first."))
    if jobs.unfinished_jobs(connection.pk).exists():
        raise Conflict(Message("Juryroom is still talking to Prolific. Try again when that is done."))
    known = ProlificSubmission.objects.filter(study=connection).values_list("invitation__rater__pseudonym", flat=True)
    if strangers := set(raters) - set(known):
        raise Refusal(
            Problem(
                Message("“{name}” did not come to this study through Prolific.", name=min(strangers)[:60]),
                field="raters",
            )
        )
    audit.record(study.organization_id, f"prolific.{doing}", study.pk, actor=actor)
    arguments: dict[str, Any] = {"title": JOB_TITLES[doing], "doing": doing, "raters": list(raters)}
    return jobs.start_job(
        study.organization_id, "studies.tasks.talk_to_prolific", connection.pk, actor=actor, **arguments
    )


def run_job(job: Job) -> dict[str, Any]:
    """Syncs, approves or pays. It is safe to run twice: approvals may be repeated, and no payout is sent again."""
    connection = ProlificStudy.objects.get(pk=job.subject)
    client = Prolific(decrypted(connection.encrypted_token), alive=partial(jobs.report_progress, job, 0))
    doing = job.arguments["doing"]
    outcome = _sync_submissions(connection, client)
    try:
        if doing == "approve":
            outcome["approved"] = _approve(connection, client, job.arguments["raters"])
    finally:
        record_rewards(connection, timezone.now(), actor=job.actor)
    if doing == "pay":
        _prepare_bonuses(connection, timezone.now(), job.actor)
        for payout in _unsent_bonuses(connection):
            bonuses.send(payout, connection, client)
            raters_paid = payout.raters if payout.state == Payout.State.PAID else 0
            outcome["bonuses"] = outcome.get("bonuses", 0) + raters_paid
    return outcome


@transaction.atomic
def record_reduced_reward(study: Study, submission_id: int, amount: Decimal, *, actor: str) -> None:
    """Takes a person's word for what Prolific paid for a screen-out or a partial approval."""
    people.lock_pool(study.organization_id)
    connection, pay = connection_of(study), study.protocol.pay
    if connection is None or pay is None:
        raise Conflict(Message("Connect the study to Prolific first."))
    submission = get_object_or_404(submissions_of(connection), pk=submission_id)
    if unrecorded_reward(submission, connection) is not None:
        raise Conflict(Message("What Prolific paid for this submission is known already."))
    submission.reduced_reward = int(pay.minor_units(amount))
    if submission.reduced_reward > connection.reward:
        message = Message("That is more than the whole reward of {amount}.", amount=pay.format_minor(connection.reward))
        raise Refusal(Problem(message, field="amount"))
    submission.save(update_fields=["reduced_reward"])
    audit.record(study.organization_id, "prolific.record", study.pk, actor=actor, amount=f"{amount} {pay.currency}")
    record_rewards(connection, timezone.now(), actor=actor)


def _remote_settings(remote: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(reward := remote.get("reward"), int | float):
        raise Conflict(Message("Prolific did not say what this study's reward is."))
    return {"reward": round(reward), "secure": bool(remote.get("is_external_study_url_secure"))}


def _completion_codes(remote: Mapping[str, Any], chosen: Mapping[str, str]) -> dict[str, str]:
    known = {
        entry["code"]: entry.get("code_type") for entry in remote.get("completion_codes") or () if entry.get("code")
    }
    codes = {BY_CODE_TYPE[kind]: code for code, kind in reversed(known.items()) if kind in BY_CODE_TYPE}
    for ending, code in chosen.items():
        if not code:
            continue
        if code not in known:
            message = Message(
                "The study on Prolific has no code “{code}”. It has {names}.",
                code=code[:40],
                names=listed(list(known)) or Message("none"),
            )
            raise Refusal(Problem(message, field=ending))
        codes[ending] = code
    if "completed" not in codes:
        raise Refusal(Problem(Message("Give the completion code for those who finish."), field="completed"))
    return codes


def _sync_submissions(connection: ProlificStudy, client: Prolific) -> dict[str, int]:
    remote_study = client.study(connection.remote_id)
    vars(connection).update(_remote_settings(remote_study))
    listed_there = {row["id"]: row for row in client.submissions(connection.remote_id)}
    ours = list(submissions_of(connection))
    latest = {submission.invitation_id: submission for submission in ours}
    for submission in ours:
        if (row := listed_there.get(submission.remote_id)) is None:
            continue
        if (status := status_of(row)) != submission.status:
            # Someone who has come again is not sent away for an earlier submission.
            if status in DROPPED and submission is latest[submission.invitation_id]:
                _remove_from_study(submission)
            submission.status = status
            submission.save(update_fields=["status"])
        if status in PAID_IN_PART and submission.reduced_reward is None:
            unknown = ProlificSubmission.objects.filter(pk=submission.pk, reduced_reward=None)
            unknown.update(reduced_reward=reduced_reward_in(status, row, remote_study))
    connection.synced_at = timezone.now()
    connection.save(update_fields=["reward", "secure", "synced_at"])
    strangers = listed_there.keys() - {submission.remote_id for submission in ours}
    never_came = sum(status_of(listed_there[remote_id]) == AWAITING_REVIEW for remote_id in strangers)
    return {"submissions": len(listed_there), "never_came": never_came}


def _remove_from_study(submission: ProlificSubmission) -> None:
    if participant := Participant.objects.filter(invitation=submission.invitation_id).first():
        joining.leave(participant, timezone.now())


def _approve(connection: ProlificStudy, client: Prolific, raters: Collection[str]) -> int:
    """Approves everyone who answered anything, however well, but never twice for the same work."""
    submissions = submissions_of(connection)
    worked = Participant.objects.filter(answered__gt=0, invitation__in=submissions.values("invitation"))
    worked = worked.filter(rater__pseudonym__in=raters) if raters else worked
    waiting = submissions.filter(status=AWAITING_REVIEW, invitation__in=worked.values("invitation")).exclude(
        remote_id=""
    )
    repeats = unearned_repeats(connection, submissions)
    earned = [submission for submission in waiting if submission.pk not in repeats]
    for submission in earned:
        client.approve(submission.remote_id)
        submissions.filter(pk=submission.pk).update(status=APPROVED)
    return len(earned)


def _unsent_bonuses(connection: ProlificStudy) -> QuerySet[Payout]:
    bonus_payouts = Payout.objects.filter(study_id=connection.study_id, method=Payout.Method.PROLIFIC_BONUS)
    return bonus_payouts.filter(state=Payout.State.PREPARED).order_by("created_at")


@transaction.atomic
def _prepare_bonuses(connection: ProlificStudy, now: datetime, actor: str) -> None:
    people.lock_pool(connection.organization_id)
    for payout in _unsent_bonuses(connection).filter(pk__in=overpaying_payouts()):
        payouts.conclude(payout, Payout.State.CANCELLED, actor=actor)
    payout_fields = {"study_id": connection.study_id, "method": Payout.Method.PROLIFIC_BONUS}
    for batch in batched(bonuses_due(connection), BONUSES_AT_ONCE):
        if lines := paying.settle(list(batch), now):
            payouts.create_payout(connection.organization_id, lines, batch[0].pay, actor=actor, **payout_fields)
