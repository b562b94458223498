"""A study's connection to Prolific, as managers see it."""

import uuid
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from raters.models import ProlificSubmission
from raters.prolific.entry import entry_url
from studies.models import Participant, Study
from studies.people import prolific
from tenancy.wording import say


@dataclass(frozen=True)
class Submission:
    rater: str
    prolific_id: str
    status: str
    stage: str
    answers: int
    earned: Decimal
    bonus_due: Decimal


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
    submissions: list[Submission]


def connection_view(study: Study) -> Connection | None:
    connection, pay = prolific.connection_of(study), study.protocol.pay
    if not (connection and pay):
        return None
    ours = ProlificSubmission.objects.filter(study=connection)
    due = {one.participant.rater_id: one.amount for one in prolific.bonuses_due(ours)}
    joined, rows = {one.rater_id: one for one in Participant.objects.filter(study=study)}, []
    for one in ours.select_related("invitation__rater").order_by("-pk"):
        rater = one.invitation.rater
        did = joined.get(rater.pk) or Participant(stage="arrived")
        money = (pay.major_units(amount) for amount in (did.total, due.get(rater.pk, 0)))
        rows.append(Submission(rater.pseudonym, rater.prolific_id, one.status, did.status, did.answered, *money))
    least = prolific.MINIMUM_HOURLY.get(pay.currency, 0)
    warning = say(
        "Prolific asks for at least {least} {currency} an hour. An hourly floor makes sure of it.",
        least=least,
        currency=pay.currency,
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
        bonuses_due=pay.major_units(sum(due.values())),
        submissions=rows,
    )
