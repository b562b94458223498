"""Running a study through Prolific: the connection, completion codes, approvals and bonuses."""

from collections.abc import Collection, Mapping
from datetime import datetime
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet, Sum
from django.utils import timezone

from raters import ledger, payouts, pool
from raters.models import Invitation, LedgerEntry, Payout, ProlificStudy, ProlificSubmission
from raters.prolific import bonuses
from raters.prolific.client import BONUSES_AT_ONCE, Prolific, Refused, status_of
from raters.prolific.entry import ID
from studies import participants
from studies.batching import batched
from studies.journey import Step
from studies.models import Participant, Study
from studies.people import joining, paying
from tenancy import audit, jobs
from tenancy.encryption import decrypted, encrypted
from tenancy.models import Job
from tenancy.refusals import Conflict, Problem, Refusal
from tenancy.wording import listed, say

ENDINGS = {
    "completed": say("Did all that there was"),
    "failed_exam": say("Failed the exam"),
    "stopped": say("Was paused or excluded"),
    "left": say("Chose to leave"),
    "no_work": say("Found no work left"),
    "not_eligible": say("Lacked a requirement"),
    "no_consent": say("Did not consent"),
}
BY_CODE_TYPE = {"COMPLETED": "completed", "NO_CONSENT": "no_consent", "FAILED_ATTENTION_CHECK": "failed_exam"}
BY_REASON = {
    **dict.fromkeys(("failed", "unexamined"), "failed_exam"),
    **dict.fromkeys(("suspended", "excluded"), "stopped"),
    **dict.fromkeys(("left", "erasing"), "left"),
    "ineligible": "not_eligible",
    "no_consent": "no_consent",
}
JOB_TITLES = {"sync": say("Reading submissions"), "approve": say("Approving submissions"), "pay": say("Paying bonuses")}
# The least that Prolific allows for an hour.
MINIMUM_HOURLY = {"GBP": 6, "USD": 8}
DROPPED = ("RETURNED", "TIMED OUT")
# Whether the reward is paid is known for these, so the bonus can be.
SETTLED = (*DROPPED, "APPROVED", "REJECTED", "SCREENED OUT")


def connection_of(study: Study) -> ProlificStudy | None:
    return ProlificStudy.objects.filter(study_id=study.pk).first()


def connect(study: Study, remote_id: str, token: str, currency: str, codes: Mapping[str, str], *, actor: str) -> None:
    """An empty token keeps the one that is stored. A code that is not given is taken from Prolific, by its type."""
    pay, before = study.protocol.pay, connection_of(study)
    if pay is None or pay.currency not in MINIMUM_HOURLY:
        raise Conflict(
            say(
                "Prolific pays in {names}. Give the protocol `pay` in one of them.",
                names=listed(list(MINIMUM_HOURLY), "or"),
            )
        )
    if not ID.fullmatch(remote_id):
        raise Refusal(
            Problem(say("Give the study's id, as it stands in its address on Prolific."), field="prolific_study")
        )
    token = token or (decrypted(before.encrypted_token) if before else "")
    if not (token.isascii() and token.isprintable() and token):
        raise Refusal(Problem(say("Give an API token from Prolific."), field="token"))
    try:
        remote = Prolific(token, retries=2).study(remote_id)
    except Refused as refused:
        raise Refusal(say("{reason} Check the token and the study's id.", reason=refused.sentence)) from None
    if {currency.upper(), remote.get("currency_code") or pay.currency} != {pay.currency}:
        raise Conflict(
            say(
                "This study pays in {currency}, and so must the one on Prolific: amounts are sent as they are.",
                currency=pay.currency,
            )
        )
    values = {"remote_id": remote_id, "encrypted_token": encrypted(token), "codes": _codes(remote, codes)}
    with transaction.atomic():
        pool.take_turns(study.organization_id)
        if ProlificStudy.objects.filter(remote_id=remote_id).exclude(study_id=study.pk).exists():
            raise Conflict(say("Another study is connected to that one. Make a new study on Prolific."))
        if ProlificSubmission.objects.filter(study__study_id=study.pk).exclude(study__remote_id=remote_id).exists():
            raise Conflict(say("People have come through the connected study, so it cannot be exchanged for another."))
        owner: dict[str, Any] = {"organization_id": study.organization_id, "study_id": study.pk}
        ProlificStudy.objects.update_or_create(**owner, defaults=values | _terms(remote))
        audit.record(study.organization_id, "prolific.connect", study.pk, actor=actor, prolific_study=remote_id)


