"""A study's connection to Prolific, as managers see it."""

import uuid
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.utils.translation import gettext as _

from raters.prolific.entry import entry_url
from studies.enrollment import prolific, prolific_rewards
from studies.models import Participant, Study


@dataclass(frozen=True)
class Submission:
    id: int
    rater: str
    prolific_id: str
    status: str
    stage: str
    answers: int
    earned: Decimal
    bonus_due: Decimal
    is_unearned_repeat: bool  # Approving it would pay for the same work again.
    needs_amount: bool  # Prolific paid a part of the reward, and does not say how much.


@dataclass(frozen=True)
class Connection:
    id: uuid.UUID
    prolific_study: str
    entry_url: str
    codes: dict[str, str]
    reward: Decimal
    currency: str
    secure: bool
    synced_at: datetime | None
    warning: str
    bonuses_due: Decimal
    unearned_repeats: int
    amounts_needed: int
    submissions: list[Submission]


def connection_view(study: Study) -> Connection | None:
    connection, pay = prolific.connection_of(study), study.protocol.pay
    if not (connection and pay):
        return None
    submissions = prolific_rewards.submissions_of(connection)
    bonuses = {due.participant.rater_id: due.amount for due in prolific_rewards.bonuses_due(connection)}
    repeats = prolific_rewards.unearned_repeats(connection, submissions)
    joined = {participant.rater_id: participant for participant in study.participants.all()}
    unlisted_bonuses, rows = dict(bonuses), []
    for submission in submissions.select_related("invitation__rater").order_by("-pk"):
        rater = submission.invitation.rater
        participant = joined.get(rater.pk) or Participant(stage="arrived")
        is_unknown = prolific_rewards.unrecorded_reward(submission, connection) is None
        rows.append(
            Submission(
                id=submission.pk,
                rater=rater.pseudonym,
                prolific_id=rater.prolific_id,
                status=submission.status,
                stage=participant.status,
                answers=participant.answered,
                earned=pay.major_units(participant.total),
                # A rater gets one bonus, which stands beside their latest submission.
                bonus_due=pay.major_units(unlisted_bonuses.pop(rater.pk, 0)),
                is_unearned_repeat=submission.pk in repeats,
                needs_amount=is_unknown and rater.pk in joined,
            )
        )
    least = prolific.MINIMUM_HOURLY.get(pay.currency, 0)
    warning = _("Prolific asks for at least {least} {currency} an hour. An hourly floor makes sure of it.").format(
        least=least, currency=pay.currency
    )
    return Connection(
        id=connection.pk,
        prolific_study=connection.remote_id,
        entry_url=entry_url(connection),
        codes=connection.codes,
        reward=pay.major_units(connection.reward),
        currency=pay.currency,
        secure=connection.secure,
        synced_at=connection.synced_at,
        warning=warning if max(pay.hourly_floor or 0, pay.per_hour or 0) < least else "",
        bonuses_due=pay.major_units(sum(bonuses.values())),
        unearned_repeats=len(repeats),
        amounts_needed=sum(row.needs_amount for row in rows),
        submissions=rows,
    )
