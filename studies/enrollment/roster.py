"""Who was invited to a study, and where each of them stands."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from django.utils import timezone
from django.utils.translation import gettext as _

from raters.models import ExamAttempt, Invitation
from raters.pay import ledger
from raters.pool.invitations import invitation_url
from studies.models import Participant, Study
from studies.work import eligibility
from studies.work.cost import hourly


@dataclass(frozen=True)
class RaterStanding:
    rater: str
    name: str
    email: str
    population: str
    group: str
    source: str
    stage: str
    lacks: list[str]  # What the study requires, and they do not have.
    exam: str | None
    tasks: int
    skipped: int
    active_seconds: int
    earned: Decimal | None
    shortfall: Decimal | None
    hourly: Decimal | None
    url: str | None
    revoked: bool
    mail: str
    screening: dict[str, str]


def standings(
    study: Study, invitations: Iterable[Invitation], *, reveal: bool, links: bool = True
) -> list[RaterStanding]:
    """Without `reveal`, there is nothing that undoes the pseudonym, and no link, which lets its holder rate."""
    invitations, pay = list(invitations), study.protocol.pay
    raters = [invitation.rater_id for invitation in invitations]
    joined = Participant.objects.filter(study=study, rater__in=raters).select_related("qualification")
    by_rater = {row.rater_id: row for row in joined}
    exams = {
        one.rater_id: _("{score}, carried over").format(score=one.qualification.score)
        for one in joined
        if one.qualification
    }
    for attempt in ExamAttempt.objects.filter(study_id=study.pk, rater__in=raters).order_by("number"):
        exams[attempt.rater_id] = _("{score} on attempt {number}").format(score=attempt.score, number=attempt.number)
    lacking = eligibility.unmet(
        study, [one.rater for one in invitations if one.rater_id not in by_rater], timezone.now()
    )
    rows = []
    for invitation in invitations:
        rater, did = invitation.rater, by_rater.get(invitation.rater_id) or Participant()
        before = "invited" if invitation.state == Invitation.State.ADMITTED else invitation.state
        short = ledger.shortfall(did, pay) if pay else 0
        rows.append(
            RaterStanding(
                rater=rater.pseudonym,
                name=rater.name if reveal else "",
                email=rater.email if reveal else "",
                population=rater.population,
                group=invitation.group or rater.population,
                source=invitation.source,
                stage=did.status if did.pk else before,
                lacks=lacking.get(rater.pk, []),
                exam=exams.get(rater.pk),
                tasks=did.worked,
                skipped=did.skipped,
                active_seconds=round(did.active_ms / 1000),
                earned=pay.major_units(did.total) if pay else None,
                shortfall=pay.major_units(short) if pay else None,
                hourly=hourly(pay, did.total + short, did.active_ms) if pay else None,
                url=invitation_url(invitation) if reveal and links else None,
                revoked=invitation.revoked,
                mail=invitation.mail,
                screening=invitation.screening if reveal else {},
            )
        )
    return rows


def demographics_of(study: Study) -> dict[str, dict[str, int]]:
    """Counts by question and option. Nobody's own answers are shown to the team."""
    questions = study.protocol.recruit.demographics
    given = Participant.objects.filter(study=study).values_list("demographics", flat=True) if questions else []
    counts = Counter(pair for answers in given for pair in answers.items())
    return {one.key: {option: counts[one.key, option] for option in one.options} for one in questions}