def way_back(invitation: Invitation, step: Step) -> dict[str, str] | None:
    """For a page that ends their visit. With no code, they are asked to return their submission."""
    if invitation.source != Invitation.Source.PROLIFIC or step.name not in ("done", "stopped"):
        return None
    ending = BY_REASON.get(step.reason) or (
        "completed" if step.participant and step.participant.answered else "no_work"
    )
    return {"code": ProlificStudy.objects.get(study_id=invitation.study_id).codes.get(ending, "")}


@transaction.atomic
def request(study: Study, doing: str, raters: Collection[str] = (), *, actor: str) -> Job:
    """`doing` is sync, approve or pay. One runs at a time, as Prolific refuses payments side by side."""
    pool.take_turns(study.organization_id)
    if (connection := connection_of(study)) is None:
        raise Conflict(say("Connect the study to Prolific first."))
    if jobs.unfinished_jobs(connection.pk).exists():
        raise Conflict(say("Juryroom is still talking to Prolific. Try again when that is done."))
    known = ProlificSubmission.objects.filter(study=connection).values_list("invitation__rater__pseudonym", flat=True)
    if strangers := set(raters) - set(known):
        raise Refusal(
            Problem(
                say("“{name}” did not come to this study through Prolific.", name=min(strangers)[:60]),
                field="raters",
            )
        )
    audit.record(study.organization_id, f"prolific.{doing}", study.pk, actor=actor)
    what: dict[str, Any] = {"title": JOB_TITLES[doing], "doing": doing, "raters": list(raters)}
    return jobs.start_job(study.organization_id, "studies.tasks.talk_to_prolific", connection.pk, actor=actor, **what)


def talk(job: Job) -> dict[str, Any]:
    """Safe to run twice: an approval may be repeated, and a payout that was ever sent is never sent again."""
    connection = ProlificStudy.objects.get(pk=job.subject)
    client = Prolific(decrypted(connection.encrypted_token), alive=partial(jobs.report_progress, job, 0))
    ours, doing = ProlificSubmission.objects.filter(study=connection), job.arguments["doing"]
    outcome = _sync(connection, client)
    try:
        if doing == "approve":
            outcome["approved"] = _approve(ours, client, job.arguments["raters"])
    finally:
        _record_rewards(connection, ours, timezone.now(), job.actor)
    if doing == "pay":
        _prepare_bonuses(connection, ours, timezone.now(), job.actor)
        waiting = Payout.objects.filter(study_id=connection.study_id, method=Payout.Method.PROLIFIC_BONUS)
        for payout in waiting.filter(state=Payout.State.PREPARED).order_by("created_at"):
            bonuses.send(payout, connection, client)
            outcome["bonuses"] = outcome.get("bonuses", 0) + payout.raters * (payout.state == Payout.State.PAID)
    return outcome


def bonuses_due(ours: QuerySet[ProlificSubmission]) -> list[paying.Due]:
    """An approval pays the reward, so a bonus waits until that is recorded, or can no longer come."""
    pending = ours.exclude(status__in=SETTLED) | ours.filter(status="APPROVED", reward=None, study__reward__gt=0)
    theirs = Participant.objects.filter(invitation__in=ours.values("invitation"))
    return paying.dues(theirs.exclude(invitation__in=pending.values("invitation")))


