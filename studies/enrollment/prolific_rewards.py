"""What Prolific pays for each submission, and what that leaves for a bonus."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import QuerySet, Sum

from raters.models import LedgerEntry, Payout, ProlificStudy, ProlificSubmission
from raters.pay import ledger, payouts
from raters.pool import people
from raters.prolific.statuses import AWAITING_REVIEW, PAID, PAID_IN_PART, PARTIALLY_APPROVED, SCREENED_OUT, SETTLED
from studies.enrollment import paying
from studies.models import Participant
from studies.work import participants

# The shares of the reward that Prolific allows for a partial approval.
PARTIAL_PERCENT = (8, 99)


def submissions_of(connection: ProlificStudy) -> QuerySet[ProlificSubmission]:
    return ProlificSubmission.objects.filter(study=connection).select_related("invitation").order_by("pk")


def reduced_reward_in(status: str, listed: Mapping[str, Any], remote_study: Mapping[str, Any]) -> int | None:
    """Returns what Prolific paid for a screen-out or a partial approval, or None if its answers do not say."""
    if status == SCREENED_OUT:
        by_code = {
            code.get("code"): action["fixed_screen_out_reward"]
            for code in remote_study.get("completion_codes") or ()
            for action in code.get("actions") or ()
            if action.get("fixed_screen_out_reward") is not None
        }
        code = listed.get("study_code")
        amounts = {by_code[code]} if code in by_code else set(by_code.values())
        return round(amounts.pop()) if len(amounts) == 1 else None
    if status == PARTIALLY_APPROVED and isinstance(reward := listed.get("reward"), int | float):
        # Prolific's own client reads this field, but its reference leaves it out. So only a possible share is believed.
        least, most = (remote_study["reward"] * percent / 100 for percent in PARTIAL_PERCENT)
        return round(reward) if least <= reward <= most else None
    return None


def unrecorded_reward(submission: ProlificSubmission, connection: ProlificStudy) -> int | None:
    """Returns what Prolific has paid for it and no payout has yet, or None if that amount is unknown."""
    if submission.status not in PAID or submission.reward_id:
        return 0
    return submission.reduced_reward if submission.status in PAID_IN_PART else connection.reward


def unearned_repeats(
    connection: ProlificStudy, submissions: QuerySet[ProlificSubmission], statuses: Collection[str] = (AWAITING_REVIEW,)
) -> set[int]:
    """Returns the ids of the submissions with these statuses whose approval would pay for the same work again.

    A person's first reward may be more than they earned. Each further one must be covered by work that is still unpaid.
    """
    by_rater = defaultdict(list)
    for submission in submissions:
        by_rater[submission.invitation.rater_id].append(submission)
    joined = Participant.objects.filter(invitation__in=submissions.values("invitation"))
    unpaid_work = {due.participant.rater_id: due.amount - due.participant.extras for due in paying.dues(joined)}
    lines = payouts.uncancelled_lines().filter(study_id=connection.study_id, rater__in=joined.values("rater"))
    paid_raters = set(lines.values_list("rater", flat=True))

    repeats = set()
    for rater, own_submissions in by_rater.items():
        unrecorded = [unrecorded_reward(submission, connection) for submission in own_submissions]
        promised = sum(connection.reward if amount is None else amount for amount in unrecorded)
        for submission in own_submissions:
            if submission.status not in statuses:
                continue
            is_first = not promised and rater not in paid_raters
            if is_first or unpaid_work.get(rater, 0) - promised >= connection.reward:
                promised += connection.reward
            else:
                repeats.add(submission.pk)
    return repeats


def bonuses_due(connection: ProlificStudy) -> list[paying.Due]:
    """Returns the bonuses to pay now. One waits until each reward is recorded, or is not going to be approved."""
    submissions = submissions_of(connection)
    repeats = unearned_repeats(connection, submissions)
    waiting = set()
    for submission in submissions:
        may_be_approved = submission.status not in SETTLED and submission.pk not in repeats
        if may_be_approved or unrecorded_reward(submission, connection) != 0:
            waiting.add(submission.invitation_id)
    dues = paying.dues(Participant.objects.filter(invitation__in=submissions.values("invitation")))
    return [due for due in dues if due.participant.invitation_id not in waiting]


@transaction.atomic
def record_rewards(connection: ProlificStudy, now: datetime, *, actor: str) -> None:
    """Records Prolific's rewards as pay for work. If they come to more, the ledger is topped up to match them."""
    people.lock_pool(connection.organization_id)
    new_rewards: Counter[int] = Counter()
    unrecorded = []
    for submission in submissions_of(connection):
        if amount := unrecorded_reward(submission, connection):
            new_rewards[submission.invitation_id] += amount
            unrecorded.append(submission.pk)
    lines = payouts.uncancelled_lines().filter(
        study_id=connection.study_id, payout__method=Payout.Method.PROLIFIC_REWARD
    )
    earlier_rewards = dict(lines.values_list("rater").annotate(Sum("minor_units")))

    rewarded = list(Participant.objects.filter(invitation__in=list(new_rewards)).order_by("rater"))
    amounts = {}
    for participant in map(participants.lock, rewarded):
        pay, reward = participant.study.protocol.pay, new_rewards[participant.invitation_id]
        assert pay
        ledger.settle(participant, pay, now)
        beyond_work = earlier_rewards.get(participant.rater_id, 0) + reward - participant.earned - participant.topped_up
        ledger.top_up(participant, pay, LedgerEntry.Kind.REWARD, beyond_work, now)
        participant.save()
        amounts[participant.rater_id, participant.study_id] = reward
    if amounts:
        assert pay
        paid = {"study_id": connection.study_id, "method": Payout.Method.PROLIFIC_REWARD, "state": Payout.State.PAID}
        payout = payouts.create_payout(connection.organization_id, amounts, pay, actor=actor, **paid)
        invitations = [participant.invitation_id for participant in rewarded]
        ProlificSubmission.objects.filter(pk__in=unrecorded, invitation__in=invitations).update(reward=payout)
