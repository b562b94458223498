"""Who was invited to a study, and where each of them stands."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Case, Value, When
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import pgettext_lazy

from raters.models import ExamAttempt, Invitation
from raters.pay import ledger
from raters.pool.invitations import invitation_url
from studies.models import Participant, Study
from studies.work import eligibility
from studies.work.cost import hourly

STAGES = {
    "waiting": pgettext_lazy("rater", "Needs approval"),
    "declined": pgettext_lazy("rater", "Declined"),
    "unstaffed": pgettext_lazy("rater", "No longer staffed"),
    "invited": pgettext_lazy("rater", "Not started"),
    "training": pgettext_lazy("rater", "In training"),
    "exam": pgettext_lazy("rater", "In the exam"),
    "work": pgettext_lazy("rater", "Active"),
    "paused": pgettext_lazy("rater", "Paused"),
    "failed": pgettext_lazy("rater", "Failed the exam"),
    "unexamined": pgettext_lazy("rater", "Skipped the exam"),
    "finished": pgettext_lazy("rater", "Finished"),
    "left": pgettext_lazy("rater", "Left"),
    "excluded": pgettext_lazy("rater", "Excluded"),
}
# `RaterStanding.stage` in the database, to filter and sort by. A test holds the two against each other.
STAGE_OF_INVITATION = Case(
    When(participant=None, state=Invitation.State.ADMITTED, then=Value("invited")),
    When(participant=None, then="state"),
    When(participant__exclusion__isnull=False, then=Value("excluded")),
    When(state=Invitation.State.UNSTAFFED, then="state"),
    When(participant__stage__in=Participant.UNDER_WAY, participant__has_left=True, then=Value("left")),
    When(participant__stage=Participant.Stage.WORK, participant__pause__isnull=False, then=Value("paused")),
    default="participant__stage",
)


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
    """Returns a row for each invitation. Only `reveal` adds what undoes the pseudonym, and the link to rate with."""
    invitations, pay = list(invitations), study.protocol.pay
    raters = [invitation.rater_id for invitation in invitations]
    joined = study.participants.filter(rater__in=raters).select_related("qualification")
    by_rater = {row.rater_id: row for row in joined}
    exams = {
        participant.rater_id: _("{score}, carried over").format(score=participant.qualification.score)
        for participant in joined
        if participant.qualification
    }
    for attempt in ExamAttempt.objects.filter(study_id=study.pk, rater__in=raters).order_by("number"):
        exams[attempt.rater_id] = _("{score} on attempt {number}").format(score=attempt.score, number=attempt.number)
    lacking = eligibility.unmet(
        study, [invitation.rater for invitation in invitations if invitation.rater_id not in by_rater], timezone.now()
    )
    rows = []
    for invitation in invitations:
        rater, participant = invitation.rater, by_rater.get(invitation.rater_id) or Participant()
        stage = participant.status if participant.pk else "invited"
        if invitation.state != Invitation.State.ADMITTED and stage != "excluded":
            stage = invitation.state
        shortfall = ledger.shortfall(participant, pay) if pay else 0
        rows.append(
            RaterStanding(
                rater=rater.pseudonym,
                name=rater.name if reveal else "",
                email=rater.email if reveal else "",
                population=rater.population,
                group=invitation.group or rater.population,
                source=invitation.source,
                stage=stage,
                lacks=lacking.get(rater.pk, []),
                exam=exams.get(rater.pk),
                tasks=participant.worked,
                skipped=participant.skipped,
                active_seconds=round(participant.active_ms / 1000),
                earned=pay.major_units(participant.total) if pay else None,
                shortfall=pay.major_units(shortfall) if pay else None,
                hourly=hourly(pay, participant.total + shortfall, participant.active_ms) if pay else None,
                url=invitation_url(invitation) if reveal and links else None,
                revoked=invitation.revoked,
                mail=invitation.mail,
                screening=invitation.screening if reveal else {},
            )
        )
    return rows


def demographics_of(study: Study) -> dict[str, dict[str, int]]:
    """Counts answers by question and option. Nobody's own answers are shown to the team."""
    questions = study.protocol.recruit.demographics
    all_answers = study.participants.values_list("demographics", flat=True) if questions else []
    counts = Counter(pair for answers in all_answers for pair in answers.items())
    return {
        question.key: {option: counts[question.key, option] for option in question.options} for question in questions
    }