def _terms(remote: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(reward := remote.get("reward"), int | float):
        raise Conflict(say("Prolific did not say what this study's reward is."))
    return {"reward": round(reward), "secure": bool(remote.get("is_external_study_url_secure"))}


def _codes(remote: Mapping[str, Any], given: Mapping[str, str]) -> dict[str, str]:
    known = {one["code"]: one.get("code_type") for one in remote.get("completion_codes") or () if one.get("code")}
    codes = {BY_CODE_TYPE[kind]: code for code, kind in reversed(known.items()) if kind in BY_CODE_TYPE}
    for ending, code in ((ending, code) for ending, code in given.items() if code):
        if code not in known:
            message = say(
                "The study on Prolific has no code “{code}”. It has {names}.",
                code=code[:40],
                names=listed(list(known)) or say("none"),
            )
            raise Refusal(Problem(message, field=ending))
        codes[ending] = code
    if "completed" not in codes:
        raise Refusal(Problem(say("Give the completion code for those who finish."), field="completed"))
    return codes


def _sync(connection: ProlificStudy, client: Prolific) -> dict[str, int]:
    vars(connection).update(_terms(client.study(connection.remote_id)))
    listed_there = {row["id"]: status_of(row) for row in client.submissions(connection.remote_id)}
    ours = {one.remote_id: one for one in ProlificSubmission.objects.filter(study=connection)}
    for one in (one for name, one in ours.items() if listed_there.get(name, one.status) != one.status):
        one.status = listed_there[one.remote_id]
        participant = Participant.objects.filter(invitation=one.invitation_id).first()
        if participant and one.status in DROPPED:
            joining.leave(participant, timezone.now())
        one.save(update_fields=["status"])
    connection.synced_at = timezone.now()
    connection.save(update_fields=["reward", "secure", "synced_at"])
    strangers = sum(status == "AWAITING REVIEW" and name not in ours for name, status in listed_there.items())
    return {"submissions": len(listed_there), "never_came": strangers}


def _approve(ours: QuerySet[ProlificSubmission], client: Prolific, raters: Collection[str]) -> int:
    """Everyone who answered anything, however well. Work done is work paid."""
    worked = Participant.objects.filter(answered__gt=0, invitation__in=ours.values("invitation"))
    worked = worked.filter(rater__pseudonym__in=raters) if raters else worked
    waiting = list(
        ours.filter(status="AWAITING REVIEW", invitation__in=worked.values("invitation")).exclude(remote_id="")
    )
    for submission in waiting:
        client.approve(submission.remote_id)
        ours.filter(pk=submission.pk).update(status="APPROVED")
    return len(waiting)


@transaction.atomic
def _record_rewards(connection: ProlificStudy, ours: QuerySet[ProlificSubmission], now: datetime, actor: str) -> None:
    """The reward counts toward what they earned. If it is more, the ledger is topped up to match what they got."""
    pool.take_turns(connection.organization_id)
    new, amounts = ours.filter(status="APPROVED", reward=None, study__reward__gt=0), {}
    theirs = list(Participant.objects.filter(invitation__in=new.values("invitation")).order_by("rater"))
    for participant in map(participants.lock, theirs):
        pay, account = participant.study.protocol.pay, (participant.rater_id, participant.study_id)
        assert pay
        ledger.settle(participant, pay, now)
        amounts[account] = reward = connection.reward * new.filter(invitation=participant.invitation_id).count()
        lines = payouts.live_lines().filter(rater=account[0], study_id=account[1])
        earlier = lines.filter(payout__method=Payout.Method.PROLIFIC_REWARD).aggregate(n=Sum("minor_units", default=0))
        for_work = participant.earned + participant.topped_up - earlier["n"]
        balance = payouts.balances(rater=account[0], study_id=account[1])[account]
        ledger.top_up(participant, pay, LedgerEntry.Kind.REWARD, reward - min(for_work, balance), now)
        participant.save()
    if amounts:
        paid = {"study_id": connection.study_id, "method": Payout.Method.PROLIFIC_REWARD, "state": Payout.State.PAID}
        payout = payouts.create_payout(connection.organization_id, amounts, pay, actor=actor, **paid)
        new.filter(invitation__in=[one.invitation_id for one in theirs]).update(reward=payout)


@transaction.atomic
def _prepare_bonuses(connection: ProlificStudy, ours: QuerySet[ProlificSubmission], now: datetime, actor: str) -> None:
    pool.take_turns(connection.organization_id)
    due = bonuses_due(ours)
    for batch in batched(paying.settle(due, now).items(), BONUSES_AT_ONCE):
        which = {"study_id": connection.study_id, "method": Payout.Method.PROLIFIC_BONUS}
        payouts.create_payout(connection.organization_id, dict(batch), due[0].pay, actor=actor, **which)
